"""Marks that are drawn at places."""

import cmath
import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import function
from interleave.drawing.places import unit
from interleave.drawing.sketches.canvas import Canvas, rgba
from interleave.drawing.sketches.marks import SIDES, Mark

_AROUND = [cmath.rect(1, math.pi * k / 4) for k in (7, 5, 1, 3, 6, 2, 0, 4)]
_OUTLINES = {
    "circle": [cmath.rect(1, math.tau * k / 60) for k in range(60)],
    "square": [1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j],
    "diamond": [1.2, 1.2j, -1.2, -1.2j],
    "triangle": [-1.25j, 1.2 + 0.8j, -1.2 + 0.8j],
    "star": [cmath.rect(0.62 if k % 2 else 1.3, math.tau * (k / 10 - 0.25)) for k in range(10)],
}
_PALE = ("yellow", "pink", "sky", "white")


def outline(name: str, centre: complex, radius: float) -> list[complex]:
    return [centre + radius * each for each in _OUTLINES[name]]


def corners(first: complex, second: complex) -> list[complex]:
    return [first, complex(second.real, first.imag), second, complex(first.real, second.imag)]


def stroke(canvas: Canvas, mark: Mark, points: Sequence[complex], closed: bool = False) -> None:
    colour, words = mark.colour or "black", mark.words
    width = 4.5 if "bold" in words else 1 if "thin" in words else 2
    fill = rgba(colour) if "solid" in words else rgba(colour, 1, 0.25) if "tint" in words else None
    canvas.paint(points, rgba(colour), width, fill if closed else None, closed, "dashed" in words)


def beside(canvas: Canvas, mark: Mark, spots: Sequence[tuple[complex, complex]]) -> None:
    """A side that the mark names overrides the ways of the spots."""
    if mark.label:
        asked = [
            (next((point for point, own in spots if abs(own - way) < 0.01), spots[0][0]), way)
            for side, way in SIDES.items()
            if side in mark.words
        ]
        colour = "black" if mark.colour in (None, "grey", *_PALE) else str(mark.colour)
        canvas.write_beside(canvas.letter(mark.label, mark.words), asked or spots, colour)


def _inside(canvas: Canvas, mark: Mark, centre: complex) -> None:
    if mark.label:
        is_dark = "solid" in mark.words and mark.colour not in _PALE
        canvas.write(canvas.letter(mark.label, mark.words), centre, "white" if is_dark else "black")


def _rim(canvas: Canvas, place: complex, way: complex) -> complex:
    """How far a line that leaves the place this way runs inside its node."""
    if not (half := canvas.reach.get(place)):
        return 0
    return way * (2 + 1 / math.hypot(way.real / half.real, way.imag / half.imag))


def _line(canvas: Canvas, mark: Mark) -> None:
    points = [canvas.at(each) for each in mark.places]
    first, last = unit(points[1] - points[0]), unit(points[-1] - points[-2])
    points[0] += _rim(canvas, mark.places[0], first)
    points[-1] -= _rim(canvas, mark.places[-1], last)
    shaft, size = points[:], 16 if "bold" in mark.words else 12
    heads = [(-1, last), (0, -first)][: (mark.name == "arrow") * (1 + ("both" in mark.words))]
    for end, way in heads:
        shaft[end] -= way * size * 0.7
        barbs = [points[end] - way * size * complex(1, side) for side in (0.42, -0.42)]
        canvas.paint([points[end], *barbs], None, 0, rgba(mark.colour or "black"), closed=True)
    stroke(canvas, mark, shaft)
    start, stop = max(pairwise(points), key=lambda ends: abs(ends[1] - ends[0]))
    normal = unit(stop - start) * -1j
    along = (start + (stop - start) * share for share in (0.5, 0.38, 0.62, 0.25, 0.75))
    spots = [(point, way) for point in along for way in (normal, -normal)]
    if "tip" in mark.words:
        spots = [(points[-1], last * turn) for turn in (1, *_AROUND[:3:2], 1j, -1j)]
    beside(canvas, mark, spots)


