"""Nodes, edges and groups, with DOT's attributes, whichever language they were written in."""

from dataclasses import dataclass, field
from typing import NamedTuple

from schemas.diagrams.reading import Reading

MAX_NODES = 80
MAX_EDGES = 160
MAX_DEPTH = 8

Attributes = dict[str, str]


class End(NamedTuple):
    node: str
    port: str = ""


class Edge(NamedTuple):
    tail: End
    head: End
    attributes: Attributes

    @property
    def names(self) -> frozenset[str]:
        """By which it can be highlighted."""
        ends = self.tail.node, self.head.node
        one_way = self.attributes.get("dir") == "forward"
        return frozenset(" -> ".join(each) for each in (ends, ends if one_way else ends[::-1]))


@dataclass
class Group:
    name: str = ""
    attributes: Attributes = field(default_factory=dict)
    nodes: list[str] = field(default_factory=list)
    groups: list["Group"] = field(default_factory=list)

    @property
    def is_cluster(self) -> bool:
        return self.name.lower().startswith("cluster") or self.attributes.get("cluster") == "true"

    def child(self, name: str) -> "Group":
        found = next((each for each in self.groups if name and each.name == name), None)
        if found is None:
            self.groups.append(found := Group(name))
        return found

    def everything(self) -> list["Group"]:
        """Outer groups come before those inside them."""
        return [self, *(each for group in self.groups for each in group.everything())]

    def members(self) -> list[str]:
        return list(dict.fromkeys(node for group in self.everything() for node in group.nodes))


@dataclass
class Network(Reading):
    root: Group = field(default_factory=Group)
    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)
    defaults: dict[str, Attributes] = field(default_factory=lambda: {"node": {}, "edge": {}})
    """As the source left them, for whatever is added later."""
    notes: list[str] = field(default_factory=list)
    """Only a lenient reading has any."""
    settled: int = 0
    """How many of the edges an earlier picture shows."""

    def declare(self, node: str, group: Group, defaults: Attributes) -> Attributes:
        group.nodes.append(node)
        attributes = self.nodes.setdefault(node, dict(defaults))
        self.check(len(self.nodes), MAX_NODES, f"the graph has over {MAX_NODES} nodes")
        return attributes

    def connect(self, tail: End, head: End, attributes: Attributes) -> None:
        """Stating an earlier picture's edge again restyles it."""
        for edge in self.edges[: self.settled]:
            label = edge.attributes.get("label")
            if f"{tail.node} -> {head.node}" in edge.names and (
                attributes.get("label", label) == label
            ):
                edge.attributes.update(attributes)
                return
        self.edges.append(Edge(tail, head, attributes))
        self.check(len(self.edges), MAX_EDGES, f"the graph has over {MAX_EDGES} edges")

    def clusters(self) -> list[Group]:
        return [
            group for group in self.root.everything()[1:] if group.is_cluster and group.members()
        ]

    def roots(self) -> list[str]:
        heads = {edge.head.node for edge in self.edges}
        return [node for node in self.nodes if node not in heads]

    def is_tree(self) -> bool:
        """Or several, with no grouping that would pull their nodes out of line."""
        reached = self.roots()
        if len(reached) + len(self.edges) != len(self.nodes):
            return False
        for node in reached:
            reached += [edge.head.node for edge in self.edges if edge.tail.node == node]
        is_grouped = any(
            group.attributes or group.is_cluster for group in self.root.everything()[1:]
        )
        return len(reached) == len(self.nodes) and not is_grouped
