"""Reads Mermaid's flowcharts and state diagrams. A statement is read whole or not at all."""

import re
from itertools import product
from typing import NamedTuple

from schemas.diagrams.mermaid_text import joined, plain, statements
from schemas.diagrams.network import MAX_DEPTH, MAX_NODES, Attributes, End, Group, Network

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
_NAMED_SHAPES = {
    **dict.fromkeys(("cyl", "cylinder", "db", "database"), "cylinder"),
    **dict.fromkeys(("diam", "diamond", "decision", "question"), "diamond"),
    **dict.fromkeys(("circ", "circle"), "circle"),
    **dict.fromkeys(("hex", "hexagon"), "hexagon"),
    **dict.fromkeys(("stadium", "pill", "terminal"), "ellipse"),
}
_ID = re.compile(r"\s*(\[\*\]|\w+(?:[-./]\w+)*)")
_PROPERTIES = re.compile(r'@\{((?:"[^"]*"|[^{}"])*)\}')
_PROPERTY = re.compile(r"""(\w+) *: *("[^"]*"|'[^']*'|[^,]*)""")
_CLASS = re.compile(r"(?::::([\w-]*\w))?\s*(&?)")
_LINK = re.compile(
    r"\s*(?:(?P<id>\w+)@)?(?P<line>(?P<back><|[ox](?=[-=]))?"
    r'(?:(?:--|==|-\.)(?![-=.>]|[ox][ |A-Z])(?P<inner>\s*"[^"]*"\s*|.+?)(?:-{2,}|={2,}|\.+-)'
    r'|[-=.]{2,}|~~~+)(?P<head>>|[ox](?=[\s|A-Z]))?)\s*(?:\|(?P<label>\s*"[^"]*"\s*|[^|]*)\|)?'
)
_STATE = r"(\[\*\]|[\w.]+)(?::::[\w-]+)?"
_HEADS = {"o": "dot", "x": "tee"}
_COLOURS = {"fill": "fillcolor", "stroke": "color"}
_STATE_SHAPES = {"choice": "diamond", "fork": "point", "join": "point"}
_UNDRAWN = re.compile(r"direction +\w+;?$|click +\w|hide empty description")


class _Node(NamedTuple):
    name: str
    look: Attributes
    style: str | None


def read_mermaid(source: str, network: Network) -> None:
    """Adds the source's statements to `network`."""
    first, *lines = statements(source, network) or [""]
    header, _, rest = first.partition(";")
    is_flowchart = not header.startswith("state")
    lines = joined(lines) if is_flowchart else lines
    reader = _Reader(network)
    for line in [header, rest.strip(), *lines]:
        turn = re.fullmatch(r"(?:graph|flowchart|direction) +(T[BD]|BT|LR|RL)", line)
        if turn and len(reader.open) == 1:
            network.root.attributes["rankdir"] = turn[1].replace("TD", "TB")
        if line and line != header and not _UNDRAWN.match(line) and not reader.style(line):
            (reader.flow if is_flowchart else reader.state)(line.rstrip("; "))
    if len(reader.open) > 1:
        network.cannot_draw(f"the group {reader.open[-1].name} is never closed")
    reader.finish()


