"""The kinds that are a frame filled with marks: diagrams and plots."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from typing import Any

import numpy as np

from interleave.drawing import annotations, curves, marks, outlines, shapes
from interleave.drawing.errors import SpecError
from interleave.drawing.geometry import Frame, Rect
from interleave.drawing.marks import NAMES, AnyMark
from interleave.drawing.placing import size_of
from interleave.drawing.sampling import definition, locus
from interleave.drawing.scales import Ticks, checked_range, draw_axes, in_pi, numbered
from interleave.drawing.sheet import GREY, SMALL, Label, Sheet, Spot
from interleave.drawing.specs import Diagram, Plot

_WIDTH, _HEIGHT = 720, 540
_MAX_FAULTS = 3
# In drawing order. The later marks look at the earlier ones for free room and for angles.
_DRAWERS: dict[type, Callable[[Sheet, Any], None]] = {
    marks.Region: curves.region,
    marks.Area: curves.area,
    marks.Rectangles: curves.rectangles,
    marks.Axes: annotations.axes,
    marks.Polygon: outlines.polygon,
    marks.Box: outlines.box,
    marks.Circle: outlines.circle,
    marks.Arc: outlines.circle,
    marks.Curve: curves.curve,
    marks.Line: shapes.line,
    marks.Tangent: curves.tangent,
    marks.Arrow: shapes.line,
    marks.Components: annotations.components,
    marks.Angle: annotations.angle,
    marks.Tick: annotations.tick,
    marks.Dot: shapes.dot,
    marks.Note: shapes.note,
    marks.Measure: annotations.measure,
}
UNSET = Frame(Rect(0, 0, 1, 1), 1 + 1j)


@contextmanager
def blaming(part: str) -> Iterator[None]:
    try:
        yield
    except SpecError as error:
        raise SpecError(f"{part}: {error}") from None


def _each(all_marks: Sequence[AnyMark], act: Callable[[AnyMark], object]) -> None:
    """Reports several faulty marks at once, since every round of mending is paid for."""
    faults = []
    order = list(_DRAWERS)
    for place, mark in sorted(enumerate(all_marks), key=lambda pair: order.index(type(pair[1]))):
        try:
            act(mark)
        except SpecError as error:
            faults.append(f"marks[{place}] ({NAMES[type(mark)]}): {error}")
        if len(faults) == _MAX_FAULTS:
            break
    if faults:
        raise SpecError("; ".join(faults))


def define(sheet: Sheet, points: Sequence[str], all_marks: Sequence[AnyMark]) -> None:
    def name(mark: AnyMark) -> None:
        if isinstance(mark, marks.Curve) and (named := definition(mark.curve)):
            sheet.scope.functions[named[0]] = sheet.scope.function(named[1])

    _each(all_marks, name)
    with blaming("points"):
        sheet.scope.define(points)


def add_marks(sheet: Sheet, all_marks: Sequence[AnyMark]) -> None:
    _each(all_marks, lambda mark: _DRAWERS[type(mark)](sheet, mark))


def fit(sheet: Sheet, all_marks: Sequence[AnyMark], *more: complex, most: float = np.inf) -> None:
    """Gives the sheet the frame that holds every named point and mark, at one scale both ways."""
    points = [*sheet.scope.points.values(), *more]
    _each(all_marks, lambda mark: points.extend(_extent(sheet, mark)))
    window = Rect.around(points or [0])
    if not max(window.width, window.height) > max(1e-6 * abs(window.centre), 1e-40):
        raise SpecError("everything is at one point, or no mark has a place: spread it out")
    scale = min(np.divide(_WIDTH, window.width), np.divide(_HEIGHT, window.height), most)
    sheet.frame = Frame(window, complex(scale, scale))


def _extent(sheet: Sheet, mark: AnyMark) -> Sequence[complex]:
    match mark:
        case marks.Circle() | marks.Arc():
            return list(outlines.rim(sheet.scope, mark))
        case marks.Curve():
            return list(curves.extent(sheet, mark))
        case marks.Note():
            return [sheet.scope.place(mark.at)]
        case marks.Angle():
            return [sheet.scope.place(mark.angle[1])]
        case marks.Tangent() | marks.Area() | marks.Region() | marks.Rectangles():
            return []
    places = getattr(mark, NAMES[type(mark)])
    return list(map(sheet.scope.place, [places] if isinstance(places, str) else places))


def diagram(spec: Diagram) -> Sheet:
    sheet = Sheet(UNSET, to_scale=spec.to_scale)
    define(sheet, spec.points, spec.marks)
    fit(sheet, spec.marks)
    notes = [mark for mark in spec.marks if isinstance(mark, marks.Note) and mark.text]
    if len(notes) >= max(len(spec.marks) / 2, 4):
        fit(sheet, spec.marks, most=max(_airy(sheet, notes), sheet.frame.scale.real / 2))
    add_marks(sheet, spec.marks)
    if not spec.to_scale:
        say_not_to_scale(sheet)
    return sheet


def _airy(sheet: Sheet, notes: Sequence[marks.Note]) -> float:
    """A drawing that is mostly text is scaled to its text, or it would be mostly gaps."""
    needs = []
    for a, b in combinations(notes, 2):
        apart = sheet.scope.place(a.at) - sheet.scope.place(b.at)
        room = size_of(a.text).grown(30, 22), size_of(b.text).grown(30, 22)
        across, up = room[0].right + room[1].right, room[0].top + room[1].top
        needs.append(np.divide((across, up), np.abs((apart.real, apart.imag))).min())
    return float(max(needs))


def say_not_to_scale(sheet: Sheet) -> None:
    drawn = Rect.around(np.concatenate([*sheet.traces, sheet.frame.view.corners]))
    corner = complex(drawn.right - 50, drawn.bottom)
    spots = [Spot(corner, -1j, gap / 30, gap) for gap in (30, 45, 60, 75, 90)]
    sheet.labels.append(Label("not to scale", spots, GREY, SMALL - 3))


def plot(spec: Plot) -> Sheet:
    left, right = _padded(*checked_range("x", spec.x))
    bottom, top = _padded(*checked_range("y", spec.y))
    window = Rect(left, bottom, right, top)
    sheet = Sheet(UNSET, has_axes=True, numbered=spec.ticks != "none")
    define(sheet, spec.points, spec.marks)
    scale = complex(_WIDTH / window.width, _HEIGHT / window.height)
    stretch = max(scale.real / scale.imag, scale.imag / scale.real)
    if stretch < (3.5 if any(_needs_true_shape(sheet, mark) for mark in spec.marks) else 1.45):
        scale = (1 + 1j) * min(scale.real, 1.12 * scale.imag)
    sheet.frame = Frame(window, scale)
    view = sheet.frame.view
    ticks: tuple[Ticks, Ticks] = (), ()
    if spec.ticks != "none":
        xs = window.left, window.right
        across = in_pi(*xs) if spec.ticks == "pi" else numbered(*xs, view.width)
        step = across[1][0] - across[0][0] if len(across) > 1 else 0
        square = scale.real == scale.imag and spec.ticks == "numbers"
        spacing = max(0.9 * step * scale.imag, 40) if square else 46
        ticks = across, numbered(window.bottom, window.top, view.height, spacing, upright=True)
    draw_axes(sheet, shapes.crossing(sheet), ticks, spec.labels)
    add_marks(sheet, spec.marks)
    return sheet


def _padded(low: float, high: float) -> tuple[float, float]:
    """An axis that starts at zero stays at the edge."""
    margin = 0.035 * (high - low)
    return low - margin * (low != 0), high + margin


def _needs_true_shape(sheet: Sheet, mark: AnyMark) -> bool:
    if isinstance(mark, marks.Curve):
        with blaming(f'the curve "{mark.curve}"'):
            found = locus(mark.curve, sheet.scope.functions)
        return found.runs == "turn" or found.field is not None or "sqrt" in mark.curve
    return isinstance(mark, marks.Circle | marks.Arc | marks.Angle | marks.Components)
