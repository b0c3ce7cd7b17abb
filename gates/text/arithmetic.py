"""Values of school formulas. They are parsed, never run, and floats bound the work."""

import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache

from gates.text.numbers import NUMBER

Lookup = Callable[[str], float]
Formula = Callable[[Lookup], float]

_MAX_LENGTH = 300
_UNIT = re.compile(r"(?<![_{])\\(?:text|mathrm)\{[^{}]*\}(?:\^(?:\{-?\d\}|\d))?|Ω")
UNITS = re.compile(rf"(?:\\frac\{{{_UNIT.pattern}\}}\{{{_UNIT.pattern}\}})|{_UNIT.pattern}")
_TOKEN = re.compile(
    rf"{NUMBER}|\\frac|\\sqrt|sin|cos|tan|ln|log"
    r"|Δ?\s*[^\W\d_](?:_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\text\{[^{}]*\}|\w))?'*|\S"
)
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
    "ln": math.log,
    "log": math.log10,
}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def symbol(side: str) -> str | None:
    """The variable's name, if the side is one variable and nothing else."""
    tokens = _TOKEN.findall(side)
    if len(tokens) == 1 and side[0].isalpha() and side not in _FUNCTIONS:
        return re.sub(r"\\text|\\mathrm|[\s{}]", "", side)
    return None


@lru_cache(maxsize=4096)
def parse(side: str) -> Formula | None:
    """Reads one flattened side of an equation, without its units. None if it is beyond us."""
    if len(side) > _MAX_LENGTH:
        return None
    without_units = re.sub("§(?:\\s*[*/]?\\s*§)*", " ", UNITS.sub("§", side))
    parser = _Parser(_TOKEN.findall(without_units))
    try:
        formula = parser.sum()
    except (ValueError, RecursionError):
        return None
    return None if parser.peek() else formula


def evaluate(side: str, lookup: Lookup) -> float | None:
    formula = parse(side)
    try:
        return formula(lookup) if formula else None
    except (ArithmeticError, ValueError, LookupError):
        return None


def _constant(value: float) -> Formula:
    return lambda _: value


def _apply(function: Callable[..., float], *arguments: Formula) -> Formula:
    return lambda lookup: function(*(argument(lookup) for argument in arguments))


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = tokens[::-1]

    def peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _take(self) -> str:
        return self._tokens.pop() if self._tokens else ""

    def sum(self) -> Formula:
        total = self._product()
        while self.peek() in ("+", "-"):
            total = _apply(
                operator.add if self._take() == "+" else operator.sub, total, self._product()
            )
        return total

    def _product(self) -> Formula:
        product = self._run()
        while self.peek() in ("*", "/"):
            product = _apply(
                operator.mul if self._take() == "*" else operator.truediv, product, self._run()
            )
        return product

    def _run(self, in_argument: bool = False) -> Formula:
        """Factors side by side. In `sin 2x cos y`, the argument ends at the next function."""
        if self.peek() in ("+", "-"):
            return _apply(operator.neg if self._take() == "-" else operator.pos, self._run())
        run = self._power()
        while (token := self.peek()) and token not in ("+", "-", "*", "/", *_CLOSERS.values()):
            if in_argument and (token in _FUNCTIONS or token in _CLOSERS):
                break
            run = _apply(operator.mul, run, self._power())
        return run

    def _power(self) -> Formula:
        base = self._atom()
        if self.peek() == "°":
            self._take()
            return _apply(math.radians, base)
        if self.peek() == "^":
            self._take()
            return _apply(math.pow, base, self._atom())
        return base

    def _atom(self) -> Formula:
        token = self._take()
        if token in _CLOSERS:
            inner = self.sum()
            if self._take() != _CLOSERS[token]:
                raise ValueError("unclosed bracket")
            return inner
        if token == r"\frac":
            return _apply(operator.truediv, self._atom(), self._atom())
        if token == r"\sqrt" and self.peek() != "[":
            return _apply(math.sqrt, self._atom())
        if token in _FUNCTIONS:
            bracketed = self.peek() in _CLOSERS
            return _apply(_FUNCTIONS[token], self._atom() if bracketed else self._run(True))
        if token == "π":
            return _constant(math.pi)
        if name := token and symbol(token):
            return lambda lookup: lookup(name)
        return _constant(float(token.replace(",", "")))
