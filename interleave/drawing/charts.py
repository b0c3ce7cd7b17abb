"""Charts of data. The nth bar, point or box stands at x = n, unless x is a scale of numbers."""

import numpy as np

from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import constant_or_none
from interleave.drawing.geometry import Frame, Rect, arc
from interleave.drawing.lettering import letter
from interleave.drawing.places import polar
from interleave.drawing.scales import Ticks, checked_range, draw_axes, number, numbered
from interleave.drawing.sheet import (
    BLACK,
    COLOURS,
    PALETTE,
    SMALL,
    THICK,
    THIN,
    WHITE,
    Layer,
    Sheet,
    Spot,
)
from interleave.drawing.specs import Chart

_WIDTH, _HEIGHT, _RADIUS = 720, 440, 210


def chart(spec: Chart) -> Sheet:
    wanted = {"histogram": len(spec.x) - 1, "box": 5}.get(spec.type, len(spec.x))
    for series in spec.series:
        if len(series.values) != wanted:
            each = {"histogram": "one between each two edges in x", "box": "minimum to maximum"}
            raise SpecError(
                f"a series has {len(series.values)} values, and needs {wanted}: "
                + each.get(spec.type, "one for each x")
            )
    if spec.type in ("pie", "histogram") and len(spec.series) > 1:
        raise SpecError(f"a {spec.type} chart has one series")
    sheet = {"pie": _pie, "box": _boxes}.get(spec.type, _on_axes)(spec)
    sheet.claims.data = [value for series in spec.series for value in series.values]
    # Even steps are a scale, which the chain need not spell out.
    steps = np.diff(np.array([constant_or_none(text) for text in spec.x], dtype=float))
    is_even = len(steps) > 1 and np.allclose(steps, steps[0], atol=0)
    sheet.claims.stated += spec.x[:1] if is_even else spec.x
    return sheet


def _sheet(window: Rect, height: float = _HEIGHT) -> Sheet:
    checked_range("the data", window[::2]), checked_range("the data", window[1::2])
    scale = complex(_WIDTH / window.width, height / window.height)
    return Sheet(Frame(window, scale), has_axes=True, numbered=True)


def _spread(values: np.ndarray, from_zero: bool) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    if from_zero or 0 <= low < 0.35 * high:
        low, high = min(low, 0), max(high, 0)
    margin = 0.09 * ((high - low) or abs(high) or 1)
    return low - margin * (low != 0), high + margin


def _on_axes(spec: Chart) -> Sheet:
    values = np.array([series.values for series in spec.series])
    read = [constant_or_none(text.replace(",", "")) for text in spec.x]
    is_scale = spec.type != "bar" and None not in read
    if spec.type in ("histogram", "scatter") and not is_scale:
        raise SpecError(f"in a {spec.type} chart, each x is a number")
    xs = np.array(read, dtype=float) if is_scale else np.arange(1.0, len(read) + 1)
    if spec.type in ("histogram", "line") and (np.diff(xs) <= 0).any():
        raise SpecError("x must increase")
    left, right = _spread(xs, False) if is_scale else (0.4, len(xs) + 0.6)
    bottom, top = _spread(values, spec.type in ("bar", "histogram"))
    sheet = _sheet(Rect(left, bottom, right, top))
    named = not is_scale or (spec.type != "scatter" and len(xs) <= 10)
    across: Ticks = [(x, "") for x in xs] if named else numbered(left, right, _WIDTH)
    if is_scale and named:
        across = list(zip(xs, spec.x, strict=True))
    depth = 20 if is_scale else _categories(sheet, spec.x)
    ticks = across, numbered(bottom, top, _HEIGHT, upright=True)
    draw_axes(sheet, 0j, ticks, ("", spec.labels[1]), "xy" if spec.type == "scatter" else "y")
    sheet.pin(spec.labels[0], Spot(_WIDTH / 2, -1j, 0, depth + 32), size=SMALL + 3, widest=_WIDTH)
    if bottom < 0 < top:
        sheet.line(sheet.frame(np.array([left, right])), BLACK, THIN)
    for count, heights in enumerate(values):
        if spec.type in ("bar", "histogram"):
            width = 0.68 / len(values)
            starts = xs[:-1] if is_scale else xs - 0.34 + count * width
            _bars(
                sheet, starts, xs[1:] if is_scale else starts + width, heights, count, values.size
            )
            continue
        z = sheet.frame(xs + 1j * heights)
        if spec.type == "line":
            sheet.line(z, PALETTE[count], THICK)
        for point in z:
            sheet.dot(point, PALETTE[count], radius=5)
    _legend(sheet, spec)
    return sheet


