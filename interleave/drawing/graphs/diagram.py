"""Turns a network into a sketch, and adds to that sketch without moving what is on it."""

from copy import deepcopy

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from interleave.drawing.errors import SpecError
from interleave.drawing.graphs import routing
from interleave.drawing.graphs.board import Board
from interleave.drawing.graphs.layout import Layout, Placed, lay_out
from interleave.drawing.graphs.looks import edge_label, has_plain_heads, heads_of, is_hidden
from interleave.drawing.graphs.parts import outline_of
from interleave.drawing.graphs.primitives import (
    SMALL,
    Label,
    Part,
    Point,
    bounds,
    box_at,
    corner_of,
    extent,
    measure,
    size_of,
    wrap,
)
from schemas.diagrams.network import Group, Network

_CLEARANCE = 22
_CLUSTER_MARGIN = 12
_DETOUR = 200


class Diagram(Board):
    def __init__(self) -> None:
        super().__init__()
        self._shown = Network()

    def update(self) -> None:
        """Places whatever the network has gained since the last call."""
        network = self.network
        if all(map(is_hidden, network.nodes.values())):
            raise SpecError("the graph has no nodes")
        if not self.nodes:
            self.nodes, self.edges, self.clusters = lay_out(network)
        else:
            self.before = self._shown
            self._add_nodes()
        self._add_edges()
        if (title := network.root.attributes.get("label")) and not self.title:
            page = extent(self.parts())
            text = wrap(title, max(page.width, 300))
            top = np.array([(page.x0 + page.x1) / 2, page.y0 - 12 - measure(text)[1] / 2])
            self.title = [Part(frozenset(), (), (Label(text, top),))]
        network.settled = len(network.edges)
        self._shown = deepcopy(network)

    def _add_nodes(self) -> None:
        network, before = self.network, self.before
        for place, edge in enumerate(before.edges):
            if edge_label(edge) != edge_label(network.edges[place]):
                del self.edges[place]
        if network.nodes != before.nodes:
            fresh = lay_out(network)
            for name, attributes in network.nodes.items():
                if name not in before.nodes:
                    self.nodes[name] = fresh.nodes[name].moved_to(self._spot(name, fresh))
                elif attributes != before.nodes[name]:
                    self._restyle(name, fresh)
        for group in reversed(network.clusters()):
            box = self._frame(group)
            if self._trespassers(group, box):
                raise SpecError(f"{group.name} cannot enclose only its own nodes: draw afresh")
            self.clusters[group.name] = box

    def _restyle(self, name: str, fresh: Layout) -> None:
        old = bounds(outline_of(name, self.before.nodes[name], self.nodes[name]))
        self.nodes[name] = fresh.nodes[name].moved_to(self.nodes[name].position)
        if np.abs(size_of(self.box(name)) - old.size).max() > 2:
            for place, edge in enumerate(self.before.edges):
                if name in (edge.tail.node, edge.head.node):
                    self.edges.pop(place, None)

    def _spot(self, name: str, fresh: Layout) -> Point:
        """As near as there is room to where a fresh layout has it among its neighbours."""
        pairs = [(edge.tail.node, edge.head.node) for edge in self.network.edges]
        linked = [n for pair in pairs if name in pair for n in pair if n in self.nodes]
        shifts = [self.nodes[n].position - fresh.nodes[n].position for n in linked or self.nodes]
        wanted = fresh.nodes[name].position + np.mean(shifts, axis=0)
        size = size_of(bounds(outline_of(name, self.network.nodes[name], fresh.nodes[name])))
        obstacles, page = self.obstacles(), extent(self.parts())
        homes = [group for group in self.network.clusters() if name in group.members()]
        own = {group.name for group in homes}
        foreign = [
            box.padded(_CLUSTER_MARGIN) for key, box in self.clusters.items() if key not in own
        ]
        labels = [edge_label(e) for e in self.network.edges if name in (e.tail.node, e.head.node)]
        room = np.max([(0, 0), *(measure(label, SMALL) for label in labels)], axis=0)
        near = [self.box(each) for each in linked]
        best, least = None, np.inf
        for spot in routing.spots_near(wanted := np.maximum(wanted, page.min + size / 2)):
            cost, box = np.hypot(*(spot - wanted)), box_at(spot, size)
            if cost >= least:
                break
            if (
                (corner_of(box) < page.min).any()
                or obstacles.blocks(box.padded(_CLEARANCE))
                or box.count_overlaps(foreign)
                or box_at(spot, size + 2 * (room + _CLEARANCE + 8)).count_overlaps(near)
                or obstacles.lines_in(box.padded(8))
                or any(self._trespassers(group, self._frame(group, box)) for group in homes)
            ):
                continue
            cost += _DETOUR * sum(obstacles.hides(spot, self.nodes[n].position) for n in linked)
            if cost < least:
                best, least = spot, cost
        if best is None:
            raise SpecError(f"there is no room for the node {name}: draw the whole graph afresh")
        return best

    def _frame(self, group: Group, *more: Bbox) -> Bbox:
        """The cluster's box, grown to hold its members."""
        old = self.clusters.get(group.name)
        inside = [self.box(n) for n in group.members() if n in self.nodes]
        inside += [self.clusters[g.name] for g in group.groups if g.name in self.clusters]
        outside = [b for b in [*inside, *more] if not old or old.count_contains(b.corners()) < 4]
        if old and not outside:
            return old
        box = Bbox.union(outside).padded(_CLUSTER_MARGIN)
        width, height = measure(group.attributes.get("label", ""), SMALL)
        box = Bbox.from_extents(box.x0, box.y0 - height, max(box.x1, box.x0 + width + 16), box.y1)
        return Bbox.union([box, old]) if old else box

    def _trespassers(self, group: Group, box: Bbox) -> bool:
        others = self.nodes.keys() - set(group.members())
        return bool(box.count_overlaps([self.box(name) for name in others]))

    def _add_edges(self) -> None:
        waiting = {p: e for p, e in enumerate(self.network.edges) if p not in self.edges}
        waiting = {p: e for p, e in waiting.items() if not is_hidden(e.attributes)}
        if not waiting:
            return
        obstacles, page = self.obstacles(), extent(self.parts())
        pairs = [{edge.tail.node, edge.head.node} for edge in waiting.values()]
        routes = {}
        for place, edge in waiting.items():
            ends = edge.tail.node, edge.head.node
            if not has_plain_heads(edge):
                raise SpecError(
                    f"the arrowhead of {' -> '.join(ends)} needs a new graph, in dot's layout"
                )
            tail, head = map(self.outline, ends)
            bend = pairs.count(set(ends)) == 2
            routes[place] = routing.route(tail, head, obstacles, page, " -> ".join(ends), bend)
            obstacles.add_line(Path(routes[place]))
        for place, edge in waiting.items():
            path, heads = routing.with_heads(routes[place], heads_of(edge))
            spot = None
            if label := edge_label(edge):
                spot = routing.label_spot(routes[place], measure(label, SMALL), obstacles, label)
                obstacles.boxes.append(box_at(spot, measure(label, SMALL)))
            self.edges[place] = Placed(spot, [path], heads)
