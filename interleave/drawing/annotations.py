"""Draws the marks that explain other marks: angles, measures, axes, components and ticks."""

import cmath
import math

import numpy as np

from interleave.drawing import checks
from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Array
from interleave.drawing.geometry import arc, resampled
from interleave.drawing.marks import Angle, Axes, Components, Measure, Tick
from interleave.drawing.places import polar, unit
from interleave.drawing.placing import size_of
from interleave.drawing.shapes import crossing, located, span
from interleave.drawing.sheet import BLUE, COLOURS, GREY, THICK, THIN, Layer, Length, Sheet, Spot
from interleave.drawing.strokes import beside, colour_of, favouring, head, past, stroke


def angle(sheet: Sheet, mark: Angle) -> None:
    first, vertex, second = located(sheet, mark.angle)
    a, b = unit(first - vertex), unit(second - vertex)
    start, sweep = math.degrees(cmath.phase(a)), math.degrees(cmath.phase(b / a))
    stated = checks.degrees(mark.label)
    if "sweep" in mark.style or (stated is not None and not 0 <= stated <= 180):
        sweep = sweep % 360 - 360 * (stated is not None and stated < 0)
    if abs(sweep) < 1:
        raise SpecError("its two sides point the same way. The vertex goes in the middle")
    checks.angle(90 if "right" in mark.style else stated, abs(sweep), sheet.to_scale)
    sheet.claims.angles[checks.name_of(mark.label)] = abs(sweep)
    colour, longest = colour_of(sheet, mark.style), max(abs(first - vertex), abs(second - vertex))
    radius = max(float(np.clip(1900 / abs(sweep), 36, 105)), _fitting(mark.label, start, sweep))
    radius = min(radius, max(0.5 * longest, 26))
    if vertex == sheet.body:
        radius = max(radius, 74)
    is_plain = not mark.label and "sweep" not in mark.style
    if "right" in mark.style or (is_plain and abs(abs(sweep) - 90) < 0.3):
        radius = 26
        sheet.line(vertex + 19 * np.array([a, a + b, b]), colour, THIN + 0.4)
    else:
        z = arc(vertex, radius, start, start + sweep)
        # Neighbouring arcs of one radius would read as a single angle.
        while any(np.abs(z[::8, None] - other).min() < 7 for other in sheet.arcs):
            radius += 9
            z = arc(vertex, radius, start, start + sweep)
        sheet.arcs.append(z)
        if "shaded" in mark.style:
            sheet.fill([vertex, *z], colour_of(sheet, mark.style, BLUE))
        stroke(sheet, z, ["arrow"] * ("sweep" in mark.style), colour, THIN + 0.4)
    _draw_missing_sides(sheet, vertex, (a, b), radius)
    spots = [
        Spot(vertex + radius * way, way, gap / 45 + 5 * abs(share - 0.5), gap)
        for share in (0.5, 0.4, 0.6, 0.3, 0.7)
        for way in [polar(1, start + share * sweep)]
        for gap in (6, 12, 20, 30, 42, 56, 72, 90, 110)
        if gap < 25 or radius + gap < 0.8 * longest
    ]
    sheet.label(mark.label, spots, colour)
    if mark.label:
        sheet.wanted.append(arc(vertex, radius + np.array([[0], [20], [40]]), start, start + sweep))


def _fitting(label: str, start: float, sweep: float) -> float:
    """The radius at which the label fits between the sides, just outside the arc."""
    if not label or abs(sweep) > 80:
        return 0
    corners = np.array(size_of(label).grown(4, 4).corners)
    reaches = [(corners / polar(1, side)).imag.max() for side in (start, start + sweep)]
    depth = (corners / polar(1, start + sweep / 2)).real.max()
    return float(min(sum(reaches) / 2 / math.sin(math.radians(abs(sweep) / 2)) - depth - 6, 170))


def _draw_missing_sides(
    sheet: Sheet, vertex: complex, ways: tuple[complex, complex], radius: float
) -> None:
    """An angle from the horizontal needs the horizontal, which a spec easily leaves out."""
    drawn = np.concatenate([*sheet.traces[:-1], *sheet.rulers, [np.inf]])
    for way in ways if sheet.figure is None else ():
        if (np.abs(vertex + way * radius * np.array([[0.6], [1]]) - drawn).min(1) > 5).any():
            sheet.line([vertex, vertex + way * (radius + 60)], GREY, THIN, dashed=True)


