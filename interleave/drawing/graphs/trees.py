"""Centres each parent of a tree on its children, which dot does not."""

from collections.abc import Mapping

from schemas.diagrams.network import Network


def centred(network: Network, breadths: Mapping[str, float]) -> dict[str, float]:
    """Each node's place across the tree. A node's breadth includes the gap to its neighbours."""
    children: dict[str, list[str]] = {node: [] for node in network.nodes}
    for edge in network.edges:
        children[edge.tail.node].append(edge.head.node)

    def side_by_side(roots: list[str]) -> dict[str, tuple[int, float]]:
        """Depths and places, with the first and the last root either side of 0."""
        placed: dict[str, tuple[int, float]] = {}
        for root in roots:
            below = side_by_side(children[root])
            tree = {root: (0, 0.0)} | {node: (depth + 1, x) for node, (depth, x) in below.items()}
            clearances = (
                left_x - x + (breadths[left] + breadths[node]) / 2
                for left, (left_depth, left_x) in placed.items()
                for node, (depth, x) in tree.items()
                if depth == left_depth
            )
            shift = max(clearances, default=0)
            placed |= {node: (depth, x + shift) for node, (depth, x) in tree.items()}
        middle = placed[roots[-1]][1] / 2 if roots else 0
        return {node: (depth, x - middle) for node, (depth, x) in placed.items()}

    return {node: x for node, (_, x) in side_by_side(network.roots()).items()}
