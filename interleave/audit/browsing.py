"""Filtering the whole corpus."""

import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Lock
from typing import Any, Literal
from weakref import finalize

from pydantic import NonNegativeInt

from interleave.audit.audited import AuditedRun
from interleave.publishing.rejections import HELD, read_rejections
from interleave.storage.corpus import Summary, read_corpus
from interleave.storage.reviews import (
    Panel,
    Review,
    is_accepted,
    is_disputed,
    read_reviews,
    reviewer_name,
)
from schemas.base import Frozen

PAGE = 100


class Filter(Frozen):
    reviewer: str
    search: str = ""
    source: str = ""
    status: str = ""
    gate: str = ""
    """A fault's `gate/code` or a beginning of it, such as `critic` or `repaired`."""
    low: float | None = None
    high: float | None = None
    verdict: Literal["", "unjudged", "accepted", "rejected", "disputed", "held"] = ""
    order: Literal["", "lowest", "highest"] = ""
    offset: NonNegativeInt = 0


class Search:
    """Finds words in ids, titles and chains. At the first search it copies them to a scratch
    database, as they would crowd the memory, and the corpus holds several times as much."""

    def __init__(self, folder: Path, chains: Sequence[Summary]) -> None:
        self._folder, self._chains = folder, chains
        self._database: sqlite3.Connection | None = None
        self._lock = Lock()

    def places(self, words: Sequence[str]) -> set[int]:
        query = f"SELECT place FROM texts WHERE {' AND '.join(['instr(text, ?)'] * len(words))}"
        with self._lock:
            self._database = self._database or self._copied()
            return {place for (place,) in self._database.execute(query, words)}

    def _copied(self) -> sqlite3.Connection:
        names = {each.place: f"{each.id} {each.title}" for each in self._chains}
        database = sqlite3.connect("", check_same_thread=False)
        finalize(self, database.close)
        with database, read_corpus(self._folder) as corpus:
            database.execute("CREATE TABLE texts (place INTEGER PRIMARY KEY, text TEXT)")
            rows = ((at, f"{names.get(at)} {text}".casefold()) for at, text in corpus.chain_texts())
            database.executemany("INSERT INTO texts VALUES (?, ?)", rows)
        return database


def _as_reported(run: AuditedRun) -> list[Summary]:
    """A chain that reviewers keep out is rejected, as in the report."""
    rejections = read_rejections(run.folder)
    if not rejections.texts:
        return run.summaries
    return [
        each._replace(status="rejected", cause=f"review/{code}")
        if each.status == "accepted" and (code := rejections.code(each.id, each.text_hash))
        else each
        for each in run.summaries
    ]


def facets(run: AuditedRun) -> dict[str, Any]:
    chains, gates = _as_reported(run), Counter[str]()
    for (cause, faults), count in Counter((e.cause, e.pruned) for e in chains).items():
        codes = [code.split("/") for code in f"{cause} {faults}".split()]
        starts = {"/".join(code[:end]) for code in codes for end in range(1, len(code) + 1)}
        gates.update(dict.fromkeys(starts, count))
    counts = {
        "source": Counter(each.source for each in chains),
        "status": Counter[str](each.status for each in chains),
        "gate": gates,
    }
    return {
        "facets": {name: sorted(found.items()) for name, found in counts.items()},
        "scored": any(each.score is not None for each in chains),
    }


def browse(run: AuditedRun, search: Search, wanted: Filter) -> dict[str, Any]:
    panels, reviewer = read_reviews(run.folder), reviewer_name(wanted.reviewer)
    verdicts = {text: _verdict(panel) for text, panel in panels.items()}
    found = _matching(_as_reported(run), wanted)
    if wanted.verdict:
        also = {"unjudged": HELD, "rejected": "disputed"}.get(wanted.verdict, wanted.verdict)
        kinds = wanted.verdict, also
        found = [each for each in found if _standing(run, verdicts, each) in kinds]
    if words := wanted.search.casefold().split():
        places = search.places(words)
        found = [each for each in found if each.place in places]
    if wanted.order:
        sign = 1 if wanted.order == "lowest" else -1
        found = sorted(found, key=lambda each: 2 if each.score is None else sign * each.score)

    def row(chain: Summary) -> dict[str, Any]:
        text, standing = run.key_of(chain), _standing(run, verdicts, chain)
        own = panels.get(text, {}).get(reviewer, Review())
        is_blind = text in run.sampled and not own.verdict and standing != HELD
        shown = {
            "status": chain.status,
            "score": chain.score,
            "gates": f"{chain.cause} {chain.pruned}".strip(),
            "verdict": None if standing == "unjudged" else standing,
        }
        named = run.entry(chain) | {"title": chain.title, "source": chain.source}
        return named | {"blind": is_blind} | ({"status": "hidden"} if is_blind else shown)

    rows = found[wanted.offset : wanted.offset + PAGE]
    return {"total": len(found), "page": PAGE, "rows": list(map(row, rows))}


def _verdict(panel: Panel) -> str:
    names = {True: "accepted", False: "rejected", None: "unjudged"}
    return "disputed" if is_disputed(panel) else names[is_accepted(panel)]


def _standing(run: AuditedRun, verdicts: Mapping[str, str], chain: Summary) -> str:
    if chain.cause == f"review/{HELD}":
        return HELD
    return verdicts.get(run.key_of(chain), "unjudged")


def _matching(found: list[Summary], wanted: Filter) -> list[Summary]:
    if source := wanted.source:
        found = [each for each in found if each.source == source]
    if status := wanted.status:
        found = [each for each in found if each.status == status]
    if (low := wanted.low) is not None:
        found = [each for each in found if each.score is not None and each.score >= low]
    if (high := wanted.high) is not None:
        found = [each for each in found if each.score is not None and each.score <= high]
    if gate := wanted.gate:
        whole, start = f" {gate} ", f" {gate}/"
        listed = ((each, f" {each.cause} {each.pruned} ") for each in found)
        found = [each for each, codes in listed if whole in codes or start in codes]
    return found
