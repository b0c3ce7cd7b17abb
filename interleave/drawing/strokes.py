"""One line in its style: dashed, wavy, hatched, with arrowheads. And the spots beside it."""

from collections.abc import Collection

import numpy as np

from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Array
from interleave.drawing.geometry import resampled
from interleave.drawing.places import unit
from interleave.drawing.sheet import (
    BLACK,
    BOLD,
    COLOURS,
    GREY,
    NORMAL,
    THIN,
    Colour,
    Layer,
    Sheet,
    Spot,
)

Style = Collection[str]


def colour_of(sheet: Sheet, style: Style, default: Colour = BLACK) -> Colour:
    return next((COLOURS[word] for word in style if word in COLOURS), sheet.accent or default)


def length_of(z: Array) -> float:
    return float(np.abs(np.diff(z)).sum())


def head(sheet: Sheet, tip: complex, way: complex, colour: Colour, size: float = 18) -> None:
    outline = np.array([0, -1 + 0.36j, -0.82, -1 - 0.36j, 0])
    sheet.fill(tip + way * size * outline, colour, 1, Layer.FRONT)


def stroke(sheet: Sheet, z: Array, style: Style, colour: Colour, width: float = NORMAL) -> None:
    z = np.asarray(z, dtype=complex)
    length = length_of(z)
    headed = "arrow" in style or "both" in style
    if length < (10 if headed else 0.5):
        raise SpecError("it is too short to see: lengthen it, or set to_scale false")
    width = BOLD if "bold" in style else width
    size = min(9 + 3.4 * width, 0.6 * length / (1 + ("both" in style)))
    if "directed" in style:
        fine = resampled(z, 2)
        at = int(len(fine) * (0.17 if abs(z[0] - z[-1]) < 1 else 0.55))
        head(sheet, fine[at], unit(fine[at] - fine[max(at - 4, 0)]), colour, 10 + 3.4 * width)
    if "ground" in style:
        _hatch(sheet, z)
    for _ in range(headed + ("both" in style)):
        z = _headed(sheet, z, colour, size)[::-1]
    if "wavy" in style or "spring" in style:
        z, width = _waved(z, "spring" in style), NORMAL
    sheet.line(z, colour, width, "dashed" in style)


def _headed(sheet: Sheet, z: Array, colour: Colour, size: float) -> Array:
    """Draws the head, and returns the line cut back so that it does not blunt the tip."""
    left = np.concatenate([np.cumsum(np.abs(np.diff(z))[::-1])[::-1], [0]])
    base = complex(np.interp(0.75 * size, left[::-1], z[::-1]))
    head(sheet, z[-1], unit(z[-1] - base), colour, size)
    return np.append(z[left > 0.75 * size], base)


def _waved(z: Array, coiled: bool) -> Array:
    fine = resampled(z, 0.7)
    ways = np.exp(1j * np.angle(np.gradient(fine)))
    active = max(length_of(z) - 28, 1)
    share = np.clip((np.linspace(0, length_of(z), len(fine)) - 14) / active, 0, 1)
    phase = 2 * np.pi * share * max(round(active / (24 if coiled else 30)), 1)
    swing = 15j * np.sin(phase) + 9 * (1 - np.cos(phase)) if coiled else 8j * np.sin(phase)
    return fine + ways * swing


def _hatch(sheet: Sheet, z: Array) -> None:
    """On the right of the direction of travel, so a floor is drawn from left to right."""
    feet = resampled(z, 16)
    for foot, way in zip(feet[1:], np.exp(1j * np.angle(np.diff(feet))), strict=True):
        sheet.line([foot, foot + way * (-11 - 13j)], GREY, THIN)


def bowed(start: complex, end: complex) -> Array:
    """Bulges to the left of its direction, so a jump to the right goes over the line."""
    share = np.linspace(0, 1, 41)
    rise = 1j * unit(end - start) * min(0.33 * abs(end - start), 70)
    return start + (end - start) * share + 4 * rise * share * (1 - share)


def smoothed(z: Array) -> Array:
    """A Catmull-Rom spline through the points."""
    closed = abs(z[0] - z[-1]) < 1e-6 and len(z) > 3
    ends = (z[-2], z[1]) if closed else (2 * z[0] - z[1], 2 * z[-1] - z[-2])
    p = np.concatenate([[ends[0]], z, [ends[1]]])[:, None]
    a, b, c, d, t = p[:-3], p[1:-2], p[2:-1], p[3:], np.linspace(0, 1, 24, endpoint=False)
    cubic = (c - a) * t + (2 * a - 5 * b + 4 * c - d) * t**2 + (3 * (b - c) + d - a) * t**3
    return np.append((b + cubic / 2).ravel(), z[-1])


def beside(
    sheet: Sheet, z: Array, best: float = 0.5, pull: float = 7, gap: float = 11
) -> list[Spot]:
    """Spots on both sides of a line. `pull` is the cost of straying from `best` of the way."""
    fine = resampled(np.asarray(z, dtype=complex), 3)
    shares = [best, *np.linspace(0.08, 0.98, 40)]
    if pull > 3:
        shares = [share for share in shares[::2] if abs(share - best) < 0.33]
    spots = []
    for share in shares:
        at = min(int(share * (len(fine) - 1)), len(fine) - 2)
        normal = complex(1j * np.exp(1j * np.angle(fine[at + 1] - fine[at])))
        for way in normal, -normal:
            cost = pull * abs(share - best) + sheet.outward(fine[at], way) - 0.05 * way.imag
            spots += [
                Spot(fine[at], way, cost + extra / 12, gap + extra, gap < 12) for extra in (0, 10)
            ]
    return sorted(spots, key=lambda spot: spot.cost)


def favouring(spots: list[Spot], side: complex, cost: float = 2) -> list[Spot]:
    """Those on the other side cost more."""
    return [e._replace(cost=e.cost + cost * ((e.direction / side).real < 0)) for e in spots]


def past(tip: complex, way: complex, cost: float = 0) -> list[Spot]:
    turns = (0, 0), (0.8, 0.4), (-0.8, 0.4), (1.57, 0.7), (-1.57, 0.7)
    return [Spot(tip, way * np.exp(1j * turn), cost + extra, 11) for turn, extra in turns]


def within(z: Array, inside: Array) -> list[Spot]:
    """Spots in an area, from points that sample it. The first is nearest its centre."""
    z = z[inside]
    distances = np.abs(z - z.mean())
    nearest = np.argsort(distances, kind="stable")[:: max(len(z) // 250, 1)]
    return [Spot(z[at], 0, distances[at] / 25) for at in nearest]
