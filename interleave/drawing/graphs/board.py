"""A network with the places of its nodes, edges and clusters, and the room that they take."""

from collections.abc import Iterator

from matplotlib.path import Path
from matplotlib.transforms import Bbox

from interleave.drawing.graphs import routing
from interleave.drawing.graphs.layout import Placed
from interleave.drawing.graphs.looks import is_hidden
from interleave.drawing.graphs.parts import cluster_part, edge_part, node_part, outline_of
from interleave.drawing.graphs.primitives import (
    Part,
    bounds,
)
from schemas.diagrams.network import Network


class Board:
    def __init__(self) -> None:
        self.network = Network()
        self.nodes: dict[str, Placed] = {}
        self.edges: dict[int, Placed] = {}
        self.clusters: dict[str, Bbox] = {}
        self.title: list[Part] = []
        self.before = self.network
        """What is not in it is new."""

    def parts(self) -> list[Part]:
        return [*self._parts(), *self.title]

    def _parts(self) -> Iterator[Part]:
        network, before = self.network, self.before
        old_clusters = {group.name for group in before.clusters()}
        for group in network.clusters():
            if group.name in self.clusters and not is_hidden(group.attributes):
                part = cluster_part(group, self.clusters[group.name])
                yield part._replace(is_new=group.name not in old_clusters)
        for place, placed in self.edges.items():
            if not is_hidden((edge := network.edges[place]).attributes):
                yield edge_part(edge, placed)._replace(is_new=place >= len(before.edges))
        for name, placed in self.nodes.items():
            if not is_hidden(attributes := network.nodes[name]):
                yield node_part(name, attributes, placed)._replace(is_new=name not in before.nodes)

    def obstacles(self) -> routing.Obstacles:
        found = routing.Obstacles()
        for name in self.nodes:
            if not is_hidden(self.network.nodes[name]):
                found.boxes.append(self.box(name))
        for place, placed in self.edges.items():
            self._avoid(place, placed, found)
        for group in self.network.clusters():
            if group.name in self.clusters:
                labels = cluster_part(group, self.clusters[group.name]).labels
                found.boxes += [label.box for label in labels]
        return found

    def _avoid(self, place: int, placed: Placed, obstacles: routing.Obstacles) -> None:
        if not is_hidden((edge := self.network.edges[place]).attributes):
            obstacles.boxes += [label.box for label in edge_part(edge, placed).labels]
            for path in [*placed.paths, *(head for head, _ in placed.heads)]:
                obstacles.add_line(path)

    def outline(self, name: str) -> Path:
        return outline_of(name, self.network.nodes[name], self.nodes[name])

    def box(self, name: str) -> Bbox:
        return bounds(self.outline(name))
