"""D2's shapes, containers and connections."""

import re

from sources.design.diagrams.drawing import Drawing, statements

_TOKEN = re.compile(r"""(?:"[^"]*"|[^{};"])+|[{}]""")
_ARROW = re.compile(r"\s*(<-+>|<-+|-+>|--+)\s*")
_KEYWORD = re.compile(
    r"(.*\.)?(shape|style|direction|icon|near|width|height|class(es)?|vars|tooltip|link|constraint"
    r"|grid-\w+|\w+-gap|\w+-arrowhead)(\..*)?"
)


def read(markup: str) -> Drawing:
    is_sequence = re.search(r"shape: *sequence_diagram", markup)
    drawing = Drawing("Sequence diagram" if is_sequence else "Diagram")
    scopes: list[str | None] = [""]  # None within the braces of a style or of a connection.
    last: str | None = None
    for line in statements(markup, "#"):
        for token in filter(None, map(str.strip, _TOKEN.findall(line))):
            if token == "{":
                scopes.append(last)
            elif token == "}":
                scopes = scopes[:-1] or [""]
            else:
                last = None if scopes[-1] is None else _statement(token, scopes[-1], drawing)
    return drawing


def _statement(text: str, scope: str, drawing: Drawing) -> str | None:
    """Returns the shape that braces after it would describe."""
    key, _, label = (each.strip() for each in text.partition(":"))
    parts = _ARROW.split(key)
    if len(parts) > 1:
        nodes = [_shape(each, scope, drawing) for each in parts[::2]]
        for source, arrow, target in zip(nodes, parts[1::2], nodes[1:], strict=False):
            drawing.connect(source, target, label, "<" in arrow, ">" in arrow)
        return None
    if _KEYWORD.fullmatch(key):
        return None
    key = re.sub(r"(^|\.)label$", "", key)
    node = _shape(key, scope, drawing) if key else scope
    if label and node:
        drawing.names[node] = label
    return node


def _shape(key: str, scope: str, drawing: Drawing) -> str:
    # A sequence diagram's groups share the actors that were declared outside them.
    if drawing.kind == "Sequence diagram" and key in drawing.names:
        return key
    for name in [key] if '"' in key else key.split("."):
        node = f"{scope}.{name}" if scope else name
        if node not in drawing.names:
            drawing.names[node] = name
            if scope:
                drawing.groups.setdefault(scope, []).append(node)
        scope = node
    return scope
