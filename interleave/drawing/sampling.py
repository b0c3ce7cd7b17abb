"""The points of a curve, with gaps at its poles and wherever it has no value."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from contourpy import contour_generator

from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Array, Functions, checked, evaluate, function, split
from interleave.drawing.geometry import Frame, Rect

_NAMED = re.compile(r"([^\W\d_](?:_\w|_\{\w+\})?'*)(?:\((\w+)\))?")
_HALVINGS = 44
_MAX_POINTS = 12_000
_MAX_UNTRACED = 0.03
"""The share of a curve that may stay rough, as the middle of sin(1/x) does."""
_GRID = 241
Field = Callable[[Array], Array]


class Locus(NamedTuple):
    """A curve as a point for each value of a parameter, or else as the zeros of a field."""

    point: Field | None = None
    runs: str = "x"
    """What the parameter is: `x`, `y` or a `turn`."""
    field: Field | None = None


def definition(text: str) -> tuple[str, str] | None:
    """The name and the formula of `f(x) = ...`."""
    left, _, right = text.replace("$", "").partition("=")
    match = _NAMED.fullmatch(left.strip())
    return (re.sub("[{}]", "", match[1]), right) if match and match[2] and right else None


def locus(text: str, known: Functions) -> Locus:
    equations = [each.split("=") for each in split(text.replace("$", ""), ",")]
    if len(equations) == 2:
        x, y = (function(sides[-1], known) for sides in equations)
        return Locus(lambda t: _point(x(t), y(t)), "turn")
    if len(equations) > 2 or len(equations[0]) > 2:
        raise SpecError('write a curve like "y=x^2", "x^2+y^2=4" or "x=cos(t), y=sin(t)"')
    left, right = ["y", *(side.strip() for side in equations[0])][-2:]
    if not _NAMED.fullmatch(left) or left in checked(right, known).symbols():
        return Locus(field=difference(left, right, known))
    f = function(right, known)
    if left == "r" and f.variable == "θ":
        return Locus(lambda t: f(t) * np.exp(1j * t), "turn")
    if left == "x" and f.variable in ("y", ""):
        return Locus(lambda y: _point(f(y), y), "y")
    return Locus(lambda x: _point(x, f(x)))


def _point(x: Array, y: Array) -> Array:
    return np.nan_to_num(x, nan=np.nan, posinf=np.nan, neginf=np.nan) + 1j * np.clip(y, -1e60, 1e60)


def difference(left: str, right: str, known: Functions) -> Field:
    a, b = checked(left, known), checked(right, known)

    def field(z: Array) -> Array:
        values = {"x": z.real, "y": z.imag, "r": np.abs(z), "θ": np.angle(z) % (2 * np.pi)}
        return evaluate(a, values, known) - evaluate(b, values, known) + np.zeros(np.shape(z))

    return field


def traced(point: Field, start: float, end: float, frame: Frame, view: Rect) -> list[Array]:
    """Steps are halved until they are short. One that never gets short spans a pole or a jump."""
    t = np.linspace(start, end, 501)
    z = point(t)
    for _ in range(_HALVINGS):
        pixels = frame(z)
        shown = view.holds(pixels)
        rough = (shown[:-1] | shown[1:]) & ~(np.abs(np.diff(pixels)) < 4)
        rough |= np.isfinite(z[:-1]) != np.isfinite(z[1:])
        above = pixels.imag > view.top
        rough |= (above[:-1] != above[1:]) & ~shown[:-1] & ~shown[1:]
        at = np.flatnonzero(rough)
        if len(t) > _MAX_POINTS and np.diff(t)[at].sum() / (end - start) > _MAX_UNTRACED:
            raise SpecError("it swings too fast to draw: narrow x, or calm it")
        if not len(at) or len(t) > _MAX_POINTS:
            break
        middles = (t[at] + t[at + 1]) / 2
        t, z = np.insert(t, at + 1, middles), np.insert(z, at + 1, point(middles))
    pixels = frame(z)
    shown = view.holds(pixels)
    joined = shown[:-1] & shown[1:] & (np.abs(np.diff(pixels)) < 8)
    return [piece for piece in np.split(z, np.flatnonzero(~joined) + 1) if len(piece) > 1]


def grid(window: Rect) -> Array:
    xs = np.linspace(window.left, window.right, _GRID)
    return xs + 1j * np.linspace(window.bottom, window.top, _GRID)[:, None]


def zeros(field: Field, window: Rect) -> list[Array]:
    """A sign also changes across a pole, where the field is large rather than small."""
    z = grid(window)
    heights = np.ma.masked_invalid(field(z))
    cell = complex(window.width, window.height) / _GRID
    pieces = []
    for line in contour_generator(z.real, z.imag, heights).lines(0):
        points = np.asarray(line) @ (1, 1j)
        around = np.abs([field(points + step) for step in 3 * np.array([cell, cell.conjugate()])])
        real = ~(np.abs(field(points)) > around.max(0))
        pieces += [
            piece[1:] if at else piece
            for at, piece in enumerate(np.split(points, np.flatnonzero(~real)))
        ]
    return [piece for piece in pieces if len(piece) > 3]
