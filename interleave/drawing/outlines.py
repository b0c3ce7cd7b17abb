"""Draws the marks that enclose something: polygons, boxes, circles and arcs."""

from itertools import pairwise

import numpy as np
from matplotlib.path import Path

from interleave.drawing import checks
from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Array, split
from interleave.drawing.framing import framed
from interleave.drawing.geometry import Rect, arc, pairs
from interleave.drawing.marks import Arc, Box, Circle, Polygon
from interleave.drawing.places import Scope, unit
from interleave.drawing.shapes import located, span
from interleave.drawing.sheet import (
    BLUE,
    NORMAL,
    THICK,
    Label,
    Length,
    Sheet,
    Spot,
)
from interleave.drawing.strokes import (
    beside,
    colour_of,
    favouring,
    smoothed,
    stroke,
    within,
)


def _outline(sheet: Sheet, z: Array, style: tuple[str, ...]) -> None:
    if "shaded" in style:
        sheet.fill(z, colour_of(sheet, style, BLUE))
    stroke(sheet, z, style, colour_of(sheet, style), THICK if sheet.accent else NORMAL)


def _spots_inside(z: Array) -> list[Spot]:
    box = Rect.around(z)
    xs, ys = np.linspace(box.left, box.right, 33), np.linspace(box.bottom, box.top, 33)
    grid = (xs[1:-1] + 1j * ys[1:-1, None]).ravel()
    inside = Path(pairs(z)).contains_points(pairs(grid))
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
        spots = favouring(spots, outward) if turning else spots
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
        inside = [] if sheet.accent else [Spot(rect.centre, 0, -1), *_spots_inside(z)]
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
