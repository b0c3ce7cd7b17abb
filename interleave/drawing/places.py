"""Where a place is: `A`, `3,4`, `5@30`, `A+(1,0)` or a construction. A point is `x + yj`."""

import cmath
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Function, constant, function, split

_NAME = r"[^\W\d][\w']*"
_CONSTRUCTION = re.compile(r"(mid|along|foot|meet|apex|cross)\((.*)\)")


def polar(length: float, degrees: float) -> complex:
    return cmath.rect(length, math.radians(degrees))


def unit(vector: complex) -> complex:
    if not vector:
        raise SpecError("two of its places are the same")
    return vector / abs(vector)


@dataclass
class Scope:
    """The names that a drawing has defined. An overlay inherits them."""

    points: dict[str, complex] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)

    def define(self, definitions: Iterable[str]) -> None:
        for definition in definitions:
            if not (match := re.fullmatch(rf"({_NAME}) ?= ?(.+)", definition)):
                raise SpecError(f'write the point "{definition}" like "A=3,4"')
            self.points[match[1]] = self.place(match[2])

    def number(self, text: str, infinite: bool = False) -> float:
        return constant(text, self.functions, infinite)

    def function(self, text: str) -> Function:
        return function(text.split("=")[-1].strip(), self.functions)

    def place(self, text: str) -> complex:
        text = text.strip()
        if text in self.points:
            return self.points[text]
        start, *offset = split(text, "+")
        if offset and (start in self.points or _CONSTRUCTION.fullmatch(start)):
            return self.place(start) + self.place("+".join(offset))
        if match := _CONSTRUCTION.fullmatch(text):
            return self._construct(match[1], split(match[2], ","))
        if len(pair := split(text, ",")) == 2:
            return complex(*map(self.number, pair))
        if len(pair := split(text, "@")) == 2:
            return polar(self.number(pair[0]), self.number(pair[1].rstrip("°")))
        if text[:1] + text[-1:] == "()":
            return self.place(text[1:-1])
        raise SpecError(
            f'"{text}" is not a place. Use "x,y", "length@degrees", "A+(x,y)" or a defined point '
            f"({', '.join(self.points) or 'there is none'})"
        )

    def _construct(self, name: str, arguments: list[str]) -> complex:
        signature, build = _CONSTRUCTIONS[name]
        kinds = signature.split(",")
        if len(arguments) != len(kinds):
            raise SpecError(f'write {name}({signature}), with brackets round each "(x,y)"')
        readers = {"f": self.function, "g": self.function} | dict.fromkeys("ABCDP", self.place)
        pairs = zip(kinds, arguments, strict=True)
        return build(*(readers.get(kind, self.number)(text) for kind, text in pairs))


def _foot(p: complex, a: complex, b: complex) -> complex:
    direction = unit(b - a)
    return a + direction * ((p - a) / direction).real


def _meet(a: complex, b: complex, c: complex, d: complex) -> complex:
    first, second = unit(b - a), unit(d - c)
    if abs(sine := (first / second).imag) < 1e-9:
        raise SpecError("the lines of meet() are parallel")
    return a + first * ((c - a) / second).imag / sine


def _apex(a: complex, b: complex, from_a: float, from_b: float) -> complex:
    direction, base = unit(b - a), abs(b - a)
    if not abs(from_a - from_b) <= base <= from_a + from_b:
        raise SpecError(f"no triangle has the sides {base:.4g}, {from_a:.4g} and {from_b:.4g}")
    along = (base**2 + from_a**2 - from_b**2) / (2 * base)
    return a + direction * complex(along, math.sqrt(max(from_a**2 - along**2, 0)))


def _cross(f: Function, g: Function, near: float) -> complex:
    x = near + (abs(near) or 1) * 1e-9
    for _ in range(60):
        step = float(np.nan_to_num((f(x) - g(x)) / (f.slope(x) - g.slope(x))))
        x -= step
        if abs(step) <= 1e-10 * (abs(x) + abs(near)) and np.isclose(f(x), g(x), 1e-6, 1e-9):
            return complex(x, f(x))
    raise SpecError(f"the curves of cross() do not meet near x = {near:g}")


_CONSTRUCTIONS: dict[str, tuple[str, Callable[..., complex]]] = {
    "mid": ("A,B", lambda a, b: (a + b) / 2),
    "along": ("A,B,share", lambda a, b, share: a + (b - a) * share),
    "foot": ("P,A,B", _foot),
    "meet": ("A,B,C,D", _meet),
    "apex": ("A,B,from_A,from_B", _apex),
    "cross": ("f,g,near_x", _cross),
}
