"""Another example or exercise that a document cites, and how much of it is needed."""

import re

from schemas.chain import Part
from sources.openstax.body import render_item
from sources.openstax.cnxml import CNXML, Element, is_example
from sources.openstax.draft import LINK, MENTION, Draft
from sources.openstax.items import Item, split_practice
from sources.openstax.render import Renderer
from sources.openstax.repository import Module
from sources.textbook.piece import Piece

_NEEDS_RESULT = re.compile(r"\b(results?|answers?|found|obtained|calculated|derived|solution)\b")
# Any two problems share single digits by chance.
_TELLING_NUMBER = re.compile(r"\d+\.\d+|\d{2,}")


class Earlier:
    def __init__(self, element: Element, module: Module, citing: Draft) -> None:
        self.module = module
        self.item = Item("", "exercise", element)
        if is_example(element):
            self.item = Item("", "example", element, split_practice(element)[0])
        # The faults of a solution that is left behind are not the citing document's.
        self._draft = Draft(links=citing.links)
        heading, self._pieces = render_item(self._draft, module, self.item)
        self._heading = LINK.sub("", heading)

    def name(self, article: str) -> str:
        if self._heading:
            return f"the {self.item.form} “{self._heading}”"
        return f"{article} earlier {self.item.form}"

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

    def holes(self, with_work: bool) -> list[str]:
        if with_work or not self._draft.holes:
            return self._draft.holes
        draft, element = Draft(), self.item.element
        for problem in list(element.iter(CNXML + "problem")) or [element]:
            Renderer(draft, self.module).flow(problem)
        return self._draft.holes if draft.holes else []


def _values(pieces: list[Piece], part: Part) -> set[str]:
    texts = (LINK.sub("", each.text) for each in pieces if each.part == part)
    return set(_TELLING_NUMBER.findall(MENTION.sub("", " ".join(texts))))
