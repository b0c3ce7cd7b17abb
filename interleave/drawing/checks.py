"""Whether each label is true of what is drawn beside it."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Array, constant_or_none, split, tree
from interleave.drawing.sampling import difference
from interleave.drawing.sheet import Sheet
from schemas.maths import flatten

_ANGLE_TOLERANCE = 1.5
_LENGTH_TOLERANCE = 0.05
_METRES = {"nm": 1e-9, "mm": 1e-3, "cm": 0.01, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048}
_METRES |= {"inches": 0.0254, "feet": 0.3048, "yd": 0.9144, "mi": 1609.3, "miles": 1609.3}
_VECTORS = {"N": ("N", 1), "kN": ("N", 1e3), "lb": ("N", 4.448), "m/s": ("m/s", 1)}
_VECTORS |= {"km/h": ("m/s", 1 / 3.6), "mph": ("m/s", 0.447)}
_UNITS = _VECTORS | {name: ("m", size) for name, size in _METRES.items()}
_QUANTITY = re.compile(rf"(.*?[\d}})π]) ?({'|'.join(_UNITS)})?\.?")
_TRIGONOMETRY = re.compile(r"[^+\-/]*(sin|cos) ?\(? ?([^ ()]+)\)?")


def _plain(label: str) -> str:
    bare = re.sub(r"\\(?:text|mathrm)\{([^{}]*)\}", r" \1", label.replace("$", ""))
    return " ".join(flatten(bare).replace("~", " ").split())


def _last_side(label: str) -> str:
    return re.split("[=≈]", _plain(label))[-1].strip()


def name_of(label: str) -> str:
    return re.sub(r"[{} ]", "", re.split("[=≈]", _plain(label))[0])


def _agrees(written: str, drawn: float) -> bool:
    """True if it is no number at all. A decimal may be rounded."""
    value = constant_or_none(written)
    rounding = 0.51 * 10.0 ** -len(found[1]) if (found := re.search(r"\.(\d+)$", written)) else 0
    return value is None or math.isclose(value, drawn, rel_tol=0.006, abs_tol=rounding or 1e-9)


def degrees(label: str) -> float | None:
    """The size that an angle's label states. A bare number may be a name, as in angle 1."""
    written = _last_side(label)
    if not re.search("[°π]|rad$", written):
        return None
    value = constant_or_none(written.removesuffix("rad").replace(" °", "°"))
    return None if value is None else math.degrees(value)


def angle(stated: float | None, drawn: float, to_scale: bool) -> None:
    if stated is None or not (to_scale or stated == 90):
        return
    if abs((abs(stated) - drawn + 180) % 360 - 180) > _ANGLE_TOLERANCE:
        raise SpecError(
            f"it is marked {abs(stated):.4g}° but drawn at {drawn:.1f}°. Put the vertex in the "
            'middle, and place points by "length@degrees"'
        )


def coordinates(label: str, point: complex) -> None:
    pair = re.search(r"\((.+)\)$", _plain(label))
    written = split(pair[1], ",") if pair else []
    if len(written) == 2 and not all(map(_agrees, written, (point.real, point.imag))):
        raise SpecError(
            f'it is labelled "{label}" but stands at ({point.real:.4g}, {point.imag:.4g})'
        )


def position(label: str, value: float) -> None:
    if not _agrees(_last_side(label), value):
        raise SpecError(f'it is labelled "{label}" but stands at {value:.4g}')


def slope(label: str, drawn: float) -> None:
    written = _last_side(label).removeprefix("slope").strip()
    if re.match(r"m ?=|slope|\w'", _plain(label)) and not _agrees(written, drawn):
        raise SpecError(f'it is labelled "{label}" but its slope is {drawn:.4g}')


def equation(label: str, points: Array, sheet: Sheet) -> None:
    """A label such as `y = x^2` must hold at the points that it labels."""
    sides = re.sub(r"^\w'*\(x\) ?=", "y=", _plain(label)).split("=")
    try:
        letters = frozenset[str]().union(*(tree(side).symbols() for side in sides))
        if len(sides) != 2 or not letters or not letters <= {"x", "y"}:
            return
        field, window = difference(sides[0], sides[1], sheet.scope.functions), sheet.frame.window
        points = points[:: len(points) // 40 + 1]
        steps = np.array([[1], [-1], [1j], [-1j]]) * 0.01
        near = field(points + steps.real * window.width + 1j * steps.imag * window.height)
    except SpecError:
        return
    here = field(points)
    if (np.abs(here) > np.abs(near - here).max(0)).mean() > 0.2:
        raise SpecError(f'it is labelled "{label}", which is not what is drawn')


def components(parts: list[tuple[str, float]], angles: Mapping[str, float]) -> None:
    """Catches a swapped sine and cosine. Each part has a label and its share of the vector."""
    for label, share in parts:
        if match := _TRIGONOMETRY.fullmatch(_last_side(label)):
            size = degrees(match[2]) or angles.get(name_of(match[2]))
            ratio = math.sin if match[1] == "sin" else math.cos
            if size and abs(abs(ratio(math.radians(size))) - share) > 0.03:
                raise SpecError(
                    f'the component "{label}" is drawn {share:.2f} of its vector, but {match[1]} '
                    f"{size:.3g}° is {ratio(math.radians(size)):.2f}. The first label goes along "
                    "the tilt, the second across it: check their order and the tilt"
                )


def lengths(sheet: Sheet) -> None:
    """Lengths of one kind share a scale, and so do forces, and speeds."""
    groups = defaultdict(list)
    for label, drawn, is_arrow in sheet.claims.lengths if sheet.to_scale else ():
        match = _QUANTITY.fullmatch(_last_side(label))
        value = abs(constant_or_none(match[1]) or 0) if match else 0
        kind, size = _UNITS.get(match[2], ("", 1)) if match else ("", 1)
        # `n = 2` and `y = 3` name a line, and do not measure it.
        names = not kind and "=" in label
        if value and not names and (is_arrow or kind in ("m", "")):
            groups[kind].append((drawn / (value * size), label, drawn))
    for group in groups.values():
        least, most = min(group), max(group)
        if most[0] > least[0] * (1 + _LENGTH_TOLERANCE):
            raise SpecError(
                f'"{least[1]}" is drawn {least[2]:.4g} long and "{most[1]}" {most[2]:.4g}, '
                "out of proportion. Use the true sizes or, in a diagram, set to_scale false"
            )
