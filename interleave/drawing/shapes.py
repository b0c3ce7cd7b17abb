"""Draws the marks of plain geometry: dots, text, lines and arrows."""

from itertools import pairwise

import numpy as np

from interleave.drawing import checks
from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Array
from interleave.drawing.marks import Arrow, Dot, Line, Note
from interleave.drawing.places import unit
from interleave.drawing.sheet import (
    BLACK,
    BLUE,
    GREY,
    NORMAL,
    THICK,
    THIN,
    Length,
    Sheet,
    Spot,
)
from interleave.drawing.strokes import (
    beside,
    bowed,
    colour_of,
    past,
    smoothed,
    stroke,
)


def located(sheet: Sheet, places: tuple[str, ...]) -> Array:
    z = np.array([sheet.scope.place(place) for place in places])
    pixels = sheet.frame(z)
    outside = ~sheet.frame.view.grown(45, 45).holds(pixels)
    if sheet.has_axes and outside.any():
        lost, window = z[outside][0], sheet.frame.window
        raise SpecError(
            f"({lost.real:.4g}, {lost.imag:.4g}) is outside the picture, which shows x from "
            f"{window.left:.3g} to {window.right:.3g} and y from {window.bottom:.3g} to "
            f"{window.top:.3g}"
        )
    return pixels


def dot(sheet: Sheet, mark: Dot) -> None:
    (centre,), colour = located(sheet, (mark.dot,)), colour_of(sheet, mark.style)
    if sheet.has_axes:
        checks.coordinates(mark.label, sheet.scope.place(mark.dot))
    if "guides" in mark.style:
        origin = crossing(sheet)
        for foot in complex(centre.real, origin.imag), complex(origin.real, centre.imag):
            sheet.line([foot, centre], GREY, THIN, dashed=True)
    field = "into" in mark.style or "out" in mark.style
    radius = 13 if field else 10 if "bold" in mark.style else 5
    sheet.dot(centre, colour, field or "open" in mark.style, radius)
    if "out" in mark.style:
        sheet.dot(centre, colour, radius=2.5)
    for slant in (9 + 9j, 9 - 9j) if "into" in mark.style else ():
        sheet.line([centre - slant, centre + slant], colour, layer=sheet.shapes[-1].layer)
    sheet.label(mark.label, sheet.ring(centre, radius + 8), colour)


def crossing(sheet: Sheet) -> complex:
    """Where the axes meet: the origin, or the nearest point to it that is shown."""
    left, bottom, right, top = sheet.frame.window
    return complex(sheet.frame(complex(np.clip(0, left, right), np.clip(0, bottom, top))))


def note(sheet: Sheet, mark: Note) -> None:
    (point,) = located(sheet, (mark.at,))
    sheet.label(mark.text, [Spot(point), *sheet.ring(point, 9, 3)], colour_of(sheet, ()))


def line(sheet: Sheet, mark: Line | Arrow) -> None:
    is_arrow = isinstance(mark, Arrow)
    places = mark.arrow if isinstance(mark, Arrow) else mark.line
    style = (*mark.style, "arrow") if is_arrow else mark.style
    z, colour = located(sheet, places), colour_of(sheet, style, BLUE if is_arrow else BLACK)
    straight = len(z) == 2 and not {"curved", "extended"} & set(style)
    if straight:
        sheet.claims.lengths.append(Length(mark.label, span(sheet, *places), is_arrow))
    if sheet.has_axes and len(z) == 2:
        checks.equation(mark.label, np.array(list(map(sheet.scope.place, places))), sheet)
    if "equal" in style:
        for start, end in pairwise(z):
            _tick_as_equal(sheet, start, end)
    if "extended" in style:
        z = across(sheet, z[0], unit(z[-1] - z[0]))
    elif "curved" in style:
        z = np.concatenate([bowed(*pair) for pair in pairwise(z)])
    elif "smooth" in style:
        z = smoothed(z)
    is_axis = mark.label.strip("$") in ("x", "y", "z") and colour in (BLACK, GREY)
    is_vector = is_arrow and not is_axis and "dashed" not in style
    stroke(sheet, z, style, colour, THICK if is_vector else NORMAL)
    gap = 24 if {"wavy", "spring", "ground"} & set(style) else 11
    if "extended" in style:
        spots = beside(sheet, z, 0.92, 2)
    else:
        spots = beside(sheet, z, 0.55 if is_arrow else 0.5, gap=gap)
        if is_arrow:
            spots += past(z[-1], unit(z[-1] - z[-2]), -3 if is_axis else 1.6)
    sheet.label(mark.label, spots, colour)


def span(sheet: Sheet, start: str, end: str) -> float:
    """The length that a label must agree with, in the spec's coordinates."""
    return abs(sheet.scope.place(end) - sheet.scope.place(start))


def across(sheet: Sheet, point: complex, way: complex) -> Array:
    """The part of an endless line that the picture shows."""
    view = sheet.frame.view.grown(*(0.5, 0.5) if sheet.has_axes else (30, 30))
    z = point + way * np.arange(-1500, 1500)
    return z[view.holds(z)][[0, -1]] if view.holds(z).any() else np.array([point, point])


def _tick_as_equal(sheet: Sheet, start: complex, end: complex) -> None:
    middle, way = (start + end) / 2, unit(end - start)
    if not any(abs(known / abs(end - start) - 1) < 0.02 for known in sheet.equal_lengths):
        sheet.equal_lengths.append(abs(end - start))
    count = 1 + int(np.argmin(np.abs(np.array(sheet.equal_lengths) - abs(end - start))))
    for shift in 7 * (np.arange(count) - (count - 1) / 2):
        sheet.line(middle + way * (shift + np.array([-9j, 9j])))
