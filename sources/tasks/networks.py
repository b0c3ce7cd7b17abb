"""Graphs that can be drawn with straight edges that never cross."""

from random import Random

Edge = tuple[int, int]


def lattice(
    rng: Random, columns: int, rows: int, diagonals: float
) -> tuple[list[complex], list[Edge]]:
    """Places, column by column from the top left, and edges from the lower index to the higher."""
    places = [
        complex(x * 1.25 + rng.uniform(-0.1, 0.1), -y + rng.uniform(-0.1, 0.1))
        for x in range(columns)
        for y in range(rows)
    ]
    edges = []
    for here in range(len(places)):
        has_below, has_right = here % rows < rows - 1, here // rows < columns - 1
        edges += [(here, here + 1)] * has_below + [(here, here + rows)] * has_right
        if has_below and has_right and rng.random() < diagonals:
            edges.append(rng.choice([(here, here + rows + 1), (here + 1, here + rows)]))
    return places, edges


def reached(start: int, edges: list[Edge]) -> list[int]:
    """Nearest first."""
    found = [start]
    for here in found:
        found += [b for a, b in edges if a == here and b not in found]
    return found
