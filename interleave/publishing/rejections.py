"""What reviewers have taken out of a run."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from interleave.publishing.lineage import marks
from interleave.storage import corpus
from interleave.storage.reviews import (
    FILE,
    Reason,
    faults_of,
    is_accepted,
    link_documents,
    linked_documents,
    read_reviews,
    remember_marks,
)
from interleave.writing.variants import seed_id
from schemas.chain import Verdict
from schemas.outcome import Outcome

HELD = "held"
"""The code of a chain that waits to be judged, as its document or its seed had one rejected."""


class Rejections(NamedTuple):
    """Sorted throughout, so that its `repr` can stamp it."""

    texts: dict[str, Reason]
    """The hash of each rejected text, and its fault."""
    documents: dict[str, list[str]]
    """Each document that had a chain rejected, with its and its variants' accepted texts."""

    def code(self, document: str, text_hash: str | None) -> str | None:
        """Why this chain must not ship: a reviewer's fault, or `HELD`. None if it may."""
        if text_hash is None:
            return None
        rejected = self.documents.keys() & {document, seed_id(document)}
        is_held = any(text_hash not in self.documents[each] for each in rejected)
        return self.texts.get(text_hash, HELD if is_held else None)


def read_rejections(folder: Path) -> Rejections:
    """Call it before replacing the corpus too: it records which documents were judged."""
    panels = read_reviews(folder)
    texts = {text: faults[0] for text in sorted(panels) if (faults := faults_of(panels[text]))}
    links = sorted(judged_documents(folder)) if texts else []
    documents: dict[str, list[str]] = {name: [] for text, name in links if text in texts}
    for text, name in links:
        for each in name, seed_id(name):
            if each in documents and is_accepted(panels.get(text, {})):
                documents[each].append(text)
    return Rejections(texts, documents)


def judged_documents(folder: Path) -> set[tuple[str, str]]:
    """(text hash, document id) for every judged text, past or present."""
    links = linked_documents(folder)
    if not (folder / corpus.FILE).is_file():
        return links
    with corpus.read_corpus(folder) as stored:
        new = stored.holders(read_reviews(folder)) - links
    if new and os.access(folder, os.W_OK) and os.access(folder / FILE, os.W_OK):
        link_documents(folder, new)
    return links | new


class Heirs:
    """Follows rejections through a rerun, also to documents whose ids have changed."""

    def __init__(self, folder: Path, rejections: Rejections, shipped: Iterable[str | None]) -> None:
        """A text that `shipped` beside a rejected one is no successor of it."""
        self._folder, self._rejections = folder, rejections
        self._shipped = set(shipped if rejections.texts else ())
        self._rejected: dict[str, list[str]] = {}
        self._links: dict[str, set[str]] = {}
        """The rejected texts that each document inherits."""
        self._panels = read_reviews(folder) if rejections.texts else {}
        for text, mark in remember_marks(folder, self._marks()) if rejections.texts else ():
            if text in rejections.texts:
                self._rejected.setdefault(mark, []).append(text)

    def _marks(self) -> Iterator[tuple[str, str]]:
        if (self._folder / corpus.FILE).is_file():
            with corpus.read_corpus(self._folder) as stored:
                for each in stored.summaries():
                    is_rejected = each.text_hash in self._rejections.texts
                    if is_rejected and (document := stored.at(each.place).document):
                        yield from ((str(each.text_hash), mark) for mark in marks(document))

    def is_spurned(self, name: str, text: str, outcome: Callable[[], Outcome]) -> bool:
        """By a chain's id and the hash of its text."""
        if self._rejected and text not in self._shipped and (document := outcome().document):
            found = (self._rejected.get(mark, ()) for mark in marks(document))
            self._links[name] = {each for texts in found for each in texts}
        is_heir = self._links.get(name) or self._links.get(seed_id(name))
        is_held = bool(is_heir) and not is_accepted(self._panels.get(text, {}))
        return is_held or bool(self._rejections.code(name, text))

    def record(self) -> None:
        """Just before the new corpus takes its place, as an id may mean another passage in each."""
        if links := [(text, name) for name, texts in self._links.items() for text in texts]:
            link_documents(self._folder, links)


def review_verdict(code: str) -> Verdict:
    held = "its earlier chain or its seed was rejected; judge it with `interleave review --held`"
    reason = held if code == HELD else "a reviewer rejected it"
    return Verdict(gate="review", passed=False, code=code, reason=reason)
