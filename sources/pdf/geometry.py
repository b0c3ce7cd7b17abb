"""Rectangles on a page, in points, with y growing downwards."""

from collections.abc import Iterable
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def across(self, other: "Box") -> float:
        """The horizontal gap, which is negative where they overlap."""
        return max(self.left, other.left) - min(self.right, other.right)

    def down(self, other: "Box") -> float:
        """The vertical gap, likewise."""
        return max(self.top, other.top) - min(self.bottom, other.bottom)

    def near(self, other: "Box", distance: float) -> bool:
        return self.down(other) <= distance and self.across(other) <= distance

    def holds(self, other: "Box") -> bool:
        return self.left <= other.centre <= self.right and self.top <= other.middle <= self.bottom


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))
