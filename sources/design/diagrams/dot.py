"""Graphviz's DOT, and the description of any network of nodes and edges."""

import re
from collections.abc import Callable

from schemas.diagrams.dot import read_dot
from schemas.diagrams.network import Attributes, Group, Network
from schemas.diagrams.reading import DiagramError
from sources.design.diagrams.drawing import Drawing, verbatim


def read(markup: str) -> Drawing:
    return network_drawing("Directed graph" if "->" in markup else "Graph", markup, read_dot)


def network_drawing(kind: str, markup: str, reader: Callable[[str, Network], None]) -> Drawing:
    network = Network(is_strict=False)
    try:
        reader(markup, network)
    except (DiagramError, RecursionError):
        network.unread += 1
    drawing = Drawing(kind, network.root.attributes.get("label", ""), is_whole=not network.unread)
    drawing.names = {
        node: _label(node, look) for node, look in network.nodes.items() if _is_shown(look)
    }
    boxes = [each for each in network.root.everything()[1:] if each.attributes.get("label")]
    for box in boxes:
        drawing.names[_id(box)] = box.attributes["label"]
        members = [*box.nodes, *(_id(each) for each in box.groups if each.attributes.get("label"))]
        drawing.groups[_id(box)] = [
            each for each in members if _is_shown(network.nodes.get(each, {}))
        ]
    for tail, head, look in filter(lambda edge: _is_shown(edge.attributes), network.edges):
        # An edge may end at a group's border.
        source, target = (
            look[border] if look.get(border) in drawing.groups else end.node
            for border, end in (("ltail", tail), ("lhead", head))
        )
        back, forth = (look["dir"] in (way, "both") for way in ("back", "forward"))
        label = verbatim(look.get("label", look.get("xlabel", "")))
        drawing.connect(source, target, label, back, forth)
    drawing.steps += [f"note: {each}" for each in network.notes]
    return drawing


def _id(group: Group) -> str:
    return group.name or group.attributes["label"]


def _is_shown(look: Attributes) -> bool:
    return "invis" not in look.get("style", "")


def _label(node: str, look: Attributes) -> str:
    if look.get("shape") == "point" and node.endswith("*"):
        return node[:-1]  # The start or the end of a state diagram.
    label = verbatim(look.get("label", "").replace(r"\N", node))
    return re.sub(r"<\w+>|[{}|]", " ", label) if "record" in look.get("shape", "") else label