class _Reader:
    def __init__(self, network: Network) -> None:
        self._network = network
        self.open = [network.root]
        self._classes: dict[str, Attributes] = {}
        self._descriptions: dict[str, list[str]] = {}
        self._styled: list[tuple[str, str]] = []
        self._placed = {node for group in network.root.groups for node in group.members()}
        self._links: set[str | None] = set()
        self._in_note = False
        self._groups = len(network.root.everything())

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
        if line == "end":
            self._leave(line)
        elif found := re.fullmatch(r"subgraph(?: +(?:([\w.-]+) *\[(.*)\]|(.+)))?", line):
            name = found[1] or found[3] or f"group {self._groups}"
            self._enter(name, self._plain(found[2] or found[3] or ""))
        elif not ((named := re.match(r"(\w+)@\{", line)) and named[1] in self._links):
            self._chain(line)

    def _chain(self, line: str) -> None:
        """Reads `a & b --> c -->|label| d`, and any statement after its semicolon."""
        nodes, rest = self._nodes(line)
        ends, links = [nodes], []
        while nodes and (link := _LINK.match(rest)):
            nodes, rest = self._nodes(rest[link.end() :])
            ends.append(nodes)
            links.append(link)
        if not nodes or rest.strip()[:1] not in ("", ";"):
            self._network.cannot_read(line)
            return
        for name, look, style in (node for nodes in ends for node in nodes):
            self._declare(name).update(look)
            self._styled += [(name, style)] if style else []
        for link, tails, heads in zip(links, ends, ends[1:], strict=False):
            self._links.add(link["id"])
            for tail, head in product(tails, heads):
                self._network.connect(End(tail.name), End(head.name), self._link(link))
        if (rest := rest.strip("; ")) and not self.style(rest):
            self.flow(rest)

    def state(self, line: str) -> None:
        if self._in_note:
            self._in_note = line != "end note"
            self._network.notes[-1] += f" {line}" * self._in_note
        elif found := re.fullmatch(r"note +(?:left|right) +of +[\w.]+ *(?::(.*))?", line):
            self._network.cannot_draw(f"a state's note is not drawn here: `{line[:80]}`")
            self._network.notes.append(found[1] or "")
            self._in_note = found[1] is None
        elif found := re.fullmatch(rf"{_STATE} *--> *{_STATE} *(?::(.*))?", line):
            ends = (End(self._state(found[1], "start")), End(self._state(found[2], "end")))
            self._network.connect(*ends, {"dir": "forward", "label": self._plain(found[3] or "")})
        elif found := re.fullmatch(
            r'(?:state +)?(?:"(.*)" +as +)?([\w.]+) *(\{|<<(\w+)>>|:.*)?', line
        ):
            # Each description of a state adds a line to it.
            lines = self._descriptions.setdefault(found[2], [])
            lines += map(self._plain, filter(None, [found[1], (found[3] or "").partition(":")[2]]))
            label = "\n".join(lines)
            if found[3] == "{":
                self._enter(found[2], label or found[2])
            else:
                shape = _STATE_SHAPES.get(found[4])
                look = {"shape": shape, "label": ""} if shape else {"label": label or found[2]}
                self._network.nodes[self._state(found[2], "")].update(look)
        elif line == "}":
            self._leave(line)
        else:
            self._network.cannot_read(line)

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
        self._network.check(len(self.open), MAX_DEPTH, f"groups are nested over {MAX_DEPTH} deep")
        self._groups += 1
        self._network.check(self._groups, MAX_NODES, f"the graph has over {MAX_NODES} groups")
        self.open.append(self.open[-1].child(name))
        self.open[-1].attributes.update(cluster="true", label=label)

    def _leave(self, line: str) -> None:
        if len(self.open) > 1:
            self.open.pop()
        else:
            self._network.cannot_read(line)

    def _state(self, name: str, end: str) -> str:
        look = {}
        if name == "[*]":
            name = f"{self.open[-1].name} {end}".strip() + "*"
            look = {"shape": "point", "peripheries": "2" if end == "end" else "1"}
        self._declare(name).update(look)
        return name

    def _declare(self, name: str) -> Attributes:
        """A node belongs to the first group that names it."""
        group = Group() if name in self._placed else self.open[-1]
        if len(self.open) > 1:
            self._placed.add(name)
        return self._network.declare(name, group, {})

    def _nodes(self, text: str) -> tuple[list[_Node], str]:
        """Reads `a[Label] & b`, and returns what follows. No nodes, if one is missing."""
        nodes, rest = [], text
        while found := _ID.match(rest):
            look, rest = self._look(rest[found.end() :].lstrip())
            after = _CLASS.match(rest)
            assert after, "it may match nothing"
            nodes.append(_Node(found[1], look, after[1]))
            rest = rest[after.end() :]
            if not after[2]:
                return nodes, rest
        return [], rest

    def _look(self, text: str) -> tuple[Attributes, str]:
        if found := _PROPERTIES.match(text):
            stated = {key: value.strip(" '") for key, value in _PROPERTY.findall(found[1])}
            if stated.keys() & {"img", "icon"}:
                self._network.cannot_draw("a picture or an icon in a node is not drawn")
            look = {"shape": _NAMED_SHAPES.get(stated.get("shape", ""), "box")}
            look |= {"label": self._plain(stated["label"])} if "label" in stated else {}
            return look, text[found.end() :]
        for (left, right), shape in _SHAPES.items():
            # A label such as [/api] is no slanted shape that ends in a later node.
            bare = r"[^\]]*?" if left[-1] in "/\\" else ".*?"
            pattern = rf'{re.escape(left)}\s*("[^"]*"|{bare})\s*{re.escape(right)}'
            if text.startswith(left) and (label := re.match(pattern, text)):
                return {"shape": shape, "label": self._plain(label[1])}, text[label.end() :]
        return {}, text

    def _link(self, link: re.Match[str]) -> Attributes:
        line = link["line"].replace(link["inner"] or "", "")
        styles = {"~": "invis", ".": "dashed", "=": "bold"}
        return {
            "dir": "both" if link["back"] else "forward" if link["head"] else "none",
            "arrowhead": _HEADS.get(link["head"], "normal"),
            "arrowtail": _HEADS.get(link["back"], "normal"),
            "style": next((style for mark, style in styles.items() if mark in line), ""),
            "label": self._plain(link["label"] or link["inner"] or ""),
        }

    def _plain(self, label: str) -> str:
        return plain(label, self._network)
