"""Maths in words, as alt text has it, turned back into symbols for comparison."""

import re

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
} | {
    rf"{top}[- ]{bottom}s?": rf"\frac{{{numerator}}}{{{denominator}}}"
    for numerator, top in enumerate(_SMALL, start=1)
    for denominator, bottom in enumerate(_PARTS, start=2)
}
_SYMBOLS = list(_PHRASES.values())
_PHRASE = re.compile(rf"\b(?<!\\)(?:{'|'.join(f'({phrase})' for phrase in _PHRASES)})\b")


def in_symbols(text: str) -> str:
    symbols = _PHRASE.sub(lambda match: _SYMBOLS[(match.lastindex or 1) - 1], text)
    return re.sub(r" (?=[_^°])|(?<=_) ", "", symbols)
