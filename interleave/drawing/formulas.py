"""Formulas, read by the answer checker's parser and valued over arrays. None runs as code."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from interleave.drawing.errors import SpecError
from schemas.formula import Node, Unreadable, parse
from schemas.notation import normalise

Array = Any
"""A numpy array or scalar. Where a formula has no real value, it holds NaN."""

_MAX_WORK = 1000
_CONSTANTS = {"π": np.pi, "e": np.e, "∞": np.inf}
_CALLS: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp")},
    **{f"arc{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan")},
    **{f"arc{name}": getattr(np, f"arc{name}") for name in ("sinh", "cosh", "tanh")},
    "sec": lambda x: 1 / np.cos(x),
    "csc": lambda x: 1 / np.sin(x),
    "cot": lambda x: 1 / np.tan(x),
    "sech": lambda x: 1 / np.cosh(x),
    "log": lambda x, base=10.0: np.log(x) / np.log(base),
    "ln": np.log,
    "abs": np.abs,
    "°": np.radians,
    "%": lambda x: x / 100,
}


@lru_cache(maxsize=4096)
def tree(text: str) -> Node:
    spelled = re.sub(r"\ba(?=sin|cos|tan)", "arc", text.replace("$", ""))
    spelled = re.sub(r"(?<=\d) ?deg\b", "°", spelled).replace("theta", "θ").replace("\\θ", "θ")
    try:
        return parse(normalise(spelled, trust_markup=False))
    except Unreadable as error:
        raise SpecError(
            f'cannot read the formula "{text}" ({error}). Write it like 3*x^2-sqrt(x)/(2*pi)'
        ) from None


class Function(NamedTuple):
    """A formula in at most one variable, with the named functions that it may call."""

    node: Node
    variable: str
    known: Mapping[str, "Function"]
    work: int

    def __call__(self, x: Array) -> Array:
        return evaluate(self.node, {self.variable: x}, self.known) + np.zeros_like(x, dtype=float)

    def slope(self, x: Array) -> Array:
        step = 1e-6 * np.where(x == 0, 1, np.abs(x))
        return (self(x + step) - self(x - step)) / (2 * step)


Functions = Mapping[str, Function]


def function(text: str, known: Functions) -> Function:
    node = checked(text, known)
    variables = sorted(node.symbols())
    if len(variables) > 1:
        raise SpecError(
            f'"{text}" has the letters {", ".join(variables)}: keep one variable, and put numbers '
            "for the rest"
        )
    return Function(node, variables[0] if variables else "", dict(known), _work(node, known))


def checked(text: str, known: Functions) -> Node:
    node = tree(f"{text}(x)" if text in known else text)
    if _work(node, known) > _MAX_WORK:
        raise SpecError(f'"{text}" calls too many functions: simplify it')
    return node


def _work(node: Node, known: Functions) -> int:
    """Functions that call functions could otherwise take exponential time."""
    called = (known.get(each.text.rstrip("'")) for each in node.walk())
    return sum(2 * each.work if each else 1 for each in called)


def constant(text: str, known: Functions | None = None, infinite: bool = False) -> float:
    value = float(evaluate(checked(text, known or {}), {}, known or {}))
    if np.isnan(value) or (abs(value) > 1e40 and not infinite):
        raise SpecError(f'"{text}" has no finite real value')
    return value


def constant_or_none(text: str) -> float | None:
    try:
        return constant(text)
    except SpecError:
        return None


def evaluate(node: Node, values: Mapping[str, Array], known: Functions) -> Array:
    args = [evaluate(argument, values, known) for argument in node.args]
    match node.kind, node.text:
        case "number", digits if "\\" not in digits:
            return np.float64(digits)
        case "constant", name if name in _CONSTANTS:
            return np.float64(_CONSTANTS[name])
        case "symbol", name if name in values:
            return values[name]
        case "unknown", name if name in values:
            return values[name] * args[0]
        case "unknown", name if name in known:
            return known[name](args[0])
        case "unknown", name if name[-1] == "'" and name[:-1] in known:
            return known[name[:-1]].slope(args[0])
        case "negative", _:
            return -args[0]
        case "sum" | "mixed", _:
            return sum(args)
        case "product", _:
            return reduce(np.multiply, args)
        case "fraction", _:
            return args[0] / args[1]
        case "root", _:
            return _power(args[0], 1 / args[1])
        case "power", _:
            return _power(*args)
        case "call", "sin" | "cos" | "tan" if _looks_like_degrees(node.args[0]):
            raise SpecError(f"{node.text} takes radians: write {node.text}({node.args[0].text}°)")
        case "call", name if name in _CALLS:
            return _CALLS[name](*args)
    raise SpecError(f'"{node.text or node.kind}" has no value here: put a number in its place')


def _looks_like_degrees(node: Node) -> bool:
    return node.kind == "number" and "\\" not in node.text and float(node.text) >= 10


def _power(base: Array, exponent: Array) -> Array:
    """In textbooks an odd root of a negative number is real."""
    if np.ndim(exponent) == 0 and np.isfinite(exponent):
        ratio = Fraction(float(exponent)).limit_denominator(99)
        if ratio.denominator % 2 and abs(ratio - exponent) < 1e-12:
            sign = np.where(base < 0, -1.0, 1.0) if ratio.numerator % 2 else 1.0
            return sign * np.abs(base) ** exponent
    return np.power(base, exponent)


def latex(node: Node) -> str:
    """A constant as it is printed under a number line."""
    parts = [latex(argument) for argument in node.args]
    grouped = [
        f"({part})" if argument.kind in ("sum", "negative") else part
        for part, argument in zip(parts, node.args, strict=True)
    ]
    match node.kind:
        case "negative":
            return f"-{grouped[0]}"
        case "sum":
            return "+".join(parts).replace("+-", "-")
        case "mixed":
            return "".join(parts)
        case "product":
            return reduce(lambda a, b: a + (r"\cdot " if b[0].isdigit() else " ") + b, grouped)
        case "fraction":
            return rf"\frac{{{parts[0]}}}{{{parts[1]}}}"
        case "root":
            return rf"\sqrt{'' if parts[1] == '2' else f'[{parts[1]}]'}{{{parts[0]}}}"
        case "power":
            return f"{{{grouped[0]}}}^{{{parts[1]}}}"
        case "call" if node.text in "°%":
            return parts[0] + node.text.replace("%", r"\%")
        case "call":
            return (
                rf"\mathrm{{{node.text}}}{'_{' + parts[1] + '}' if parts[1:] else ''}({parts[0]})"
            )
    return node.text


def split(text: str, separator: str) -> list[str]:
    """At each separator that is outside all brackets."""
    pieces, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == separator and not depth:
            pieces.append("")
        else:
            pieces[-1] += character
    return [piece.strip() for piece in pieces]
