"""A pair of axes with their grid, ticks and names, for plots and charts."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from interleave.drawing.errors import SpecError
from interleave.drawing.geometry import resampled
from interleave.drawing.sheet import BLACK, THIN, Layer, Sheet, Spot
from interleave.drawing.strokes import head, past

Ticks = Sequence[tuple[float, str]]
_GRID = 0.89, 0.90, 0.92


def checked_range(name: str, ends: Sequence[float]) -> tuple[float, float]:
    low, high = ends
    if not high - low > max(1e-6 * max(abs(low), abs(high)), 1e-40):
        raise SpecError(f"{name} runs from a lower number to a clearly higher one")
    return low, high


def number(value: float, grouped: bool = False) -> str:
    if value and not 1e-4 <= abs(value) < 1e7:
        digits, exponent = f"{value:.5e}".split("e")
        return rf"${float(digits):g}{{\times}}10^{{{int(exponent)}}}$"
    return f"{value + 0.0:{',' * grouped}.8g}"


def numbered(
    low: float, high: float, pixels: float, spacing: float = 44, upright: bool = False
) -> Ticks:
    """The finest round step that leaves room for the numbers, and whole if there are a few."""
    power = 10.0 ** math.floor(math.log10((high - low) / 30))
    for step in (power * each for each in (1, 2, 5, 10, 20, 50, 100)):
        values = step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        ticks = [(value, number(value, max(-low, high) >= 1e4)) for value in values]
        widest = 0 if upright else max((min(len(text), 8) for _, text in ticks), default=0)
        fits = step * pixels / (high - low) >= max(spacing, 13 * widest + 18)
        if fits and (step > 0.99 or (high - low < 4.2 and len(ticks) <= 9)):
            break
    return ticks


def in_pi(low: float, high: float) -> Ticks:
    steps = [Fraction(quarters, 4) for quarters in (1, 2, 4, 8, 16)]
    step = next((each for each in steps if (high - low) / (each * math.pi) < 10), None)
    if step is None:
        raise SpecError('x is too wide for ticks in π: use "numbers"')
    ticks = []
    for count in range(math.ceil(low / math.pi / step), math.floor(high / math.pi / step) + 1):
        top, bottom = abs(count * step).as_integer_ratio()
        text = rf"{top if top > 1 else ''}\pi" if top else "0"
        text = rf"\dfrac{{{text}}}{{{bottom}}}" if bottom > 1 else text
        ticks.append((float(count * step * math.pi), f"${'-' * (count < 0)}{text}$"))
    return ticks


def draw_axes(
    sheet: Sheet,
    origin: complex,
    ticks: tuple[Ticks, Ticks],
    names: Sequence[str],
    grid: str = "xy",
) -> None:
    """`origin` is where they meet, in pixels."""
    view = sheet.frame.view
    ends = (
        (complex(view.left, origin.imag), complex(view.right, origin.imag)),
        (complex(origin.real, view.bottom), complex(origin.real, view.top)),
    )
    # Where an axis runs on past the other, it takes the place of that one's number.
    crossed = {"x": origin.imag > view.bottom + 1, "y": origin.real > view.left + 1}
    is_zero = abs(sheet.frame(0j) - origin) < 1 and all(text for _, text in ticks[0])
    for axis, way, (start, end), marked in zip("xy", (1, 1j), ends, ticks, strict=True):
        out = -1j if axis == "x" else -1
        for value, text in marked:
            pixel = sheet.frame(complex(value, value))
            point = (
                complex(pixel.real, origin.imag)
                if axis == "x"
                else complex(origin.real, pixel.imag)
            )
            if axis in grid:
                rule = np.array(ends[axis == "x"]) - origin + point
                sheet.line(rule, _GRID, 1.2, layer=Layer.BACK)
                sheet.shapes.insert(0, sheet.shapes.pop())
            if abs(point - origin) < 1 and (crossed[axis] or is_zero):
                spots = [Spot(origin, -0.7 - 0.7j)] if axis == "x" and is_zero else []
            else:
                sheet.line([point - 5 * out, point + 6 * out], BLACK, THIN, layer=Layer.BACK)
                slides = (0, 8, -8, 15, -15) if axis == "x" else (0, 7, -7)
                spots = [Spot(point + each * way, out, abs(each) / 4, 12) for each in slides]
            if text and spots:
                sheet.scale_mark(text, spots)
        sheet.line([start, end + 14 * way], BLACK, 2, layer=Layer.BACK)
        sheet.rulers.append(resampled(np.array([start, end]), 6))
        head(sheet, end + 24 * way, way, BLACK, 15)
    sheet.label(names[1], past(ends[1][1] + 24j, 1j))
    if len(names[0]) > 12 and not crossed["x"]:
        sheet.pin(names[0], Spot(complex(view.centre.real, view.bottom), -1j, 0, 52), widest=700)
    else:
        sheet.label(names[0], past(ends[0][1] + 24, 1))
