"""Circuits: parts along paths on a grid. Junctions are found, and loose ends are refused."""

from collections import Counter
from itertools import pairwise

import numpy as np

from interleave.drawing.errors import SpecError
from interleave.drawing.figures import UNSET, add_marks, blaming, define, fit
from interleave.drawing.formulas import Array
from interleave.drawing.geometry import arc
from interleave.drawing.places import unit
from interleave.drawing.sheet import BLACK, BOLD, NORMAL, RED, SMALL, Sheet, Spot
from interleave.drawing.specs import Circuit, Part
from interleave.drawing.strokes import head, past

_SHORTEST, _LONGEST = 96, 260
_RING = arc(0, 25, 0, 360)
_TURNS = np.linspace(0, 2 * np.pi, 30)
# Each symbol lies along x, from minus to plus. The number is half the gap that it needs.
_SYMBOLS: dict[str, tuple[float, list[Array]]] = {
    "resistor": (36, [[-36, -30 + 12j, -18 - 12j, -6 + 12j, 6 - 12j, 18 + 12j, 30 - 12j, 36]]),
    "battery": (7, [[7 - 27j, 7 + 27j]]),
    "capacitor": (7, [[-7 - 24j, -7 + 24j], [7 - 24j, 7 + 24j]]),
    "inductor": (
        40,
        [arc(x, 10, 180, 0) + 0.6j * arc(x, 10, 180, 0).imag for x in (-30, -10, 10, 30)],
    ),
    "switch": (26, [[-26, 20 + 26j]]),
    "closed_switch": (26, [[-26, 28 + 7j]]),
    "lamp": (25, [_RING, [-17.6 - 17.6j, 17.6 + 17.6j], [-17.6 + 17.6j, 17.6 - 17.6j]]),
    "diode": (14, [[14, -14 + 16j, -14 - 16j, 14], [14 - 16j, 14 + 16j]]),
    "ac": (25, [_RING]),
    "ammeter": (25, [_RING]),
    "voltmeter": (25, [_RING]),
    "terminals": (26, []),
}


def circuit(spec: Circuit) -> Sheet:
    sheet, paths = Sheet(UNSET), []
    for count, part in enumerate(spec.parts):
        with blaming(f"parts[{count}]"):
            paths.append(np.array([sheet.scope.place(place) for place in part.path]))
            for start, end in pairwise(paths[-1]):
                unit(end - start)
    define(sheet, (), spec.marks)
    tightest = min(
        (
            np.abs(np.diff(z)).max()
            for z, part in zip(paths, spec.parts, strict=True)
            if part.part != "wire"
        ),
        default=1e-9,
    )
    fit(sheet, spec.marks, *np.concatenate(paths), most=_LONGEST / tightest)
    for junction in _junctions(paths, spec):
        sheet.dot(sheet.frame(junction), BLACK, radius=4)
    for count, (part, z) in enumerate(zip(spec.parts, paths, strict=True)):
        with blaming(f"parts[{count}]"):
            _draw(sheet, part, sheet.frame(z))
    add_marks(sheet, spec.marks)
    return sheet


def _junctions(paths: list[Array], spec: Circuit) -> list[complex]:
    """An end may also join the middle of another wire. Wires that only cross do not join."""
    segments = [(a, b) for z in paths for a, b in pairwise(z)]
    for count, (a, b) in enumerate(segments):
        for c, d in segments[:count]:
            ends = (np.array([c, d]) - a) / (b - a)
            if np.abs(ends.imag).max() < 1e-6 and np.ptp(np.clip(ends.real, 0, 1)) > 1e-6:
                raise SpecError(f"two paths run over each other near {_written((a + b) / 2)}")
    leads = Counter[complex]()
    for end in dict.fromkeys(complex(z[at]) for z in paths for at in (0, -1)):
        for a, b in segments:
            share = (end - a) / (b - a)
            if abs(share.imag) < 1e-6 and -1e-6 < share.real < 1 + 1e-6:
                leads[end] += 2 if 1e-6 < share.real < 1 - 1e-6 else 1
    dots = [getattr(mark, "dot", "").replace(" ", "") for mark in spec.marks]
    for end, count in leads.items():
        if count == 1 and _written(end) not in dots:
            raise SpecError(
                f"the end at {_written(end)} joins nothing: close the loop, or mark a terminal "
                "there with a dot"
            )
    return [end for end, count in leads.items() if count > 2]


def _written(point: complex) -> str:
    return f"{point.real:g},{point.imag:g}"


def _draw(sheet: Sheet, part: Part, z: Array) -> None:
    at = int(np.abs(np.diff(z)).round().argmax())
    start, end = z[at : at + 2]
    middle, way = (start + end) / 2, unit(end - start)
    half, strokes = _SYMBOLS.get(part.part, (0, []))
    if half and abs(end - start) < _SHORTEST:
        raise SpecError("it has no room for its symbol: give each part a stretch of similar length")
    sheet.line([*z[: at + 1], middle - half * way])
    sheet.line([middle + half * way, *z[at + 1 :]])
    for points in strokes:
        sheet.line(middle + way * np.asarray(points))
    _details(sheet, part, middle, way, half)
    depth = np.abs(np.concatenate([*strokes, [4j]]).imag).max()
    spots = [
        Spot(
            middle + way * slide, side, 2 * sheet.outward(middle, side) + abs(slide) / 12, depth + 9
        )
        for side in (1j * way, -1j * way)
        for slide in (0, -14, 14, -28, 28)
    ]
    sheet.label(part.label, sorted(spots, key=lambda spot: spot.cost))
    if part.current:
        tip = (middle + half * way + end) / 2 + 9 * way if half else middle + 9 * way
        head(sheet, tip, way, RED, 20)
        sides = past(tip - 10 * way + 4j * way, 1j * way) + past(
            tip - 10 * way - 4j * way, -1j * way
        )
        sheet.label(part.current, sides, RED)


def _details(sheet: Sheet, part: Part, middle: complex, way: complex, half: float) -> None:
    match part.part:
        case "battery":
            sheet.line(middle + way * np.array([-7 - 12j, -7 + 12j]), BLACK, BOLD)
            side = min((1j * way, -1j * way), key=lambda each: -sheet.outward(middle, each))
            for arm in 5, 5j:
                sheet.line(middle + 22 * way + 19 * side + np.array([-arm, arm]), BLACK, 2)
        case "ac":
            sheet.line(middle + 14 * (_TURNS / np.pi - 1) + 8j * np.sin(_TURNS), BLACK, NORMAL)
        case "ammeter" | "voltmeter":
            name = rf"$\mathrm{{{part.part[0].upper()}}}$"
            sheet.pin(name, Spot(middle), size=SMALL + 2)
        case "switch" | "closed_switch" | "terminals":
            for end in middle - half * way, middle + half * way:
                sheet.dot(end, BLACK, hollow=True, radius=3.5)
