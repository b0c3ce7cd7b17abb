"""What reviewers have taken out of a run."""

import os
from pathlib import Path
from typing import NamedTuple

from interleave.storage import corpus
from interleave.storage.reviews import (
    FILE,
    Reason,
    faults_of,
    is_accepted,
    link_documents,
    linked_documents,
    read_reviews,
)
from schemas.chain import Verdict

HELD = "held"
"""The code of a chain that waits to be judged, because its document's earlier one was rejected."""


class Rejections(NamedTuple):
    """Sorted throughout, so that its `repr` can stamp it."""

    texts: dict[str, Reason]
    """The hash of each rejected text, and its fault."""
    documents: dict[str, list[str]]
    """The id of each document that had a chain rejected, and its texts that were accepted."""

    def code(self, document: str, text_hash: str | None) -> str | None:
        """Why this chain must not ship: a reviewer's fault, or `HELD`. None if it may."""
        if text_hash is None:
            return None
        is_held = document in self.documents and text_hash not in self.documents[document]
        return self.texts.get(text_hash, HELD if is_held else None)


def read_rejections(folder: Path) -> Rejections:
    """Call it before replacing the corpus too: it records which documents were judged."""
    panels = read_reviews(folder)
    texts = {text: faults[0] for text in sorted(panels) if (faults := faults_of(panels[text]))}
    links = sorted(judged_documents(folder)) if texts else []
    documents: dict[str, list[str]] = {name: [] for text, name in links if text in texts}
    for text, name in links:
        if name in documents and is_accepted(panels.get(text, {})):
            documents[name].append(text)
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


def review_verdict(code: str) -> Verdict:
    held = "its earlier chain was rejected; judge this one with `interleave review --held`"
    reason = held if code == HELD else "a reviewer rejected it"
    return Verdict(gate="review", passed=False, code=code, reason=reason)
