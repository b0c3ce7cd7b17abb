"""Keeps a problem and its twins in one split, by giving them one section."""

from gates.duplicates import Twins, problem_words
from interleave.storage.shards import split_of
from schemas.document import Document, work_of


class Sections:
    """Offer it the documents of earlier runs first, so that none of those moves."""

    def __init__(self, validation_share: float) -> None:
        self._share = validation_share
        self._problems = Twins()
        self._works: dict[str, str] = {}

    def of(self, document: Document) -> str | None:
        """None for a problem that has twins in both splits, and so can be in neither."""
        if document.is_narrative:
            return self._works.setdefault(work_of(document.id), document.section)
        if document.form not in ("example", "exercise"):
            return document.section
        return self._problems.join(problem_words(document), document.section, self._agree)

    def _agree(self, sections: list[str]) -> bool:
        return len({split_of(each, self._share) for each in sections}) == 1
