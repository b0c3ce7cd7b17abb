"""Graphviz's DOT, read in one pass: pydot's grammar takes exponential time on nested groups."""

import re
from collections import deque
from itertools import pairwise, product

from sources.design.diagrams.drawing import MAX_ITEMS, Drawing

_TOKEN = re.compile(
    r'/\*.*?(?:\*/|\Z)|(?://|^#)[^\n]*|("(?:\\.|[^"\\])*+"|<(?:[^<>]|<[^<>]*+>)*+>|->|--|[\w.]+|\S)',
    re.S | re.M,
)
_DEFAULTS = ("node", "edge", "graph", "digraph", "strict")


def read(markup: str) -> Drawing:
    tokens = deque(filter(None, _TOKEN.findall(markup)))
    drawing = Drawing("Directed graph" if "->" in tokens else "Graph")
    while tokens and tokens.popleft() != "{":
        pass
    drawing.title, _ = _body(tokens, drawing)
    return drawing


def _body(tokens: deque[str], drawing: Drawing) -> tuple[str, list[str]]:
    """The label and the nodes of everything up to the closing brace."""
    label, members = "", []
    while tokens and tokens[0] != "}":
        if len(tokens) > 2 and tokens[1] == "=":
            key, _, value = tokens.popleft(), tokens.popleft(), tokens.popleft()
            label = _text(value) if key == "label" else label
        elif tokens[0] in (";", ",", *_DEFAULTS):
            is_graph = tokens.popleft() == "graph"
            stated = _attributes(tokens).get("label", label)
            label = stated if is_graph else label
        else:
            members += _statement(tokens, drawing)
    _take(tokens, "}")
    return label, members


def _statement(tokens: deque[str], drawing: Drawing) -> list[str]:
    ends, is_directed = [_end(tokens, drawing)], False
    while len(tokens) > 1 and tokens[0] in ("->", "--"):
        is_directed = tokens.popleft() == "->"
        ends.append(_end(tokens, drawing))
    attributes = _attributes(tokens)
    label = attributes.get("label", "")
    if len(ends) == 1 and label:
        drawing.names.update(dict.fromkeys(ends[0], label))
    direction = attributes.get("dir", "forward" if is_directed else "none")
    back, forth = direction in ("back", "both"), direction in ("forward", "both")
    if not attributes.get("style", "").startswith("invis"):
        for sources, targets in pairwise(ends):
            for source, target in product(sources[:MAX_ITEMS], targets[:MAX_ITEMS]):
                drawing.connect(source, target, label, back, forth)
    return [node for end in ends for node in end]


def _end(tokens: deque[str], drawing: Drawing) -> list[str]:
    """One node, or the nodes of a group."""
    if _take(tokens, "subgraph") and tokens and tokens[0] != "{":
        tokens.popleft()
    if _take(tokens, "{"):
        label, members = _body(tokens, drawing)
        if label:
            drawing.groups[label] = members
        return members
    node = _text(tokens.popleft()) if tokens else ""
    while _take(tokens, ":") and tokens:
        tokens.popleft()
    drawing.names.setdefault(node, "")
    return [node]


def _attributes(tokens: deque[str]) -> dict[str, str]:
    found = {}
    while _take(tokens, "["):
        while tokens and (key := tokens.popleft()) != "]":
            if _take(tokens, "=") and tokens:
                found[key] = _text(tokens.popleft())
    return found


def _take(tokens: deque[str], token: str) -> bool:
    return bool(tokens and tokens[0] == token and tokens.popleft())


def _text(token: str) -> str:
    if token[0] == "<":
        return re.sub(r"<[^<>]*>", " ", token[1:-1])
    return re.sub(r"<\w+>|[{}|]|\\\n", " ", token.strip('"').replace('\\"', "'"))
