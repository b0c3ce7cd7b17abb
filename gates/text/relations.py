"""The equations and inequalities that a text states, in maths or typed into its prose."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from gates.text.words import COMMON_WORDS, MATHS, flatten

_SIGN = re.compile(r"([=≈<>≤≥≠])")
_SEPARATOR = re.compile(
    r"[;:]|,(?!\d{3}(?!\d))(?![^()\[\]]*[)\]])|\.(?!\d)"
    r"|\\text\{\s*(?:and|or|so|if|for|[A-Za-z]{2,} [^{}]{4,}|[A-Z][a-z]+[.:])\s*\}"
)
_SHORT_WORDS = "|".join(word for word in sorted(COMMON_WORDS) if len(word) == 2)
_PROSE_WORD = re.compile(
    rf"(?<![\\_{{])\b(?!(?:sin|cos|tan|log)\b)(?:[A-Za-z]{{3,}}|{_SHORT_WORDS})\b|[\u3000-\u9fff]+"
)


class Relation(NamedTuple):
    """A chain such as `a = b ≈ c`: three sides and two signs."""

    sides: tuple[str, ...]
    signs: tuple[str, ...]

    def links(self) -> Iterator[tuple[str, str, str]]:
        """Each sign between its two sides."""
        return zip(self.sides, self.signs, self.sides[1:], strict=False)

    def __str__(self) -> str:
        pairs = zip(self.signs, self.sides[1:], strict=True)
        return self.sides[0] + "".join(f" {sign} {side}" for sign, side in pairs)


def spelling(side: str) -> str:
    """A side without what two typists would do differently."""
    return re.sub(r"\\(?:text|mathrm)|[\s{}*$&]", "", flatten(side))


@lru_cache(maxsize=4096)
def relations(text: str) -> tuple[Relation, ...]:
    spans = [flatten(span).strip("$") for span in MATHS.findall(text)]
    prose = flatten(MATHS.sub(";", text))
    if _SIGN.search(prose):
        spans.append(_PROSE_WORD.sub(";", prose))
    found: list[Relation] = []
    for span in spans:
        # A row that starts with a sign continues the row above.
        joined = re.sub(r";\s*(?=[=≈<>≤≥≠])", " ", span.replace("&", " "))
        for statement in _SEPARATOR.split(joined):
            pieces = [piece.strip() for piece in _SIGN.split(statement)]
            if len(pieces) > 1 and all(pieces):
                found.append(Relation(tuple(pieces[::2]), tuple(pieces[1::2])))
    return tuple(found)
