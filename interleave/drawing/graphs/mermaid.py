"""Reads Mermaid's flowcharts and state diagrams. A statement is understood, or it is refused."""

import re
from itertools import product

from interleave.drawing.errors import SpecError
from interleave.drawing.graphs.mermaid_text import not_understood, plain, statements
from interleave.drawing.graphs.network import MAX_DEPTH, Attributes, End, Group, Network

_SHAPES = {
    ("(((", ")))"): "doublecircle",
    ("((", "))"): "circle",
    ("([", "])"): "ellipse",
    ("[(", ")]"): "cylinder",
    ("[[", "]]"): "component",
    ("{{", "}}"): "hexagon",
    ("[/", "/]"): "parallelogram",
    ("[\\", "\\]"): "parallelogram",
    ("[/", "\\]"): "trapezium",
    ("[\\", "/]"): "trapezium",
    ("[", "]"): "box",
    ("(", ")"): "box",
    ("{", "}"): "diamond",
    (">", "]"): "cds",
}
_ID = re.compile(r"\s*(\[\*\]|\w+(?:[-.]\w+)*)")
_CLASS = re.compile(r"(?::::([\w-]*\w))?\s*(&?)")
_LINK = re.compile(
    r'\s*(?P<back><|[ox](?=[-=]))?(?:(?:--|==|-\.)(?![-=.>]|[ox] )(?P<inner>\s*"[^"]*"\s*|.+?)'
    r"(?:-{2,}|={2,}|\.+-)|[-=.]{2,}|~~~+)(?P<head>>|[ox](?=[\s|]))?\s*(?:\|(?P<label>[^|]*)\|)?"
)
_HEADS = {"o": "dot", "x": "tee"}
_COLOURS = {"fill": "fillcolor", "stroke": "color"}
_STATE_SHAPES = {"choice": "diamond", "fork": "point", "join": "point"}
_UNDRAWN = re.compile(r"direction +\w+;?$|click +\w|acc(Title|Descr) *:")


def read_mermaid(source: str, network: Network) -> None:
    """Adds the source's statements to `network`."""
    first, *lines = statements(source)
    header, _, rest = first.partition(";")
    is_flowchart = not header.startswith("state")
    reader = _Reader(network)
    for line in [header, rest.strip(), *lines]:
        turn = re.fullmatch(r"(?:graph|flowchart|direction) +(T[BD]|BT|LR|RL)", line)
        if turn and len(reader.open) == 1:
            network.root.attributes["rankdir"] = turn[1].replace("TD", "TB")
        if line and line != header and not _UNDRAWN.match(line) and not reader.style(line):
            (reader.flow if is_flowchart else reader.state)(line.rstrip("; "))
    if len(reader.open) > 1:
        raise SpecError(f"the group {reader.open[-1].name} is never closed")
    reader.finish()


