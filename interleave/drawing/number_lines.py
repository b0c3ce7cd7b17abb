"""Number lines, with the sets on them and sign charts above them. The line is y = 0."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from interleave.drawing.errors import SpecError
from interleave.drawing.figures import add_marks, blaming
from interleave.drawing.formulas import constant, function, latex, split, tree
from interleave.drawing.geometry import Frame, Rect
from interleave.drawing.scales import checked_range, numbered
from interleave.drawing.sheet import BLACK, GREY, PALETTE, SMALL, THIN, Colour, Label, Sheet, Spot
from interleave.drawing.specs import NumberLine, Signs
from interleave.drawing.strokes import stroke

_WIDTH, _ROW, _CLOSEST = 780, 62, 80
_SIGNS = {"+": "$+$", "-": "$-$", "−": "$-$", "?": ""}


class _Interval(NamedTuple):
    ends: tuple[str, str]
    closed: tuple[bool, bool]


def _intervals(text: str) -> list[_Interval]:
    found = []
    for piece in re.split(
        r"(?<=[)\]}]) ?(?:U|∪|\\cup|or) ?", re.sub(r"\$|\\left|\\right", "", text)
    ):
        ends = split(piece[1:-1], ",")
        if piece[:1] + piece[-1:] == "{}":
            found += [_Interval((end, end), (True, True)) for end in ends]
        elif len(ends) == 2 and piece[0] in "([" and piece[-1] in ")]":
            if not constant(ends[0], infinite=True) < constant(ends[1], infinite=True):
                raise SpecError(f"in {piece}, the lower end goes first")
            found.append(_Interval((ends[0], ends[1]), (piece[0] == "[", piece[-1] == "]")))
        else:
            raise SpecError(f'write "{text}" like "(-inf,-3)U[1,4]" or "{{2,5}}"')
    return found


def number_line(spec: NumberLine) -> Sheet:
    with blaming("sets"):
        sets = [_intervals(each.set) for each in spec.sets]
    ends = [end for intervals in sets for interval in intervals for end in interval.ends]
    with blaming("values"):
        written = {constant(text, infinite=True): text for text in (*ends, *spec.values)}
    values = {value: written[value] for value in sorted(written) if abs(value) <= 1e40}
    stacked = len(sets) if len(sets) > 1 else 0
    rows = stacked + len(spec.signs)
    sheet = Sheet(_frame(spec, list(values), rows), has_axes=True, numbered=True)
    sheet.claims.ends = [value for end in ends if (value := constant(end, infinite=True)) in values]
    _axis(sheet, spec, values)
    for count, (intervals, each) in enumerate(zip(sets, spec.sets, strict=True)):
        row = stacked - count if stacked else 0
        _shade(sheet, intervals, row, PALETTE[count])
        sheet.pin(each.label, Spot(complex(-20, _height(sheet, row)), -1), PALETTE[count])
    for count, signs in enumerate(spec.signs):
        with blaming(f"signs[{count}]"):
            _signs(sheet, signs, list(values), rows - count)
    for value in values if rows else ():
        guide = sheet.frame(value + 1j * np.array([0, rows + 0.45 * bool(spec.signs)]))
        sheet.line(guide, GREY, THIN, dashed=True)
    add_marks(sheet, spec.marks)
    return sheet


def _height(sheet: Sheet, row: float) -> float:
    return float(sheet.frame(complex(0, row)).imag)


def _frame(spec: NumberLine, values: list[float], rows: int) -> Frame:
    if spec.range:
        low, high = checked_range("range", spec.range)
        if values and not low <= values[0] <= values[-1] <= high:
            raise SpecError(f"range must hold every value, from {values[0]:g} to {values[-1]:g}")
        margin = 0.07 * (high - low)
    elif values:
        low, high = values[0], values[-1]
        margin = (high - low) / (len(values) - 1) if high > low else max(abs(low), 1)
    else:
        raise SpecError("give a range or some values")
    window = Rect(low - margin, -1.2, high + margin, rows + 1.5)
    scale = complex(_WIDTH / window.width, _ROW)
    is_crowded = min(np.diff(values), default=np.inf) * scale.real < _CLOSEST
    if spec.range or not (is_crowded or spec.signs):
        return Frame(window, scale)
    knots = [window.left, *values, window.right]
    return Frame(window, scale, lambda x: np.interp(x, knots, np.linspace(0, _WIDTH, len(knots))))


def _axis(sheet: Sheet, spec: NumberLine, values: dict[float, str]) -> None:
    y = 1j * _height(sheet, 0)
    stroke(sheet, [y, _WIDTH + y], ["both"], BLACK)
    sheet.reserved = [y + 1j * _ROW]
    regular = dict(numbered(spec.range[0], spec.range[1], _WIDTH)) if spec.range else {}
    for value, text in (regular | values).items():
        point = complex(sheet.frame(complex(value)))
        sheet.line([point - 9j, point + 9j], BLACK, THIN + 0.4)
        if value in values:
            shown = latex(tree(text)).replace(r"\frac", r"\dfrac")
            spots = [Spot(point, -1j, 0, 18), Spot(point, -1j, 3, 50), Spot(point, 1j, 4, 18)]
            sheet.labels.append(Label(f"${shown}$", spots, size=SMALL + 3))
        elif all(abs(value - other) * sheet.frame.scale.real > 2 for other in values):
            spots = [Spot(point + slide, -1j, abs(slide), 18) for slide in (0, 14, -14)]
            sheet.scale_mark(text, spots, SMALL + 3)


def _shade(sheet: Sheet, intervals: list[_Interval], row: int, colour: Colour) -> None:
    y = 1j * _height(sheet, row)
    for interval in intervals:
        ends = np.array([constant(end, infinite=True) for end in interval.ends])
        endless = np.abs(ends) > 1e40
        z = y + np.where(endless, (-2, _WIDTH + 2), sheet.frame(np.where(endless, 0, ends)).real)
        if ends[0] < ends[1]:
            heads = "both" if endless.all() else "arrow" if endless.any() else ""
            stroke(sheet, z[::-1] if endless[0] else z, ["bold", heads], colour)
        for point, closed in zip(z[~endless], np.array(interval.closed)[~endless], strict=True):
            sheet.dot(point, colour, hollow=not closed, radius=8)


def _signs(sheet: Sheet, signs: Signs, cuts: list[float], row: int) -> None:
    written = re.sub(r"[ ,]", "", signs.of)
    if set(written) <= set(_SIGNS):
        if len(written) != len(cuts) + 1:
            raise SpecError(f"{len(cuts)} values make {len(cuts) + 1} intervals: give a sign each")
    else:
        written = _computed(signs.of, cuts, sheet.frame.window)
    y, edges = _height(sheet, row), [0, *sheet.frame(np.array(cuts)).real, _WIDTH]
    for sign, (left, right) in zip(written, pairwise(edges), strict=True):
        colour = PALETTE[sign != "+"]
        sheet.pin(_SIGNS[sign], Spot(complex((left + right) / 2, y)), colour, size=38)
    sheet.pin(signs.label, Spot(complex(-20, y), -1))
    if row > 1:
        sheet.line(np.array([0, _WIDTH]) + 1j * (y - _ROW / 2), (0.85, 0.85, 0.87), 1.2)


def _computed(formula: str, cuts: list[float], window: Rect) -> str:
    f, found = function(formula, {}), ""
    for low, high in pairwise([window.left, *cuts, window.right]):
        # The outer hundredths are left out, since a cut may be a rounded root.
        heights = f(np.linspace(low, high, 101)[2:-2])
        signs = set(np.sign(heights[np.isfinite(heights)])) - {0}
        if len(signs) > 1:
            raise SpecError(
                f"{formula} changes sign between {low:.4g} and {high:.4g}: add that point to values"
            )
        found += "?" if not signs else "+" if 1 in signs else "-"
    return found
