"""The DOT that Graphviz lays out: made-up names, checked values, and empty boxes for the text."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from interleave.drawing.errors import SpecError
from interleave.drawing.graphs.looks import cells, edge_label, node_label, shape_of
from interleave.drawing.graphs.primitives import SMALL, measure
from schemas.diagrams.network import Attributes, Edge, End, Group, Network

_PASSED = {
    "rankdir": "TB|BT|LR|RL",
    "rank": "same|min|max|source|sink",
    "dir": "forward|back|both|none",
    "arrowhead": "o?(normal|diamond|dot|box|inv)|none|vee|empty|tee|crow|open",
    "constraint": "true|false",
    "minlen": "[0-4]",
    "weight": r"\d{1,2}",
    "peripheries": "[12]",
    "pos": r"-?\d{1,2}(\.\d+)?, ?-?\d{1,2}(\.\d+)?!",
}
_PASSED["arrowtail"] = _PASSED["arrowhead"]
_COMPASS = ("n", "ne", "e", "se", "s", "sw", "w", "nw")


def skeleton(network: Network, settings: str, has_labels: bool) -> str:
    """Nodes are n0, n1 and so on, and clusters are cluster0; an edge's id is its place."""
    names = {node: f"n{place}" for place, node in enumerate(network.nodes)}
    clusters = {group.name: f"cluster{place}" for place, group in enumerate(network.clusters())}
    lines = [
        f"graph [{_passed(network.root.attributes, 'rankdir')} compound=true newrank=true]",
        settings,
        *(f"{names[name]} [{_node(name, each)}]" for name, each in network.nodes.items()),
        *_group(network.root, names, clusters),
        *(
            f"{_end(edge.tail, names, network)} -> {_end(edge.head, names, network)} "
            f"[id={place} {_edge(edge, clusters, has_labels)}]"
            for place, edge in enumerate(network.edges)
        ),
    ]
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _passed(attributes: Attributes, *keys: str) -> str:
    stated = (key for key in keys if re.fullmatch(_PASSED[key], attributes.get(key, "")))
    return " ".join(f'{key}="{attributes[key]}"' for key in stated)


def _cell(width: float, height: float, port: str = "") -> str:
    size = f'WIDTH="{width + 1:.0f}" HEIGHT="{height + 1:.0f}"'
    return f'<TD FIXEDSIZE="TRUE" {size} PORT="p{port}"></TD>'


def _table(rows: Iterable[str]) -> str:
    body = "".join(f"<TR>{row}</TR>" for row in rows)
    return f'label=<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0">{body}</TABLE>>'


def _node(name: str, attributes: Attributes) -> str:
    shape = shape_of(attributes)
    if shape == "record":
        parts, is_column = cells(attributes)
        boxes = [_cell(*cell.size, str(place)) for place, cell in enumerate(parts)]
        return f"shape=plain {_table(boxes if is_column else [''.join(boxes)])}"
    width, height = measure(node_label(name, attributes))
    if shape == "point":
        size = 'width=0.14 label=""'
    elif shape.endswith("circle"):
        size = f'fixedsize=true width={max(np.hypot(width, height) + 8, 32) / 72:.2f} label=""'
    else:
        margin = "0.12,0.07" if shape in ("box", "cylinder", "note", "component") else "0.04"
        size = f'width=0.2 height=0.3 margin="{margin}" {_table([_cell(width, height)])}'
    rounded = "style=rounded" * (shape == "box")
    return f"shape={shape} {rounded} {size} {_passed(attributes, 'peripheries', 'pos')}"


def _end(end: End, names: dict[str, str], network: Network) -> str:
    attributes = network.nodes[end.node]
    ports = [cell.port for cell in cells(attributes)[0]] if shape_of(attributes) == "record" else []
    if end.port and end.port in ports:
        return f"{names[end.node]}:p{ports.index(end.port)}"
    if end.port and end.port not in _COMPASS:
        raise SpecError(f"{end.node} has no port {end.port}")
    return f"{names[end.node]}:{end.port}" if end.port else names[end.node]


def _edge(edge: Edge, clusters: dict[str, str], has_labels: bool) -> str:
    stated = edge.attributes
    parts = [_passed(stated, "dir", "arrowhead", "arrowtail", "constraint", "minlen", "weight")]
    parts += [f"{k}={clusters[stated[k]]}" for k in ("lhead", "ltail") if stated.get(k) in clusters]
    if (label := edge_label(edge)) and has_labels:
        width, height = measure(label, SMALL)
        parts.append(_table([_cell(width + 12, height + 4)]))
    return " ".join([*parts, "arrowsize=0.8"])


def _group(group: Group, names: dict[str, str], clusters: dict[str, str]) -> Iterator[str]:
    for inner in group.groups:
        yield f"subgraph {clusters.get(inner.name, '')} {{ {_passed(inner.attributes, 'rank')}"
        if inner.name in clusters:
            width, height = measure(inner.attributes.get("label", ""), SMALL)
            yield f"margin=12 labeljust=l {_table([_cell(width + 12, height)])}"
        yield from (names[node] for node in inner.nodes)
        yield from _group(inner, names, clusters)
        yield "}"