def _categories(sheet: Sheet, names: tuple[str, ...]) -> float:
    """Returns how far down the names reach."""
    slot = sheet.frame.scale.real - 14
    for size in SMALL, 21, 18:
        lettered = [letter(name, False, slot / size) for name in names if name]
        sizes = [(each.high - each.low) * size for each in lettered]
        if all(each.real <= slot + 4 for each in sizes):
            for count, name in enumerate(names, start=1):
                spot = Spot(complex(sheet.frame(complex(count)).real), -1j, 0, 13)
                sheet.pin(name, spot, size=size, widest=slot)
            return max((each.imag for each in sizes), default=0)
    raise SpecError("the names in x do not fit side by side: shorten them, or show fewer")


def _bars(
    sheet: Sheet, starts: np.ndarray, ends: np.ndarray, heights: np.ndarray, count: int, total: int
) -> None:
    for start, end, height in zip(starts, ends, heights, strict=True):
        z = sheet.frame(np.array([start, start + 1j * height, end + 1j * height, end]))
        sheet.fill(z, WHITE, 1)
        sheet.fill(z, PALETTE[count], 0.55)
        sheet.line(z, PALETTE[count], THIN)
        if total <= 14:
            end, foot = (z[1] + z[2]) / 2, (z[0] + z[3]) / 2
            # Under the deepest bar, the axis leaves no room.
            spots = [Spot(end, 1j)] if height >= 0 else [Spot(end, -1j), Spot(foot, 1j, 5)]
            sheet.scale_mark(number(height, bool(heights.max() >= 1e4)), spots, SMALL - 2)


def _legend(sheet: Sheet, spec: Chart) -> None:
    for count, series in enumerate(spec.series if len(spec.series) > 1 else ()):
        if not series.label:
            raise SpecError("with several series, each needs a label")
        point = complex(_WIDTH + 34, _HEIGHT - 20 - 62 * count)
        sheet.dot(point, PALETTE[count], radius=8)
        sheet.pin(series.label, Spot(point, 1, 0, 18), size=SMALL, widest=190)


def _pie(spec: Chart) -> Sheet:
    values = np.array(spec.series[0].values)
    if values.min() <= 0 or len(values) > 10:
        raise SpecError("a pie has at most 10 slices, all positive")
    sheet = Sheet(Frame(Rect(-1, -1, 1, 1), _RADIUS * (1 + 1j)))
    centre, edges = sheet.frame.view.centre, 90 - 360 * np.cumsum([0, *values]) / values.sum()
    colours = list(COLOURS.values())
    for count, (name, value) in enumerate(zip(spec.x, values, strict=True)):
        z = np.array([centre, *arc(centre, _RADIUS, edges[count], edges[count + 1]), centre])
        sheet.fill(z, colours[count % len(colours)], 0.55 if count < len(colours) else 0.3)
        sheet.line(z, BLACK, THIN)
        ways = [polar(1, edges[count : count + 2].mean() + turn) for turn in (0, -4, 4)]
        spots = [Spot(centre + _RADIUS * way, way, at, 12) for at, way in enumerate(ways)]
        percent = "%" * ("%" in spec.labels[1])
        sheet.label(f"{name}: {number(value, True)}{percent}", spots)
    sheet.pin(spec.labels[0], Spot(centre - 1j * _RADIUS, -1j, 0, 70), widest=_WIDTH)
    return sheet


def _boxes(spec: Chart) -> Sheet:
    values = np.array([series.values for series in spec.series])
    if (np.diff(values) < 0).any():
        raise SpecError("a box's values rise: minimum, first quartile, median, third, maximum")
    left, right = _spread(values, False)
    sheet = _sheet(Rect(left, 0.3, right, len(values) + 0.5), 130 * (len(values) + 0.2))
    sheet.line([0, _WIDTH], BLACK, 2)
    for value, text in numbered(left, right, _WIDTH):
        x = sheet.frame(complex(value)).real
        sheet.line([x - 6j, x + 6j], BLACK, THIN, layer=Layer.BACK)
        sheet.scale_mark(text, [Spot(x, -1j, 0, 12)])
    sheet.pin(spec.labels[0], Spot(_WIDTH / 2, -1j, 0, 52), size=SMALL + 3, widest=_WIDTH)
    for count, series in enumerate(spec.series):
        z, colour = sheet.frame(values[count] + 1j * (len(values) - count)), PALETTE[count]
        box = z[[1, 3, 3, 1, 1]] + 28j * np.array([-1, -1, 1, 1, -1])
        sheet.fill(box, colour)
        for line in box, z[:2], z[3:], *(z[::2, None] + np.outer([12, 28, 12], [-1j, 1j])):
            sheet.line(line, colour)
        for point, value in zip(z, series.values, strict=True):
            spots = [Spot(point, 1j, 0, 36), Spot(point, -1j, 2, 36)]
            sheet.scale_mark(number(value), spots, SMALL - 2, colour)
        sheet.pin(series.label, Spot(complex(-10, z[0].imag), -1), size=SMALL + 3, widest=200)
    return sheet
