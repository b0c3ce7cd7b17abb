"""The numbers and telling words of a text."""

import re
from functools import lru_cache

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
CARDINALS = {word: value for value, word in enumerate(_UNITS.split())} | {
    word: value * 10 for value, word in enumerate(_TENS.split(), 2)
}
_SPELT = (
    CARDINALS
    | {re.sub("y$", "ie", word) + "th": value for word, value in CARDINALS.items()}
    | {"half": 2, "halve": 2, "twice": 2, "squared": 2, "third": 3, "cubed": 3, "quarter": 4}
    | {"fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12, "hundred": 100, "hundredth": 100}
)
_NUMBER_WORDS = {word + plural: value for word, value in _SPELT.items() for plural in ("", "s")}
_COUNTED = {
    word + plural for word in ("column", "row", "line", "step", "cell") for plural in ("", "s")
}
_TOKEN = re.compile(r"[a-z]+|\d+(?:,\d{3})*(?:\.\d+)?|\.\d+")
_WORD = re.compile(r"(?<![\\a-z])[a-z]{3,}")
_FILLER = re.compile(
    r"the|and|for|that|this|with|from|are|then|get|each|both|side|equal|plu|minu|time|over|divided"
    r"|negative|quantity|result|parenthese|squared|step|show"
)


def numbers(text: str) -> list[float]:
    """In order of first appearance, without those that only count steps, rows or columns."""
    tokens = ["", *_TOKEN.findall(text.lower().replace("{,}", ",")), ""]
    found: list[float] = []
    for at, token in enumerate(tokens[1:-1], 1):
        is_word = token.isalpha()
        value = _NUMBER_WORDS.get(token) if is_word else float(token.replace(",", ""))
        if value is None or tokens[at - 1] in _COUNTED or tokens[at + 1] in _COUNTED:
            continue
        before = tokens[at - 1].removesuffix("s")
        ends_tens = is_word and value < 10 and CARDINALS.get(before, 0) >= 20
        found.append(found.pop() + value if ends_tens and found else value)
    return list(dict.fromkeys(found))


@lru_cache(maxsize=256)
def terms(text: str) -> frozenset[str | float]:
    return frozenset({*filter(None, map(_term, _WORD.findall(text.lower()))), *numbers(text)})


@lru_cache(maxsize=4096)
def _term(word: str) -> str:
    stem = word.removesuffix("s")
    return "" if stem in _SPELT or _FILLER.fullmatch(stem) else stem[:6]