def measure(sheet: Sheet, mark: Measure) -> None:
    start, end = located(sheet, mark.measure)
    normal, colour = 1j * unit(end - start), colour_of(sheet, ())
    probe = np.linspace(start, end, 31)
    drawn = np.concatenate([*sheet.traces, *sheet.rulers, *sheet.wanted, np.inf], axis=None)
    wanted = size_of(mark.label or "x")
    depth = abs(normal.real) * wanted.width + abs(normal.imag) * wanted.height

    def room(offset: float) -> Array:
        """Points that the line and its label would cover."""
        way = normal * math.copysign(1, offset)
        label = np.array(wanted.corners + [0] * 4) * np.array([[1], [0.5]]) + way * (depth / 2 + 7)
        return np.append(probe[1:-1], probe[15] + label) + normal * offset

    def crowding(offset: float) -> float:
        way, band = normal * math.copysign(1, offset), room(offset)[:, None]
        hidden = sum(box.grown(6, 6).holds(band).sum() for box in sheet.taken)
        lost = (~sheet.limit.grown(-12, -12).holds(band)).sum() if sheet.limit else 0
        crossed = (np.abs(band - drawn).min(1) < 12).sum()
        side = sheet.outward((start + end) / 2, way) + 0.1 * (way.imag - way.real / 2)
        return float(crossed / 1.5 + hidden + lost + abs(offset) / 45 + 1.5 * side)

    offset = min((sign * step for step in range(26, 200, 18) for sign in (1, -1)), key=crowding)
    way, z = normal * math.copysign(1, offset), np.array([start, end]) + normal * offset
    for foot, top in zip((start, end), z, strict=True):
        sheet.line([foot + 7 * way, top + 8 * way], GREY, 1.2)
    sheet.wanted.append(room(offset))
    stroke(sheet, z, ["both"] if abs(end - start) > 24 else [], colour, THIN)
    sheet.label(mark.label, favouring(beside(sheet, z), way), colour)
    sheet.claims.lengths.append(Length(mark.label, span(sheet, *mark.measure)))


def axes(sheet: Sheet, mark: Axes) -> None:
    (origin,), colour = located(sheet, (mark.axes,)), GREY
    room = sheet.limit.grown(-34, -34) if sheet.limit else sheet.frame.view.grown(50, 50)
    for turn, text in zip((0, 90), mark.labels, strict=True):
        way = polar(1, mark.tilt + turn)
        steps = np.arange(0, 900.0, 2)
        forth, back = (
            steps[room.holds(origin + each * steps)].max(initial=0) for each in (way, -way)
        )
        while any(box.grown(14, 14).holds(origin + way * forth) for box in sheet.taken):
            forth -= 4
        z = origin + way * np.array([-max(back - 25, 0), max(forth, 30) - 8])
        sheet.line(z, colour, THIN + 0.3, layer=Layer.BACK)
        sheet.rulers.append(resampled(z, 6))
        head(sheet, z[1] + 8 * way, way, colour, 15)
        sheet.label(text, past(z[1] + 8 * way, way) + beside(sheet, z, 0.98, 12), colour)


def components(sheet: Sheet, mark: Components) -> None:
    tail, tip = located(sheet, mark.components)
    colour = sheet.accent or COLOURS["green"]
    whole, size = abs(tip - tail), span(sheet, *mark.components)
    for turn, text in zip((0, 90), mark.labels, strict=True):
        way = polar(1, mark.tilt + turn)
        part = way * ((tip - tail) / way).real
        if abs(part) < 12:
            raise SpecError("the vector lies along one of these axes, so it has no two components")
        sheet.claims.parts.append((text, abs(part) / whole))
        sheet.line([tail + part, tip], GREY, 1.2, dashed=True)
        stroke(sheet, [tail, tail + part], ["arrow", "dashed"], colour, THICK)
        spots = favouring(beside(sheet, [tail, tail + part], 0.75, 4), tail + part - tip, 1)
        sheet.label(text, spots + past(tail + part, unit(part), 0.9), colour)
        sheet.claims.lengths.append(Length(text, size * abs(part) / whole, is_arrow=True))


def tick(sheet: Sheet, mark: Tick) -> None:
    (point,) = located(sheet, (mark.tick,))
    offset = point - crossing(sheet)
    upright = sheet.has_axes and abs(offset.real) < abs(offset.imag)
    way, colour = -1 if upright else -1j, colour_of(sheet, ())
    if sheet.has_axes:
        place = sheet.scope.place(mark.tick)
        checks.position(mark.label, place.imag if upright else place.real)
    sheet.line([point - 8 * way, point + 8 * way], colour)
    sheet.label(mark.label, past(point + 5 * way, way) + past(point - 5 * way, -way, 1.5), colour)
