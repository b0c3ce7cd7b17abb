"""Draws the marks that come from formulas: curves, tangents, areas, regions and Riemann sums."""

import re
from itertools import pairwise

import numpy as np
from contourpy import FillType, contour_generator
from matplotlib.path import Path

from interleave.drawing import checks
from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Array
from interleave.drawing.geometry import Rect
from interleave.drawing.marks import Area, Curve, Rectangles, Region, Tangent
from interleave.drawing.places import unit
from interleave.drawing.sampling import difference, grid, locus, traced, zeros
from interleave.drawing.shapes import across, located
from interleave.drawing.sheet import BLUE, GREY, NORMAL, PALETTE, THICK, THIN, Layer, Shape, Sheet
from interleave.drawing.strokes import beside, colour_of, length_of, past, stroke, within

_FULL_TURN = "0", "2*pi"
_ORDER = re.compile(r"(<=?|>=?|≤|≥|\\[lg]eq?)")


def curve(sheet: Sheet, mark: Curve) -> None:
    pieces = _pieces(sheet, mark)
    drawn = [z for piece in pieces if length_of(z := sheet.frame(piece)) > 12]
    if not drawn:
        raise SpecError("no part of it is in the picture: check the formula, over, x and y")
    if sheet.has_axes:
        checks.equation(mark.label, np.concatenate(pieces), sheet)
    dashed = "dashed" in mark.style
    colour = colour_of(sheet, mark.style, GREY if dashed else PALETTE[sheet.curves % len(PALETTE)])
    # The unlabelled pieces of a piecewise function share a colour.
    sheet.curves += not dashed and (bool(mark.label) or not mark.over)
    spots = []
    for z in drawn:
        stroke(sheet, z, mark.style, colour, NORMAL if dashed else THICK)
    for z in sorted(drawn, key=length_of)[:-4:-1] if mark.label else ():
        spots += beside(sheet, z, 0.9, 1.5) + past(z[-1], unit(z[-1] - z[len(z) * 9 // 10 - 1]), 1)
    sheet.label(mark.label, spots, colour)
    sheet.claims.equations.append(mark.curve)


def _pieces(sheet: Sheet, mark: Curve) -> list[Array]:
    found, window = locus(mark.curve, sheet.scope.functions), sheet.frame.window
    if found.runs == "turn":
        start, end = map(sheet.scope.number, mark.over or _FULL_TURN)
    else:
        start, end = _shown(sheet, mark.over or ("-inf", "inf"), found.runs == "y")
    if found.point:
        return traced(found.point, start, end, sheet.frame, sheet.frame.view.grown(3, 3))
    assert found.field
    narrowed = window._replace(left=min(start, end), right=max(start, end))
    return zeros(found.field, narrowed) if start != end else []


def _shown(sheet: Sheet, over: tuple[str, ...], upward: bool) -> Array:
    ends = np.array([sheet.scope.number(end, infinite=True) for end in over])
    return _clipped(ends, sheet.frame.window, upward)


def _clipped(values: Array, window: Rect, upward: bool) -> Array:
    return np.clip(values, window[upward], window[upward + 2])


def tangent(sheet: Sheet, mark: Tangent) -> None:
    f, x = sheet.scope.function(mark.tangent), sheet.scope.number(mark.at)
    step, slope = 1e-7 * sheet.frame.window.width, float(f.slope(x))
    left, right = (f(x) - f(x - step)) / step, (f(x + step) - f(x)) / step
    scale = sheet.frame.scale.imag / sheet.frame.scale.real
    if not abs(np.arctan(left * scale) - np.arctan(right * scale)) < 0.01:
        raise SpecError(f"{mark.tangent} has no tangent at x = {x:g}")
    height = float(f(x))
    (point,) = located(sheet, (f"{x!r},{height!r}",))
    z, colour = (
        across(sheet, point, unit(complex(1, slope * scale))),
        colour_of(sheet, mark.style, PALETTE[max(sheet.curves, 1) % len(PALETTE)]),
    )
    steps = np.array([0, sheet.frame.window.width])
    checks.equation(mark.label, x + steps + 1j * (height + slope * steps), sheet)
    checks.slope(mark.label, slope)
    stroke(sheet, z, mark.style, colour)
    sheet.dot(point, colour, radius=5)
    sheet.label(mark.label, beside(sheet, z, 0.9, 1.5), colour)


def area(sheet: Sheet, mark: Area) -> None:
    f, g = map(sheet.scope.function, mark.area)
    sideways = "y" in (f.variable, g.variable)
    window = sheet.frame.window
    start, end = _shown(sheet, mark.over, sideways)
    t = np.linspace(start, end, 600)
    a, b = (_clipped(each(t), window, not sideways) for each in (f, g))
    known = np.isfinite(a + b)
    if known.mean() < 0.97:
        raise SpecError("a formula has no value on part of over: narrow it")
    rungs = t[known] + 1j * (a + (b - a) * np.linspace(0, 1, 13)[:, None])[:, known]
    rungs = sheet.frame(1j * rungs.conjugate() if sideways else rungs)
    thickness = np.abs(rungs[0] - rungs[-1])
    if thickness.max() < 2 or t[0] == t[-1]:
        raise SpecError("no part of it is in the picture: check the formulas, over, x and y")
    colour = colour_of(sheet, mark.style, BLUE)
    # A thin strip needs a stronger tint, and edges, to be seen against the region that it cuts.
    is_strip = abs(t[-1] - t[0]) < 0.06 * (window.height if sideways else window.width)
    outline = np.concatenate([rungs[0], rungs[-1][::-1], rungs[0][:1]])
    sheet.fill(outline, colour, 0.4 if is_strip else 0.17)
    if is_strip:
        sheet.line(outline, colour, THIN)
    spots = within(
        rungs[1:-1, ::12], (thickness[::12] >= 0.3 * thickness.max()) & np.ones((11, 1), bool)
    )
    sheet.label(
        mark.label,
        spots + (beside(sheet, rungs[:, len(thickness) // 2]) if is_strip else []),
        colour,
    )


def region(sheet: Sheet, mark: Region) -> None:
    z = grid(sheet.frame.window)
    margins = []
    for text in mark.region:
        parts = _ORDER.split(text.replace("$", ""))
        if len(parts) < 3:
            raise SpecError(f'"{text}" is not an inequality like "y<x^2"')
        for (left, right), sign in zip(pairwise(parts[::2]), parts[1::2], strict=True):
            field = difference(left, right, sheet.scope.functions)(z)
            field = field if sign[0] in ">≥" or "g" in sign else -field
            margins.append(field / np.maximum(np.hypot(*np.gradient(field)), 1e-300))
    depth = np.clip(np.nan_to_num(np.min(margins, axis=0), nan=-1), -1e3, 1e3)
    if not (depth > 0.2).any():
        raise SpecError("no point in the picture satisfies all of it")
    pixels, colour = sheet.frame(z), colour_of(sheet, mark.style, BLUE)
    contours = contour_generator(pixels.real, pixels.imag, depth, fill_type=FillType.OuterCode)
    for corners, codes in zip(*contours.filled(0, 1e4), strict=True):
        sheet.shapes.append(
            Shape(Layer.BACK, Path(corners, codes), colour, 0, fill=(*colour, 0.17))
        )
    sheet.label(mark.label, within(pixels, depth > 0.3 * depth.max()), colour)
    sheet.claims.equations += mark.region


def rectangles(sheet: Sheet, mark: Rectangles) -> None:
    f, colour = sheet.scope.function(mark.rectangles), colour_of(sheet, mark.style, BLUE)
    start, end = map(sheet.scope.number, mark.over)
    for a, b in pairwise(np.linspace(start, end, mark.n + 1)):
        sampled = {"left": (a, a), "right": (b, b), "trapezoid": (a, b)}.get(mark.rule)
        left, right = f(np.array(sampled or [(a + b) / 2] * 2))
        z = sheet.frame(np.array([a, a + 1j * left, b + 1j * right, b, a]))
        if not sheet.frame.view.grown(2, 2).holds(z).all():
            raise SpecError(f"the strip from {a:.4g} to {b:.4g} leaves the picture: widen x and y")
        if "dashed" not in mark.style:
            sheet.fill(z, colour)
        sheet.line(z[:-1], colour, THIN + 0.3, "dashed" in mark.style)


def extent(sheet: Sheet, mark: Curve) -> Array:
    """The corners round a curve that has ends, for a diagram to make room for it."""
    found = locus(mark.curve, sheet.scope.functions)
    if not found.point or not (mark.over or found.runs == "turn"):
        return []
    start, end = map(sheet.scope.number, mark.over or _FULL_TURN)
    z = found.point(np.linspace(start, end, 400))
    return Rect.around(z).corners if np.isfinite(z).any() else []
