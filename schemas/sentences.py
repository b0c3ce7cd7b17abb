"""Splits English and Chinese text into sentences."""

import re
from itertools import pairwise

MATHS = re.compile(r"(?<!\\)\$\$.+?(?<!\\)\$\$|(?<!\\)\$.+?(?<!\\)\$", re.DOTALL)
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z]\.)(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b(?:Dr|Mr|Ms|St|Mt|vs)\.)(?<!\bMrs\.)"
    r"(?<!\bal\.)(?<!\b(?:cf|Eq)\.)(?<!\b(?:Fig|Sec|Ref|Eqs)\.)"
    r"(?<!Step \d\.)(?<!^\d\.)(?<!^[a-z]\.)(?<=[.?!]) (?=[A-Z(ⓐ-ⓩ`])"
    r"|(?<=[。？！])(?![）”」])"
)


def sentences(text: str) -> list[str]:
    """Never splits inside maths. A full stop that closes a formula ends its sentence too."""
    masked = MATHS.sub(
        lambda match: "x" * (len(match[0]) - 1) + ("." if match[0].endswith(".$") else "x"), text
    )
    cuts = [0, *(end.start() for end in _SENTENCE_END.finditer(masked)), len(text)]
    pieces = (text[start:end].strip() for start, end in pairwise(cuts))
    return [piece for piece in pieces if piece]
