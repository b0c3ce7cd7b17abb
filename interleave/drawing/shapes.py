"""Draws the marks of plain geometry: dots, text, lines, polygons, boxes, circles and arcs."""

from itertools import pairwise

import numpy as np
from matplotlib.path import Path

from interleave.drawing import checks
from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Array, split
from interleave.drawing.framing import framed
from interleave.drawing.marks import Arc, Arrow, Box, Circle, Dot, Line, Note, Polygon
from interleave.drawing.places import Scope, unit
from interleave.drawing.sheet import (
    BLACK,
    BLUE,
    GREY,
    NORMAL,
    THICK,
    THIN,
    Label,
    Length,
    Rect,
    Sheet,
    Spot,
    arc,
)
from interleave.drawing.strokes import (
    beside,
    bowed,
    colour_of,
    past,
    smoothed,
    stroke,
    within,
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


def _outline(sheet: Sheet, z: Array, style: tuple[str, ...]) -> None:
    if "shaded" in style:
        sheet.fill(z, colour_of(sheet, style, BLUE))
    stroke(sheet, z, style, colour_of(sheet, style), THICK if sheet.accent else NORMAL)


def spots_inside(z: Array) -> list[Spot]:
    box = Rect.around(z)
    xs, ys = np.linspace(box.left, box.right, 33), np.linspace(box.bottom, box.top, 33)
    grid = (xs[1:-1] + 1j * ys[1:-1, None]).ravel()
    inside = Path(np.column_stack([z.real, z.imag])).contains_points(
        np.column_stack([grid.real, grid.imag])
    )
    return within(grid, inside) if inside.any() else [Spot(box.centre)]


def polygon(sheet: Sheet, mark: Polygon) -> None:
    places = (*mark.polygon, mark.polygon[0])
    z = located(sheet, places)
    if len(mark.sides) not in (0, len(mark.polygon)):
        raise SpecError(f'give {len(mark.polygon)} sides, with "" for those without a label')
    _outline(sheet, smoothed(z) if "smooth" in mark.style else z, mark.style)
    turning = np.sign((z[:-1].conjugate() * z[1:]).imag.sum())
    for text, (start, end), ends in zip(mark.sides, pairwise(z), pairwise(places), strict=False):
        outward = -1j * turning * unit(end - start)
        spots = beside(sheet, [start, end])
        inward = [(spot.direction / outward).real < 0 for spot in spots] if turning else []
        spots = [
            spot._replace(cost=spot.cost + 2 * is_inward)
            for spot, is_inward in zip(spots, inward or [False] * len(spots), strict=True)
        ]
        sheet.label(text, spots, colour_of(sheet, mark.style))
        sheet.claims.lengths.append(Length(text, span(sheet, *ends)))


def box(sheet: Sheet, mark: Box) -> None:
    rect = Rect.around(located(sheet, mark.box))
    if (
        sheet.figure is not None
        and sheet.frame.view.grown(1, 1).holds(np.array(rect.corners)).all()
    ):
        rect = framed(rect, sheet.figure, sheet.frame.view)
    z = np.array([*rect.corners, rect.corners[0]])
    _outline(sheet, z, mark.style)
    if mark.label:
        # A highlight frames something, so its label goes outside.
        inside = [] if sheet.accent else [Spot(rect.centre, 0, -1), *spots_inside(z)]
        middles = (z[:-1] + z[1:]) / 2
        sides = [
            Spot(at, way, -1 - way.imag / 2, 12)
            for at, way in zip(middles, (-1j, 1, 1j, -1), strict=True)
        ]
        sides += beside(sheet, z, 0.6, 2)
        spots = inside + [spot._replace(cost=spot.cost + 3) for spot in sides]
        widest = max(rect.width - 24, 130) if inside else 300
        sheet.labels.append(Label(mark.label, spots, colour_of(sheet, mark.style), widest=widest))


def rim(scope: Scope, mark: Circle | Arc) -> Array:
    """In the spec's coordinates. Two radii make an ellipse."""
    radii = [scope.number(text) for text in split(mark.r, ",")]
    if len(radii) > 2 or min(radii) <= 0:
        raise SpecError('r is a positive radius, or "across,up" for an ellipse')
    centre, turn = (mark.arc, mark.degrees) if isinstance(mark, Arc) else (mark.circle, (0, 360))
    if abs(turn[1] - turn[0]) > 360:
        raise SpecError("an arc spans at most 360 degrees")
    z = arc(0, 1, *turn)
    return scope.place(centre) + z.real * radii[0] + 1j * z.imag * radii[-1]


def circle(sheet: Sheet, mark: Circle | Arc) -> None:
    points = rim(sheet.scope, mark)
    z, colour = sheet.frame(points), colour_of(sheet, mark.style)
    if sheet.figure is not None and isinstance(mark, Circle) and "," not in mark.r:
        # A percentage of the height differs from one of the width.
        z = arc(sheet.at(mark.circle), Rect.around(z).width / 2, 0, 360)
    if sheet.has_axes:
        if not sheet.frame.view.grown(20, 20).holds(z).all():
            raise SpecError("it runs out of the picture: widen x and y")
        checks.equation(mark.label, points, sheet)
    if isinstance(mark, Arc):
        if "shaded" in mark.style:
            sheet.fill([sheet.at(mark.arc), *z], colour_of(sheet, mark.style, BLUE))
        stroke(sheet, z, mark.style, colour)
        spots = beside(sheet, z, pull=4)
    else:
        _outline(sheet, z, mark.style)
        spots = beside(sheet, z, 0.125, 1.5)
        if Rect.around(z).width < 220 and not sheet.accent:
            spots.insert(0, Spot(sheet.at(mark.circle), 0, -2))
    sheet.label(mark.label, spots, colour)
