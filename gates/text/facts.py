"""What a source establishes, and whether a new equation follows from it."""

import math
import operator
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice, product
from zlib import crc32

from gates.text.arithmetic import UNITS, Lookup, evaluate, parse, symbol
from gates.text.numbers import NUMBER, rounds_to
from gates.text.relations import Relation, relations, spelling
from gates.text.spoken import in_symbols

_MAX_READINGS = 64
_ORDER = {"<": operator.lt, ">": operator.gt, "≤": operator.le, "≥": operator.ge, "≠": operator.ne}
_EQUAL = ("=", "≈")


class Facts:
    def __init__(self, source: str) -> None:
        self._stated: set[tuple[str, str, str]] = set()
        self._definitions: dict[str, list[str]] = defaultdict(list)
        self._curves: list[str] = []
        self._spelled = spelling(source)
        for relation in dict.fromkeys(relations(source) + relations(in_symbols(source))):
            self._learn(relation)
        if self._curves:
            self._definitions["y"] += self._curves

    def _learn(self, relation: Relation) -> None:
        sides = [spelling(side) for side in relation.sides]
        self._stated.update(zip(sides, relation.signs, sides[1:], strict=False))
        if any(sign not in _EQUAL for sign in relation.signs):
            return
        self._stated.update(product(sides, _EQUAL, sides))
        first, last = relation.sides[0], relation.sides[-1]
        if re.fullmatch(r"y|\w\([a-z]\)", sides[0]):
            self._curves.append(last)
        for name, value in (symbol(first), last), (symbol(last), first):
            if name and parse(value) and value not in self._definitions[name]:
                self._definitions[name].append(value)
                break

    def supports(self, relation: Relation) -> bool:
        """True if each link is stated, holds for the source's values, or only names something."""
        return all(
            (spelling(left), sign, spelling(right)) in self._stated
            or (sign in _EQUAL and self._only_names(left, right))
            or self.proves(left, sign, right)
            for left, sign, right in relation.links()
        )

    def _only_names(self, left: str, right: str) -> bool:
        """`m = 4 kg` or `W = mg`, where the source has the value and gives the name no other."""
        name, value = symbol(left), spelling(UNITS.sub("", right))
        if name is None or value not in self._spelled:
            return False
        known = self._definitions.get(name, ())
        return not known or (_is_constant(right) and not any(map(_is_constant, known)))

    def proves(self, left: str, sign: str, right: str) -> bool:
        for lookup in self._readings(left, right):
            a, b = evaluate(left, lookup), evaluate(right, lookup)
            if a is None or b is None:
                continue
            if _agree(a, b, right) if sign in _EQUAL else _ORDER[sign](a, b):
                return True
        return False

    def is_on_a_curve(self, x: Decimal, y: Decimal) -> bool:
        heights = (evaluate(curve, lambda _: float(x)) for curve in self._curves)
        exact = y == y.to_integral_value()
        return any(
            math.isclose(height, y, abs_tol=1e-9) if exact else rounds_to(height, y)
            for height in heights
            if height is not None
        )

    def _readings(self, *sides: str) -> Iterator[Lookup]:
        """One per choice of definitions: `x` may be 5 in part (a) and -1 in part (b)."""
        names = [name for name in self._definitions if name in spelling(" ".join(sides))]
        options = (reversed(self._definitions[name]) for name in names)
        for choice in islice(product(*options), _MAX_READINGS):
            latest = {name: values[-1] for name, values in self._definitions.items() if values}
            yield _lookup(latest | dict(zip(names, choice, strict=True)))


def _is_constant(side: str) -> bool:
    return evaluate(side, dict[str, float]().__getitem__) is not None


def _lookup(definitions: dict[str, str]) -> Lookup:
    values: dict[str, float] = {}

    def lookup(name: str) -> float:
        if name not in values:
            # A free variable takes an arbitrary value, at which only an identity holds.
            values[name] = 0.3 + crc32(name.encode()) % 9973 / 9973
            defined = evaluate(definitions[name], lookup) if name in definitions else None
            values[name] = values[name] if defined is None else defined
        return values[name]

    return lookup


def _agree(exact: float, value: float, written: str) -> bool:
    """A decimal may be rounded. Anything else must be exact."""
    bare = UNITS.sub("", written).strip()
    if re.fullmatch(rf"-?(?:{NUMBER})", bare) and ("." in bare or bare != written):
        return rounds_to(exact, Decimal(bare.replace(",", "")))
    return math.isclose(exact, value, rel_tol=5e-3 if "." in bare else 1e-9, abs_tol=1e-30)
