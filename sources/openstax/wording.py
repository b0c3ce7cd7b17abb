"""The numbers and telling words of a text, for comparing printed maths with maths read aloud."""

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
_COUNTED = {"column", "row", "line", "step", "cell"}
_TOKEN = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)|([a-z]+)")
_FILLER = re.compile(
    r"the|and|for|that|this|with|from|are|then|get|each|both|side|equal|plu|minu|time|over|divided"
    r"|negative|quantity|result|parenthese|squared|step|show"
)


def numbers(text: str) -> list[float]:
    """In order of first appearance, without those that only count steps, rows or columns."""
    tokens = _TOKEN.findall(text.lower().replace("{,}", ","))
    words = ["", *(word.removesuffix("s") for _, word in tokens), ""]
    found: list[float] = []
    for at, (digits, _) in enumerate(tokens, 1):
        value = float(digits.replace(",", "")) if digits else _SPELT.get(words[at])
        if value is None or words[at - 1] in _COUNTED or words[at + 1] in _COUNTED:
            continue
        ends_tens = not digits and value < 10 and CARDINALS.get(words[at - 1], 0) >= 20
        found.append(found.pop() + value if ends_tens and found else value)
    return list(dict.fromkeys(found))


@lru_cache(maxsize=256)
def terms(text: str) -> frozenset[str | float]:
    stems = (word.removesuffix("s") for word in re.findall(r"(?<![\\a-z])[a-z]{3,}", text.lower()))
    words = {stem[:6] for stem in stems if stem not in _SPELT and not _FILLER.fullmatch(stem)}
    return frozenset({*words, *numbers(text)})