class _Reader:
    def __init__(self, network: Network) -> None:
        self._network = network
        self.open = [network.root]
        self._classes: dict[str, Attributes] = {}
        self._descriptions: dict[str, list[str]] = {}
        self._styled: list[tuple[str, str]] = []

    def style(self, line: str) -> bool:
        found = re.fullmatch(r"(style|classDef|class|linkStyle) +([\w,.-]+) +(.+?);?", line)
        if not found:
            return False
        word, names, value = found.groups()
        pairs = re.findall(r"(?<![\w-])(fill|stroke) *: *(#?\w+)", value)
        colours = {_COLOURS[key]: colour for key, colour in pairs}
        for name in names.split(","):
            if word == "linkStyle":
                for place, edge in enumerate(self._network.edges):
                    edge.attributes.update(colours if name in (str(place), "default") else {})
            elif word == "class":
                self._styled.append((name, value))
            else:
                self._classes[key := name if word == "classDef" else f" {name}"] = colours
                self._styled += [(name, key)] * (word == "style")
        return True

    def flow(self, line: str) -> None:
        if line == "end" and len(self.open) > 1:
            self.open.pop()
        elif found := re.fullmatch(r"subgraph +(?:([\w.-]+) *\[(.*)\]|(.+))", line):
            self._enter(found[1] or found[3], plain(found[2] or found[3]))
        else:
            tails, rest = self._nodes(line)
            while link := _LINK.match(rest):
                heads, rest = self._nodes(rest[link.end() :])
                for tail, head in product(tails, heads):
                    self._network.connect(End(tail), End(head), _link(link))
                tails = heads
            if rest.startswith(";"):
                self.flow(rest.strip("; "))
            elif rest.strip():
                raise not_understood(line)

    def state(self, line: str) -> None:
        if found := re.fullmatch(r"(\[\*\]|[\w.]+) *--> *(\[\*\]|[\w.]+) *(?::(.*))?", line):
            ends = (End(self._state(found[1], "start")), End(self._state(found[2], "end")))
            self._network.connect(*ends, {"dir": "forward", "label": plain(found[3] or "")})
        elif found := re.fullmatch(
            r'(?:state +)?(?:"(.*)" +as +)?([\w.]+) *(\{|<<(\w+)>>|:.*)?', line
        ):
            # Each description of a state adds a line to it.
            lines = self._descriptions.setdefault(found[2], [])
            lines += map(plain, filter(None, [found[1], (found[3] or "").partition(":")[2]]))
            label = "\n".join(lines)
            if found[3] == "{":
                self._enter(found[2], label or found[2])
            else:
                shape = _STATE_SHAPES.get(found[4])
                look = {"shape": shape, "label": ""} if shape else {"label": label or found[2]}
                self._network.nodes[self._state(found[2], "")].update(look)
        elif line == "}" and len(self.open) > 1:
            self.open.pop()
        else:
            raise not_understood(line)

    def finish(self) -> None:
        """An edge that names a group ends at its border."""
        network = self._network
        groups = {group.name: group for group in network.root.everything()[1:]}
        for group in network.root.everything():
            group.nodes = [node for node in group.nodes if node not in groups]
        for name, group in groups.items():
            network.nodes.pop(name, None)
            if not group.members():
                network.declare(name, group, {"style": "invis", "label": ""})
        for place, edge in enumerate(network.edges):
            for key, end, border in (("tail", edge.tail, "ltail"), ("head", edge.head, "lhead")):
                if end.node in groups:
                    edge.attributes[border] = end.node
                    inside = End(groups[end.node].members()[-1 if key == "tail" else 0])
                    edge = edge._replace(**{key: inside})  # type: ignore[arg-type]
            network.edges[place] = edge
        for name, style in self._styled:
            found = groups[name].attributes if name in groups else network.nodes.get(name, {})
            found.update(self._classes.get(style, {}))

    def _enter(self, name: str, label: str) -> None:
        if len(self.open) > MAX_DEPTH:
            raise SpecError(f"groups are nested over {MAX_DEPTH} deep")
        self.open.append(self.open[-1].child(name))
        self.open[-1].attributes.update(cluster="true", label=label)

    def _state(self, name: str, end: str) -> str:
        look = {}
        if name == "[*]":
            name = f"{self.open[-1].name} {end}".strip() + "*"
            look = {"shape": "point", "peripheries": "2" if end == "end" else "1"}
        self._declare(name).update(look)
        return name

    def _declare(self, name: str) -> Attributes:
        """A node belongs to the first group that names it."""
        is_placed = any(name in group.nodes for group in self._network.root.everything()[1:])
        return self._network.declare(name, Group() if is_placed else self.open[-1], {})

    def _nodes(self, text: str) -> tuple[list[str], str]:
        """Reads `a[Label] & b`, and returns what follows."""
        names, rest = [], text
        while found := _ID.match(rest):
            names.append(found[1])
            attributes, rest = self._declare(found[1]), rest[found.end() :].lstrip()
            for (left, right), shape in _SHAPES.items():
                # A label such as [/api] is no slanted shape that ends in a later node.
                bare = r"[^\]]*?" if left[-1] in "/\\" else ".*?"
                pattern = rf'{re.escape(left)}\s*("[^"]*"|{bare})\s*{re.escape(right)}'
                if label := re.match(pattern, rest):
                    attributes.update(shape=shape, label=plain(label[1]))
                    rest = rest[label.end() :]
                    break
            after = _CLASS.match(rest)
            assert after, "it may match nothing"
            self._styled += [(found[1], after[1])] * bool(after[1])
            rest = rest[after.end() :]
            if not after[2]:
                return names, rest
        raise not_understood(text.strip() or "a link that leads nowhere")


def _link(link: re.Match[str]) -> Attributes:
    line = link[0].partition("|")[0].replace(link["inner"] or "", "")
    styles = {"~": "invis", ".": "dashed", "=": "bold"}
    return {
        "dir": "both" if link["back"] else "forward" if link["head"] else "none",
        "arrowhead": _HEADS.get(link["head"], "normal"),
        "arrowtail": _HEADS.get(link["back"], "normal"),
        "style": next((style for mark, style in styles.items() if mark in line), ""),
        "label": plain(link["label"] or link["inner"] or ""),
    }
