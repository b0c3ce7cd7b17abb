"""Asks Graphviz where things go."""

import json
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from pygraphviz import AGraph  # type: ignore[import-untyped]

from interleave.drawing.errors import SpecError
from interleave.drawing.graphs.looks import edge_label, has_plain_heads
from interleave.drawing.graphs.primitives import SMALL, Point, measure
from interleave.drawing.graphs.skeleton import skeleton
from interleave.drawing.graphs.trees import centred
from schemas.diagrams.network import Network

_ENGINES = ("dot", "neato", "circo", "twopi")
_SHORT_LABEL = 70
_NODE_GAP, _RANK_GAP = 24, 34
_STARTS = 12


class Placed(NamedTuple):
    """In points, with y downwards."""

    centre: Point | None
    """Of its label."""
    paths: list[Path]
    heads: list[tuple[Path, bool]]
    """Arrowheads, and whether each is filled."""
    size: tuple[float, float] = 0, 0

    @property
    def position(self) -> Point:
        assert self.centre is not None, "only an edge without a label has none"
        return self.centre

    def moved_to(self, spot: Point) -> "Placed":
        shift = Affine2D().translate(*(spot - self.position))
        return Placed(spot, [path.transformed(shift) for path in self.paths], [], self.size)


class Layout(NamedTuple):
    nodes: dict[str, Placed]
    edges: dict[int, Placed]
    """Absent where a straight line with its label beside it looks better than dot's curve."""
    clusters: dict[str, Bbox]


def lay_out(network: Network) -> Layout:
    stated, is_tree = network.root.attributes, network.is_tree()
    is_undirected = all(edge.attributes["dir"] == "none" for edge in network.edges)
    is_loose = is_undirected and not (is_tree or network.root.groups or "rankdir" in stated)
    engine = stated.get("layout", "neato" if is_loose else "dot")
    if engine not in _ENGINES or (engine != "dot" and network.clusters()):
        raise SpecError(f"layout must be one of {', '.join(_ENGINES)}, and clusters need dot")
    label = np.max([(0, 0), *(measure(edge_label(e), SMALL) for e in network.edges)], axis=0)
    if engine != "dot":
        return _spread(network, engine, label[0])
    has_ports = any(edge.tail.port or edge.head.port for edge in network.edges)
    is_plain = not has_ports and all(map(has_plain_heads, network.edges))
    if is_tree and is_plain and label[0] < _SHORT_LABEL:
        return _tree(network, label)
    spacing = f"ranksep={_RANK_GAP / 72:.2f} nodesep={_NODE_GAP / 72:.2f}"
    return _asked(network, engine, f"graph [{spacing} {'ordering=out' * is_tree}]", True)


def _tree(network: Network, label: Point) -> Layout:
    across = int(network.root.attributes.get("rankdir") in ("LR", "RL"))
    depth = _RANK_GAP + (label[0] * 1.3 + 10 if across else label[1] * 1.5)
    nodes = _asked(network, "dot", f"graph [ranksep={depth / 72:.2f}]", False).nodes
    breadths = {
        name: max(placed.size[across], label[across]) + _NODE_GAP for name, placed in nodes.items()
    }
    for name, place in centred(network, breadths).items():
        spot = nodes[name].position.copy()
        spot[across] = place
        nodes[name] = nodes[name].moved_to(spot)
    return Layout(nodes, {}, {})


def _spread(network: Network, engine: str, widest: float) -> Layout:
    """Of several seeded starts, the first with the fewest crossings."""
    pairs = [(edge.tail.node, edge.head.node) for edge in network.edges]
    tried = []
    for start in range(1, _STARTS + 1 if engine == "neato" else 2):
        settings = f'graph [overlap=scale sep="+12" start={start} mindist={0.6 + widest / 72:.2f}]'
        layout = _asked(network, engine, f"{settings} edge [len={1.3 + widest / 72:.2f}]", False)
        lines = [(set(pair), Path([layout.nodes[n].position for n in pair])) for pair in pairs]
        crossings = sum(
            not ends & other_ends and line.intersects_path(other, filled=False)
            for (ends, line), (other_ends, other) in combinations(lines, 2)
        )
        tried.append((crossings, layout))
        if not crossings:
            break
    return min(tried, key=lambda each: each[0])[1]


def _asked(network: Network, engine: str, settings: str, with_edges: bool) -> Layout:
    with AGraph(string=skeleton(network, settings, with_edges)) as graph:
        drawn = json.loads(graph.draw(format="json", prog=engine))
    objects = {each["name"]: each for each in drawn["objects"]}
    return Layout(
        {node: _placed(objects[f"n{place}"], "pos") for place, node in enumerate(network.nodes)},
        {int(edge["id"]): _placed(edge, "lp") for edge in drawn.get("edges", []) if with_edges},
        {
            group.name: Bbox.union([Bbox(_points(objects[f"cluster{place}"]["bb"].split(",")))])
            for place, group in enumerate(network.clusters())
        },
    )


def _points(numbers: Any) -> Any:
    return np.array(numbers, dtype=float).reshape(-1, 2) * (1, -1)


def _placed(drawn: dict[str, Any], centre: str) -> Placed:
    heads = _paths(drawn.get("_hdraw_", []) + drawn.get("_tdraw_", []))
    return Placed(
        _points(drawn[centre].rstrip("!").split(","))[0] if centre in drawn else None,
        [path for path, _ in _paths(drawn.get("_draw_", []))],
        list(heads),
        (float(drawn.get("width", 0)) * 72, float(drawn.get("height", 0)) * 72),
    )


def _paths(operations: list[dict[str, Any]]) -> Iterator[tuple[Path, bool]]:
    """Graphviz's xdot operations. A capital letter asks for a fill."""
    for operation in operations:
        letter = operation["op"]
        if letter in "eE":
            x, y, *radii = operation["rect"]
            path = Path.unit_circle().transformed(Affine2D().scale(*radii).translate(x, -y))
        elif letter in "pPLbB":
            points = _points(operation["points"])
            if letter in "pP":
                path = Path([*points, points[0]], closed=True)
            else:
                code = Path.LINETO if letter == "L" else Path.CURVE4
                path = Path(points, [Path.MOVETO, *[code] * (len(points) - 1)])
        else:
            continue
        yield path, letter in "EPB"