def _polygon(canvas: Canvas, mark: Mark) -> None:
    points = [canvas.at(each) for each in mark.places]
    points = corners(*points[:2]) if mark.name == "box" else points
    stroke(canvas, mark, points, closed=True)
    _inside(canvas, mark, sum(points) / len(points))


def _figure(canvas: Canvas, mark: Mark) -> None:
    radius = mark.numbers[0] * abs(canvas.scale.real) if mark.numbers else 16
    for centre in map(canvas.at, mark.places):
        stroke(canvas, mark, outline(mark.name, centre, radius), closed=True)
        _inside(canvas, mark, centre)


def _name(canvas: Canvas, mark: Mark) -> None:
    if mark.label:
        canvas.named.setdefault(mark.label, mark.places[0])


def _dot(canvas: Canvas, mark: Mark) -> None:
    """Open, as an interval's end may be, if it is `thin`."""
    colour, is_open = rgba(mark.colour or "black"), "thin" in mark.words
    radius = 6.5 if mark.words & {"bold", "thin"} else 3.5
    for centre in map(canvas.at, mark.places):
        fill = rgba("white") if is_open else colour
        canvas.paint(outline("circle", centre, radius), colour, 2, fill, closed=True)
    _name(canvas, mark)
    beside(canvas, mark, [(centre + way * radius, way) for way in _AROUND])


def _cross(canvas: Canvas, mark: Mark) -> None:
    for centre in map(canvas.at, mark.places):
        for arm in (11 + 11j, 11 - 11j):
            canvas.paint([centre - arm, centre + arm], rgba(mark.colour or "black"), 4.5)


def _text(canvas: Canvas, mark: Mark) -> None:
    """Beside a node, or on the place itself unless a side is named."""
    place, centre = mark.places[0], canvas.at(mark.places[0])
    if mark.words & SIDES.keys():
        beside(canvas, mark, [(centre, 0)])
    elif place in canvas.reach:
        beside(canvas, mark, [(centre + _rim(canvas, place, way), way) for way in _AROUND])
    else:
        canvas.write(canvas.letter(mark.label, mark.words), centre, mark.colour or "black")


def _row(canvas: Canvas, mark: Mark) -> None:
    first, last = map(canvas.at, mark.places[:2])
    for index, label in enumerate(mark.labels):
        centre = first + (last - first) * index / max(len(mark.labels) - 1, 1)
        canvas.write(canvas.letter(label, mark.words), centre, mark.colour or "black")


def node(canvas: Canvas, mark: Mark) -> None:
    """Without a label, it recolours nodes that are there."""
    for place in mark.places:
        if mark.label:
            lettering = canvas.letter(mark.label, mark.words)
            radius = lettering.half.imag + 6
            canvas.reach[place] = complex(max(radius, lettering.half.real * 1.12 + 3), radius)
            canvas.write(lettering, canvas.at(place))
        half = canvas.reach.get(place, 18 + 18j)
        rim = (complex(z.real * half.real, z.imag * half.imag) for z in _OUTLINES["circle"])
        fill = rgba(mark.colour or "white", 0.4)
        canvas.paint([canvas.at(place) + z for z in rim], rgba("black"), 1.6, fill, closed=True)
    _name(canvas, mark)


def _angle(canvas: Canvas, mark: Mark) -> None:
    """The smaller angle at the middle place. A right angle without a label gets its square."""
    first, vertex, last = map(canvas.at, mark.places[:3])
    start = unit(first - vertex)
    turn = cmath.phase(unit(last - vertex) / start)
    if not mark.label and abs(abs(turn) - math.pi / 2) < 0.01:
        side = start * cmath.rect(1, turn)
        stroke(canvas, mark, [vertex + 13 * each for each in (start, start + side, side)])
        return
    radius = mark.number(0, 26)
    stroke(canvas, mark, [vertex + start * cmath.rect(radius, turn * k / 16) for k in range(17)])
    way = start * cmath.rect(1, turn / 2)
    beside(canvas, mark, [(vertex + way * (radius + extra), way) for extra in range(0, 36, 6)])


