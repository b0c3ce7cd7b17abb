"""Finds room for a node, an edge or a label among things that must not move."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from interleave.drawing.errors import SpecError
from interleave.drawing.graphs.primitives import (
    Point,
    arrowhead,
    bounds,
    box_at,
    middle_of,
    sampled,
    size_of,
)

_BENDS = (0, 28, -28, 55, -55, 90, -90, 140, -140, 210, -210, 300, -300)
_STEPS = np.linspace(0, 1, 241)[:, None]
_NEAR = 6
_GRID = 16
_REACH = 40


class Obstacles:
    def __init__(self) -> None:
        self.boxes: list[Bbox] = []
        self._lines = np.empty((0, 2))

    def add_line(self, path: Path) -> None:
        self._lines = np.concatenate([self._lines, sampled(path)])

    def blocks(self, box: Bbox) -> bool:
        return bool(box.count_overlaps(self.boxes))

    def hides(self, start: Point, end: Point) -> bool:
        """Whether a box that holds neither point stands between them."""
        between = (box for box in self.boxes if not box.count_contains([start, end]))
        return any(Path([start, end]).intersects_bbox(box.padded(3)) for box in between)

    def lines_in(self, box: Bbox) -> int:
        return int(((self._lines > box.min) & (self._lines < box.max)).all(axis=1).sum())

    def lines_near(self, points: Any) -> float:
        """The share of `points` that lie on another line."""
        # Edges that share a node are bound to be close there.
        middle = points[len(points) // 4 : -len(points) // 4 : 4]
        around = (self._lines > middle.min(axis=0) - _NEAR) & (
            self._lines < middle.max(axis=0) + _NEAR
        )
        lines = self._lines[around.all(axis=1)]
        apart = np.abs(middle[:, None] - lines[None]).max(axis=2).min(axis=1, initial=_NEAR)
        return float((apart < _NEAR).mean())


def spots_near(wanted: Point) -> Iterator[Point]:
    steps = np.array(list(product(range(-_REACH, _REACH + 1), repeat=2))) * _GRID
    yield from wanted + steps[np.argsort(np.hypot(*steps.T), kind="stable")]


def route(
    tail: Path, head: Path, obstacles: Obstacles, page: Bbox, name: str, least_bend: float = 0
) -> Any:
    """The points of the straightest curve from one outline to the other that crosses no box."""
    boxes = bounds(tail), bounds(head)
    start, end = map(middle_of, boxes)
    others = [box for box in obstacles.boxes if not (box.contains(*start) or box.contains(*end))]
    best, least = None, np.inf
    for cost, first, second in _controls(start, end, boxes[0], least_bend):
        if cost >= least:
            break
        rest = 1 - _STEPS
        curve = rest**3 * start + 3 * rest * _STEPS * (rest * first + _STEPS * second)
        curve += _STEPS**3 * end
        curve = curve[~(tail.contains_points(curve) | head.contains_points(curve))]
        if len(curve) < 8 or any(box.padded(3).count_contains(curve) for box in others):
            continue
        # Growing up or left would shift the earlier picture's pixels.
        cost += 300 * obstacles.lines_near(curve) ** 2 + 400 * bool((curve < page.min).any())
        if cost < least:
            best, least = curve, cost
    if best is None:
        raise SpecError(f"there is no room for the edge {name}: draw the whole graph afresh")
    return best


def _controls(
    start: Point, end: Point, box: Bbox, least: float
) -> Iterator[tuple[float, Any, Any]]:
    along = end - start
    if not along.any():
        for cost, way in enumerate(np.array([(1, 0), (0, 1), (0, -1), (-1, 0)])):
            reach, spread = start + way * (size_of(box) / 1.5 + 38), way[::-1] * 34
            yield cost, reach - spread, reach + spread
        return
    across = np.array([along[1], -along[0]]) / np.hypot(*along)
    for bend in (each for each in _BENDS if abs(each) >= least):
        share = 0.3 if abs(bend) < 80 else 0.1
        side = across * bend
        yield abs(bend), start + along * share + side, end - along * share + side


def with_heads(points: Any, kinds: Sequence[str]) -> tuple[Path, list[tuple[Path, bool]]]:
    """`kinds` are of the head at its end, and of that at its start."""
    heads = []
    for kind in kinds:
        if kind != "none":
            shaft = points[np.hypot(*(points - points[-1]).T) > 7]
            heads.append((arrowhead(points[-1], shaft[-1] if len(shaft) else points[0]), True))
            points = shaft if len(shaft) > 1 else points
        points = points[::-1]
    return Path(points), heads


def label_spot(points: Any, size: Sequence[float], obstacles: Obstacles, text: str) -> Point:
    """Beside the line, as near its middle as there is room, and on the outer side if it can be."""
    middle = np.mean([middle_of(box) for box in obstacles.boxes], axis=0)
    found, own = [], sampled(Path(points))
    for share, side in product((0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8), (1, -1)):
        place = int(share * (len(points) - 1))
        along = points[place + 1] - points[max(place - 1, 0)]
        across = side * np.array([along[1], -along[0]]) / np.hypot(*along)
        spot = points[place] + across * (np.abs(across) @ size / 2 + 4)
        if not obstacles.blocks((box := box_at(spot, size)).padded(1)):
            # Near a second line, it would be unclear which one it names.
            around = [box.padded(gap) for gap in (1, 5, 9, 13)]
            others = sum(obstacles.lines_in(each) - each.count_contains(own) for each in around)
            is_outside = across @ (points[place] - middle) > 8
            is_upper = across @ (1, -2) > 0
            found.append((others + 10 * abs(share - 0.5) - is_outside / 2 - is_upper / 4, spot))
    if not found:
        raise SpecError(f"there is no room for the label “{text}”: shorten it, or draw afresh")
    return min(found, key=lambda each: each[0])[1]
