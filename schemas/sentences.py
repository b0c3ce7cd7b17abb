"""Splits English and Chinese text into sentences."""

import re
from itertools import pairwise

from schemas.maths import MATHS

# "J. Smith" goes on, and "It is 5 N." ends.
_NOT_SHORTENED = (
    r"(?<!(?<!\d )\b[A-Z]\.)(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b(?:Dr|Mr|Ms|St|Mt|vs)\.)(?<!\bMrs\.)"
    r"(?<!\bal\.)(?<!\b(?:cf|Eq)\.)(?<!\b(?:Fig|Sec|Ref|Eqs)\.)"
    r"(?<!Step \d\.)(?<!^\d\.)(?<!^[a-z]\.)"
)
_SENTENCE_END = re.compile(
    rf"[.?!]{_NOT_SHORTENED}[)”]?(?= [A-Z(ⓐ-ⓩ`])|[。？！]++[）”」]*+(?![，、；])"
)


def sentences(text: str) -> list[str]:
    """Never splits inside maths. A full stop that closes a formula ends its sentence too."""
    masked = MATHS.sub(_masked, text) if "$" in text or "\\" in text else text
    cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(masked)), len(text)]
    pieces = (text[start:end].strip() for start, end in pairwise(cuts))
    return [piece for piece in pieces if piece]


def _masked(maths: re.Match[str]) -> str:
    """A formula can open a sentence as a capital does, and take a unit as a number does."""
    is_closed = maths[0].rstrip("$").endswith(".")
    return "X".ljust(len(maths[0]) - 1, "x") + ("." if is_closed else "0")
