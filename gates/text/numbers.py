"""The numbers that a text states."""

import re
from decimal import Decimal
from functools import lru_cache

from gates.text.words import flatten

Point = tuple[Decimal, Decimal]

NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
EVERYDAY = frozenset(map(Decimal, (0, 1, 2, 90, 180, 360)))
"""Numbers that any text may use without a source."""
_POINT = re.compile(rf"\(\s*(-?\s*(?:{NUMBER}))\s*,\s*(-?\s*(?:{NUMBER}))\s*\)")
_AXIS_RANGE = re.compile(
    r"\b(?:ax[ie]s|number line|plane|grid|scale)\b[^.;]{0,60}?\bfrom \$?(?:-|negative )?[\d.,]+\$?"
    r" (?:to|through) \$?(?:-|negative )?\d[\d,]*(?:\.\d+)?"
)
# Subscripts, exponents and the numbers of figures or steps are names, not quantities.
_NOT_A_QUANTITY = re.compile(
    r"[_^](?:\{[^{}]*\}|\d)|\b(?:Figure|Table|Equation|[Ss]tep) \d+|\bSection \d+(?:\.\d+)*"
    r"|^\d\. (?=[A-Z])|(?<=[.:] )\d\. (?=[A-Z])",
    re.MULTILINE,
)
_SPELLED = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED_VALUES = {word: value for value, word in enumerate(_SPELLED.split())} | {
    word: 10 * tens for tens, word in enumerate(_TENS.split(), start=2)
}
_SMALL = rf"(?:{'|'.join(_SPELLED.split())})\b"
_UNDER_100 = rf"(?:(?:{'|'.join(_TENS.split())})\b(?:[- ]{_SMALL})?|{_SMALL})"
_SPELLED_PHRASE = re.compile(
    rf"\b(?:(?:{_SMALL} )?hundred\b(?: (?:and )?{_UNDER_100})?|{_UNDER_100})"
)
_SPELLED_WORD = re.compile(r"\b(?!and\b)[a-z]+")


def _value(written: str) -> Decimal:
    return Decimal(re.sub(r"[,\s]", "", written))


@lru_cache(maxsize=4096)
def numbers(text: str) -> frozenset[Decimal]:
    """Magnitudes written in digits. The range of an axis is layout, and does not count."""
    text = _NOT_A_QUANTITY.sub(" ", _AXIS_RANGE.sub(" ", flatten(text)))
    return frozenset(map(_value, re.findall(NUMBER, text)))


def spelled_numbers(text: str) -> frozenset[Decimal]:
    """Numbers under 1,000 written as words. "One" and "two" alone are too often just grammar."""
    found = set()
    for phrase in _SPELLED_PHRASE.findall(text.lower()):
        total = 0
        for word in re.findall(_SPELLED_WORD, phrase):
            total = max(total, 1) * 100 if word == "hundred" else total + _SPELLED_VALUES[word]
        found.add(total)
    return frozenset(map(Decimal, found - {1, 2}))


def points(text: str) -> frozenset[Point]:
    text = flatten(text).replace("negative ", "-")
    return frozenset((_value(x), _value(y)) for x, y in _POINT.findall(text))


def rounds_to(exact: float, written: Decimal) -> bool:
    """Whether `written` is `exact`, to as many decimals as it shows."""
    return abs(exact - float(written)) <= 0.5000001 * 10.0 ** int(written.as_tuple().exponent)
