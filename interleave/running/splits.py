"""Keeps a problem and its twins in one split, by giving them one section."""

import json
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from gates.duplicates import Twins, problem_words, twin_fingerprint_of
from interleave.publishing.decisions import OVER_SHARE
from interleave.storage.corpus import FILE, Corpus, read_corpus
from interleave.storage.replay import read_replay
from interleave.storage.shards import split_of
from schemas.document import Document, work_of
from schemas.files import write_lines
from schemas.outcome import WAITING

_SETTLED = ".settled.json"


class Placing(NamedTuple):
    """What decides a document's section."""

    section: str
    work: str = ""
    """Of a passage."""
    problem: bytes = b""
    """The fingerprint of an example, an exercise or a variant."""
    is_variant: bool = False
    """It cannot leave its seed's section."""

    @classmethod
    def of(cls, document: Document) -> "Placing":
        if document.is_narrative:
            return cls(document.section, work_of(document.id))
        if document.form in ("example", "exercise", "variant"):
            problem = twin_fingerprint_of(problem_words(document))
            return cls(document.section, "", problem, document.form == "variant")
        return cls(document.section)


class Sections:
    """Offer it the documents of earlier runs first, so that none of those moves."""

    def __init__(self, validation_share: float) -> None:
        self._share = validation_share
        self._problems = Twins()
        self._works: dict[str, str] = {}

    def of(self, document: Document) -> str | None:
        """None for a problem that has twins in both splits, and so can be in neither."""
        return self.place(Placing.of(document))

    def place(self, placing: Placing) -> str | None:
        if placing.work:
            return self._works.setdefault(placing.work, placing.section)
        own = [placing.section] if placing.is_variant else []

        def agree(sections: list[str]) -> bool:
            return len({split_of(each, self._share) for each in sections + own}) == 1

        group = self._problems.join(placing.problem, placing.section, agree)
        return placing.section if own and group else group


def is_used(status: str, cause: str) -> bool:
    """It gives a chain or decision samples."""
    return status == "accepted" or cause == OVER_SHARE


def placings(folder: Path, only: Container[str] | None = None) -> Iterator[tuple[str, Placing]]:
    """Of a run's used documents, after each one's id. Generated tasks have no twins."""
    with read_corpus(folder) as corpus, read_replay(folder) as replay:
        for each in corpus.summaries():
            is_wanted = each.source != "tasks" and (only is None or each.id in only)
            if not (is_wanted and is_used(each.status, each.cause)):
                continue
            if replay and (found := replay.find("place", each.place)):
                yield each.id, Placing._make(found[1].settling[-1])
            elif document := corpus.at(each.place).document:
                yield each.id, Placing.of(document)


class Settled:
    """The documents of a folder's last finished run.

    Those of an unfinished one may still move, or the order of its batches would decide a split.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._file = folder, folder / _SETTLED
        self._ids = set(json.loads(self._file.read_bytes())) if self._file.is_file() else None

    def __iter__(self) -> Iterator[tuple[str, Placing]]:
        if (self._folder / FILE).is_file():
            yield from placings(self._folder, self._ids)

    def record(self, corpus: Corpus) -> None:
        """Just before this corpus takes the last one's place."""
        if any(each.cause.startswith(WAITING) for each in corpus.summaries("skipped")):
            write_lines(self._file, [json.dumps([name for name, _ in self])])
        else:
            self._file.unlink(missing_ok=True)
