"""The values that school algebra can have, when its brackets may have been left unsaid."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

Tokens = tuple[str, ...]
"""Numbers, letters, brackets and `+ - * / ^`, with `~` to negate and `@` for an unwritten times."""

_OPERATORS: dict[str, tuple[int, Callable[[float, float], float]]] = {
    "+": (0, operator.add),
    "-": (0, operator.sub),
    "*": (1, operator.mul),
    "/": (1, operator.truediv),
    "@": (2, operator.mul),
    "^": (3, math.pow),
}
# The number of bracketings grows exponentially.
_MOST_OPERATORS = 8
_LONGEST = 200
_FRACTION = re.compile(r"\\frac\{([^{}]*)\}\{([^{}]*)\}")
_PLAIN = re.compile(r"[\d.A-Za-z()+*/^ -]+")
_TOKEN = re.compile(r"\d+(?:\.\d+)?|\S")


def tokens_of(plain: str) -> Tokens:
    """Tells a sign from a subtraction, and marks where factors stand side by side."""
    tokens: list[str] = []
    for token in _TOKEN.findall(plain):
        after_operand = bool(tokens) and (tokens[-1] == ")" or tokens[-1][-1].isalnum())
        if after_operand and (token in "(~" or token[0].isalnum()):
            tokens.append("@")
        tokens.append("~" if token == "-" and not after_operand else token)
    return tuple(tokens)


def from_latex(latex: str) -> Tokens:
    """Nothing, for more than sums, products, fractions and powers, or for a mixed number."""
    if re.search(r"\d\\frac", latex):
        return ()
    plain = re.sub(r"\^\{(\d+)\}", r"^\1", re.sub(r"\\left|\\right|\\,", "", latex))
    plain = _FRACTION.sub(r"((\1)/(\2))", plain).replace(r"\cdot", "*").replace(r"\div", "/")
    return tokens_of(plain) if _PLAIN.fullmatch(plain) else ()


def letters(tokens: Tokens) -> set[str]:
    return {token for token in tokens if token.isalpha()}


def values(tokens: Tokens, given: Mapping[str, float], *, loose: bool) -> frozenset[float]:
    """By the usual precedence or, if `loose`, by every bracketing. Empty when it is not known."""
    if len(tokens) > _LONGEST or not letters(tokens) <= given.keys():
        return frozenset()
    if loose and sum(token in _OPERATORS for token in tokens) > _MOST_OPERATORS:
        return frozenset()
    return _values(tuple(given.get(token, token) for token in tokens), loose)


@lru_cache(maxsize=4096)
def _values(tokens: tuple[str | float, ...], loose: bool) -> frozenset[float]:
    if len(tokens) < 2:
        return frozenset(float(t) for t in tokens if not isinstance(t, str) or t[0].isdecimal())
    splits = list(_outer_operators(tokens))
    if splits and not loose:
        splits = [min(reversed(splits), key=lambda split: _OPERATORS[split[1]][0])]
        splits = [] if tokens[0] == "~" and splits[0][1] == "^" else splits
    found = set()
    for at, sign in splits:
        for left in _values(tokens[:at], loose):
            for right in _values(tokens[at + 1 :], loose):
                try:
                    found.add(_OPERATORS[sign][1](left, right))
                except (ArithmeticError, ValueError):
                    continue
    if tokens[0] == "~" and (loose or not splits):
        found |= {-value for value in _values(tokens[1:], loose)}
    elif not splits and (tokens[0], tokens[-1]) == ("(", ")"):
        return _values(tokens[1:-1], loose)
    return frozenset(found)


def _outer_operators(tokens: tuple[str | float, ...]) -> Iterator[tuple[int, str]]:
    depth = 0
    for at, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if not depth and isinstance(token, str) and token in _OPERATORS:
            yield at, token


def agree(left: Tokens, right: Tokens, given: Mapping[str, float], *, loose: bool) -> bool | None:
    """Whether some reading makes the two equal, up to printed rounding. None if it is not known."""
    ones, others = values(left, given, loose=loose), values(right, given, loose=loose)
    if not ones or not others:
        return None
    places = [len(side[-1].partition(".")[2]) for side in (left, right) if len(side) < 3]
    slack = max((0.51 * 10.0**-each for each in places if each), default=1e-9)
    return any(math.isclose(one, other, abs_tol=slack) for one in ones for other in others)


def differ(left: Tokens, right: Tokens, given: Mapping[str, float]) -> bool:
    """Whether no placing of brackets can make the two equal."""
    return all(agree(left, right, given, loose=loose) is False for loose in (False, True))
