"""Rectangles, frames and lines in the plane. A point is `x + yj`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from interleave.drawing.formulas import Array


class Rect(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @staticmethod
    def around(points: Array) -> "Rect":
        z = np.asarray(points, dtype=complex)
        z = z[np.isfinite(z)]
        return Rect(*map(float, (z.real.min(), z.imag.min(), z.real.max(), z.imag.max())))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def centre(self) -> complex:
        return complex(self.left + self.right, self.bottom + self.top) / 2

    @property
    def corners(self) -> list[complex]:
        xs, ys = (self.left, self.right, self.right, self.left), (self.bottom, self.top)
        return [complex(x, ys[place // 2]) for place, x in enumerate(xs)]

    def grown(self, x: float, y: float) -> "Rect":
        return Rect(self.left - x, self.bottom - y, self.right + x, self.top + y)

    def holds(self, z: Array) -> Array:
        across = (self.left <= z.real) & (z.real <= self.right)
        return across & (self.bottom <= z.imag) & (z.imag <= self.top)


@dataclass(frozen=True)
class Frame:
    """From the spec's coordinates to pixels."""

    window: Rect
    """The part of the plane that is shown, in the spec's coordinates."""
    scale: complex
    """Pixels to a unit across, and to a unit up."""
    warp: Callable[[Array], Array] | None = None
    """Replaces the scale across, where a sign chart spaces its cuts evenly."""

    def __call__(self, z: Array) -> Array:
        x = self.warp(z.real) if self.warp else (z.real - self.window.left) * self.scale.real
        return x + 1j * ((z.imag - self.window.bottom) * self.scale.imag)

    @cached_property
    def view(self) -> Rect:
        return Rect.around(self(np.array(self.window.corners)))


def pairs(z: Array) -> Array:
    """Points as matplotlib takes them."""
    return np.column_stack([np.real(z), np.imag(z)])


def resampled(z: Array, step: float) -> Array:
    """Points at even distances along a line."""
    along = np.concatenate([[0], np.cumsum(np.abs(np.diff(z)))])
    return np.interp(np.linspace(0, along[-1], min(int(along[-1] / step) + 2, 2000)), along, z)


def arc(centre: complex, radius: float, start: float, end: float) -> Array:
    return centre + radius * np.exp(1j * np.radians(np.linspace(start, end, 97)))
