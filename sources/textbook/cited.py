"""Another example or exercise that a document cites, and how much of it is needed."""

import re

from schemas.chain import Part
from sources.textbook.piece import LINK, MENTION, Piece

_NEEDS_RESULT = re.compile(r"\b(results?|answers?|found|obtained|calculated|derived|solution)\b")
# Any two problems share single digits by chance.
_TELLING_NUMBER = re.compile(r"\d+\.\d+|\d{2,}")


class Cited:
    def __init__(self, form: str, heading: str, pieces: list[Piece]) -> None:
        self._form, self._heading, self._pieces = form, LINK.sub("", heading), pieces

    def name(self, article: str) -> str:
        if self._heading:
            return f"the {self._form} “{self._heading}”"
        return f"{article} earlier {self._form}"

    def lends_values(self, citing: list[Piece]) -> bool:
        """Whether the citing solution has a number that only this problem gives."""
        borrowed = _values(self._pieces, "problem") & _values(citing, "solution")
        return bool(borrowed - _values(citing, "problem"))

    def givens(self, present: list[Piece]) -> list[Piece]:
        """Without the instructions that both problems share."""
        said = {each.text for each in present if each.kind == "text"}
        return [each for each in self._pieces if each.part == "problem" and each.text not in said]

    def work(self, citer: Piece) -> list[Piece]:
        """Its solution, if the citing problem asks for the result."""
        if citer.part != "problem" or not _NEEDS_RESULT.search(citer.text):
            return []
        work = [each for each in self._pieces if each.part == "solution"]
        return work and [Piece("text", "Its solution:"), *work]


def _values(pieces: list[Piece], part: Part) -> set[str]:
    texts = (LINK.sub("", each.text) for each in pieces if each.part == part)
    return set(_TELLING_NUMBER.findall(MENTION.sub("", " ".join(texts))))
