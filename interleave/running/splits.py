"""Keeps a problem and its twins in one split, by giving them one section."""

import json
from collections.abc import Container, Iterator
from pathlib import Path

from gates.duplicates import Twins, problem_words
from interleave.publishing.decisions import OVER_SHARE
from interleave.storage.corpus import FILE, Corpus, read_corpus
from interleave.storage.shards import split_of
from schemas.document import Document, work_of
from schemas.files import write_lines
from schemas.outcome import WAITING

_SETTLED = ".settled.json"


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


def split_documents(folder: Path, only: Container[str] | None = None) -> Iterator[Document]:
    """Those that gave a run its chains and decision samples. Generated tasks have no twins."""
    with read_corpus(folder) as corpus:
        for each in corpus.summaries():
            is_used = each.status == "accepted" or each.cause == OVER_SHARE
            is_wanted = is_used and each.source != "tasks" and (only is None or each.id in only)
            if is_wanted and (document := corpus.at(each.place).document):
                yield document


class Settled:
    """The documents of a folder's last finished run.

    Those of an unfinished one may still move, or the order of its batches would decide a split.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._file = folder, folder / _SETTLED
        self._ids = set(json.loads(self._file.read_bytes())) if self._file.is_file() else None

    def __iter__(self) -> Iterator[Document]:
        if (self._folder / FILE).is_file():
            yield from split_documents(self._folder, self._ids)

    def record(self, corpus: Corpus) -> None:
        """Just before this corpus takes the last one's place."""
        if any(each.cause.startswith(WAITING) for each in corpus.summaries("skipped")):
            write_lines(self._file, [json.dumps([each.id for each in self])])
        else:
            self._file.unlink(missing_ok=True)
