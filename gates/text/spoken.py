"""Maths in words, as alt text has it, turned back into symbols for comparison."""

import re
from functools import lru_cache

_SMALL = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_PARTS = "hal(?:f|ves) third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_PHRASES = {
    r"(?:is )?less than or equal to": "≤",
    r"(?:is )?greater than or equal to": "≥",
    r"is less than": "<",
    r"is greater than": ">",
    r"is equal to|equals": "=",
    r"plus": "+",
    r"minus|negative(?= [\d\w]\b| \d)": "-",
    r"times": "*",
    r"divided by": "/",
    r"squared": "^2",
    r"cubed": "^3",
    r"degrees?": "°",
    r"the quantity|open parenthesis": "(",
    r"end quantity|closed? parenthesis": ")",
    r"sub(?:script)?": "_",
    r"sine": "sin",
    r"cosine": "cos",
    r"theta": "θ",
    r"alpha": "α",
    r"beta": "β",
    r"pi": "π",
}
_SYMBOLS = list(_PHRASES.values())
_FRACTION = rf"(?:{'|'.join(_SMALL)})[- ](?:{'|'.join(_PARTS)})s?"
# Groups make matching several times slower, so only a phrase that is found is asked which it is.
_PHRASE = re.compile(rf"\b(?<!\\)(?:{'|'.join(_PHRASES)}|{_FRACTION})\b")
_WHICH = re.compile(rf"(?:{'|'.join(f'({phrase})' for phrase in _PHRASES)})\b")


@lru_cache(maxsize=1024)
def in_symbols(text: str) -> str:
    return re.sub(r" (?:(?=[_^°])|(?<=_ ))", "", _PHRASE.sub(_symbol, text))


def _symbol(phrase: re.Match[str]) -> str:
    if which := _WHICH.match(phrase.string, phrase.start()):
        return _SYMBOLS[(which.lastindex or 1) - 1]
    top, bottom = re.split("[- ]", phrase[0])
    denominator = next(at for at, part in enumerate(_PARTS, start=2) if re.match(part, bottom))
    return rf"\frac{{{_SMALL.index(top) + 1}}}{{{denominator}}}"
