"""The value of a tree, to 120 digits. Every step is bounded in size, and so in time."""

import re
from collections.abc import Iterator
from functools import lru_cache
from threading import Lock
from typing import Any
from zlib import crc32

import mpmath  # type: ignore[import-untyped]

from schemas.formula import Node, Unreadable, is_integer

Value = Any
"""An mpmath number, real or complex."""

MP = mpmath.MPContext()
MP.dps = 120
# The context changes its own precision while it works.
_LOCK = Lock()
# Sizes stay well inside the precision, so that adding 1 always shows.
_MAX_BITS = 300
_NOISE = MP.mpf(10) ** -105
_MIN_POINTS = 3
# Each point's scale, and its kind: positive, negative, mixed signs or whole numbers.
_POINTS = [
    *[(1, "+"), (0.3, "+"), (4, "+"), (1, "-"), (0.1, "+"), (0.4, "±"), (5, "-"), (12, "+")],
    *[(2, "±"), (30, "±"), (40, "+"), (900, "+"), (900, "-"), (0.3, "-"), (0.6, "+")],
    *[(0.9, "+"), (1.3, "+"), (2, "+"), (0.7, "±"), (0.05, "+"), (0.1, "-")],
    *[(4, "whole"), (7, "whole"), (10, "whole"), (13, "whole"), (16, "whole")],
]
FAR = len(_POINTS)
"""A point so far out that only the leading term counts."""
_SCALES = [*_POINTS, (1e7, "+")]
_CALLS = {"ln": MP.ln, "abs": abs, "°": MP.radians, "%": lambda x: x / 100, "!": MP.factorial}


def value(node: Node, point: int = 0, imaginary: bool = True) -> Value | None:
    """None where the tree has no value, or none of a size that we handle."""
    with _LOCK:
        try:
            return _value(node, point, imaginary)
        except (ArithmeticError, ValueError, TypeError, AttributeError):
            return None


def close(a: Value, b: Value) -> bool:
    return bool(a == b or (MP.isfinite(a - b) and abs(a - b) <= _NOISE * max(abs(a), abs(b))))


def is_constant(node: Node) -> bool:
    return not node.has("symbol", "unknown")


def digits(node: Node) -> tuple[str, int] | None:
    """A written number's significant digits, and the power of ten of the last."""
    node, exponent = node.unsigned(), 0
    match node:
        case Node("product", (figures, Node("power", (Node(text="10"), power)))):
            size = power.unsigned()
            if not is_integer(size) or len(size.text) > 2:
                return None
            node, exponent = figures, int(size.text) * (1 if size == power else -1)
    if node.kind != "number" or "\\" in node.text:
        return None
    return node.text.replace(".", "").lstrip("0"), exponent - len(node.text.partition(".")[2])


def is_plain(node: Node) -> bool:
    """Whether it is a number with nothing left to work out."""
    node = node.unsigned()
    if node.text in ("%", "°"):
        return is_plain(node.args[0])
    if node.kind == "fraction":
        return all(is_integer(side.unsigned()) for side in node.args)
    return node.kind in ("number", "mixed") or digits(node) is not None


def samples(a: Node, b: Node) -> Iterator[tuple[Value, Value]]:
    """Both values at each point where both exist. Raises if there are too few to judge by."""
    constant = is_constant(a) and is_constant(b)
    imaginary = constant or any(node.text == "i" for node in (*a.walk(), *b.walk()))
    # `ln|x|` is there to cover the points that `ln x` leaves out.
    covers_negatives = any(node.text == "abs" for node in a.walk())
    missing = 1 if constant else _MIN_POINTS
    for point in range(1 if constant else FAR):
        x, y = value(a, point, imaginary), value(b, point, imaginary)
        if x is not None and y is not None:
            missing -= 1
            yield x, y
        elif x is not None and covers_negatives:
            raise Unreadable("a narrower domain")
    if missing > 0:
        raise Unreadable("no value")


def identical(a: Node, b: Node) -> bool:
    return a == b or all(close(x, y) for x, y in samples(a, b))


def ratio(a: Node, b: Node) -> Value | None:
    """`a / b`, if that is a constant other than zero."""
    found = None
    for x, y in samples(a, b):
        if x or y:
            if not (x and y) or (found is not None and not close(found, x / y)):
                return None
            found = x / y
    return found


def _value(node: Node, point: int, imaginary: bool) -> Value:
    if node.kind == "constant":
        return {"π": +MP.pi, "e": +MP.e, "i": MP.j, "∞": MP.inf}[node.text]
    result = _apply(node, [_value(argument, point, imaginary) for argument in node.args], point)
    if node.kind == "negative":
        return result
    if not MP.isfinite(result) or (result and abs(MP.mag(result)) > _MAX_BITS):
        raise OverflowError
    if isinstance(result, MP.mpc):
        if abs(result.imag) <= _NOISE * abs(result.real):
            return result.real
        if not imaginary:
            raise ValueError("outside the domain")
    return result


def _apply(node: Node, args: list[Value], point: int) -> Value:
    match node.kind:
        case "number":
            return _number(node.text)
        case "symbol":
            return _variable(node.text, point)
        case "unknown":
            # Any curve will do, so long as `2f(x)`, `f(2x)` and `f(-x)` all differ.
            return MP.cos(args[0] + _variable(node.text, 0)) + args[0] ** 2
        case "negative":
            return -args[0]
        case "sum" | "mixed":
            total = MP.fsum(args)
            return total if abs(total) >= _NOISE * max(map(abs, args)) else MP.zero
        case "product":
            return MP.fprod(args)
        case "fraction":
            return args[0] / args[1]
        case "root" if args[1] % 2 == 1 and args[0].imag == 0 and args[0].real < 0:
            return -_power(-args[0], 1 / args[1])
        case "root":
            return _power(args[0], 1 / args[1])
        case "power":
            return _power(*args)
        case "call":
            return _call(node.text, *args)
    raise ValueError("not a number")


def _power(base: Value, exponent: Value) -> Value:
    if abs(exponent) > 100_000 or not (base or exponent):
        raise OverflowError
    return base**exponent


def _call(name: str, argument: Value, base: Value = 10) -> Value:
    if name == "log":
        return MP.log(argument, base)
    if name not in ("ln", "abs", "°", "%") and abs(argument) > 100_000:
        raise OverflowError
    result = (_CALLS.get(name) or getattr(MP, name.replace("arc", "a")))(argument)
    return MP.zero if name != "exp" and abs(result) < _NOISE else result


@lru_cache(maxsize=4096)
def _number(digits: str) -> Value:
    if repeating := re.fullmatch(r"(.*)\\\w+\{(\d+)\}", digits):
        digits = repeating[1] + (repeating[2] * MP.dps)[: 2 * MP.dps]
    return MP.mpf(f"0{digits}")


@lru_cache(maxsize=4096)
def _variable(name: str, point: int) -> Value:
    scale, kind = _SCALES[point]
    # CRC is linear, so a second round keeps the signs of two names independent.
    draw = crc32(str(crc32(f"{name} {point}".encode()) ** 2).encode())
    size = MP.mpf(scale * (0.5 + draw / 2**32))
    if kind == "whole":
        return MP.floor(size)
    return -size if kind == "-" or (kind == "±" and draw % 2) else size