def _curve(canvas: Canvas, mark: Mark) -> None:
    """`curve: f` across the axes, or `area a b: f; g` between two."""
    if not canvas.plot:
        raise SpecError("it needs axes before it")
    low, high = canvas.plot
    xs = np.linspace(mark.number(0, low.real), mark.number(1, high.real), 240)
    with np.errstate(all="ignore"):
        heights = [function(each.removeprefix("y="), {})(xs) for each in mark.labels]
    if mark.name == "curve":
        for ys in heights:
            shown = np.where((ys >= low.imag) & (ys <= high.imag), ys, np.nan)
            stroke(canvas, mark, [canvas.at(complex(*z)) for z in zip(xs, shown, strict=True)])
        return
    top, bottom = (np.clip(ys, low.imag, high.imag) for ys in (*heights, 0 * xs)[:2])
    rim = map(canvas.at, [*(xs + 1j * top), *(xs + 1j * bottom)[::-1]])
    canvas.paint(rim, None, 0, rgba(mark.colour or "blue", 1, 0.3), closed=True)


def _part(canvas: Canvas, mark: Mark) -> None:
    """A wire with a resistor or a battery at its middle."""
    first, last = map(canvas.at, mark.places[:2])
    way, middle = unit(last - first), (first + last) / 2
    half = 22 if mark.name == "resistor" else 5
    for ends in ((first, middle - way * half), (middle + way * half, last)):
        canvas.paint(ends, rgba("black"))
    if mark.name == "resistor":
        stroke(canvas, mark, [middle + way * z for z in corners(-22 - 8j, 22 + 8j)], closed=True)
    else:
        for plate in (-5 + 9j, 5 + 18j):
            stroke(canvas, mark, [middle + way * plate, middle + way * plate.conjugate()])
    off = 9 if mark.name == "resistor" else 19
    beside(canvas, mark, [(middle + way * turn * off, way * turn) for turn in (-1j, 1j)])


def _die(canvas: Canvas, mark: Mark) -> None:
    """From above. Its labels are the top face, and then the north, east, south and west ones."""
    centre, half = canvas.at(mark.places[0]), 0.46 * abs(canvas.scale.real)
    top, *sides = mark.labels
    for way, label in zip((-1j, 1, 1j, -1), sides, strict=False):
        face = (centre + way * half * z for z in (0.42 - 0.42j, 1 - 1j, 1 + 1j, 0.42 + 0.42j))
        canvas.paint(face, rgba("black"), 1, rgba("white"), closed=True)
        canvas.write(canvas.letter(label, ["small"]), centre + way * half * 0.72)
    fill = rgba(mark.colour or "yellow", 0.5)
    canvas.paint(outline("square", centre, 0.42 * half), rgba("black"), 1.5, fill, closed=True)
    canvas.write(canvas.letter(top, ["big"]), centre)


Maker = Callable[[Canvas, Mark], None]
SHAPES: dict[str, tuple[Maker, int]] = {
    "line": (_line, 2),
    "arrow": (_line, 2),
    "polygon": (_polygon, 3),
    "box": (_polygon, 2),
    **dict.fromkeys(_OUTLINES, (_figure, 1)),
    "dot": (_dot, 1),
    "cross": (_cross, 1),
    "text": (_text, 1),
    "row": (_row, 2),
    "node": (node, 1),
    "angle": (_angle, 3),
    "curve": (_curve, 0),
    "area": (_curve, 0),
    "resistor": (_part, 2),
    "battery": (_part, 2),
    "die": (_die, 1),
}
"""Each with the least number of places that it needs."""
