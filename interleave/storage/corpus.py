"""A finished run's outcomes, one per document, in source order."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from interleave.storage.database import connect
from interleave.storage.finished import run_file
from schemas.errors import InterleaveError
from schemas.files import replacing
from schemas.outcome import Outcome, Status
from schemas.tagged import review_key

FORMAT = 1
FILE = "corpus.sqlite"
REPAIRED = "repaired"
_CACHE_KB = 32_000
"""Holds the index of ids, which fills in no order."""
_TABLES = """
    CREATE TABLE outcomes (
        place INTEGER PRIMARY KEY, id TEXT NOT NULL, status TEXT NOT NULL, outcome TEXT NOT NULL
    );
    CREATE INDEX outcomes_by_id ON outcomes (id);
    CREATE TABLE summaries (
        place INTEGER PRIMARY KEY, id TEXT NOT NULL, source TEXT NOT NULL, status TEXT NOT NULL,
        cause TEXT NOT NULL, title TEXT NOT NULL, text_hash TEXT, score REAL, pruned TEXT NOT NULL
    )
"""


class Summary(NamedTuple):
    """Enough of an outcome to sample, filter and count by, and far quicker to read."""

    place: int
    id: str
    source: str
    status: Status
    cause: str
    title: str
    text_hash: str | None
    score: float | None
    """The lowest gain score among the chain's images, or among those pruned if it has none."""
    pruned: str
    """Each fault's `gate/code`, between spaces. Those of a repair are `repaired/gate/code`."""


def _summary(place: int, outcome: Outcome) -> Summary:
    scored = [each for each in outcome.verdicts if each.gate == "gain" and "score" in each.scores]
    scored = [each for each in scored if each.passed] or scored
    faults = {f"{each.gate}/{each.code}" for each in outcome.verdicts if not each.passed}
    faults |= {f"{REPAIRED}/{e.gate}/{e.code}" for e in outcome.draft_verdicts if not e.passed}
    return Summary(
        place,
        outcome.id,
        outcome.source,
        outcome.status,
        outcome.cause,
        outcome.document.title if outcome.document else "",
        review_key(outcome.chain) if outcome.chain else None,
        min((each.scores["score"] for each in scored), default=None),
        " ".join(sorted(faults - {outcome.cause})),
    )


class Corpus:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def put(self, place: int, outcome: Outcome) -> None:
        row = place, outcome.id, outcome.status, outcome.model_dump_json(exclude_defaults=True)
        self._connection.execute("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?)", row)
        marks = ", ".join("?" * len(summary := _summary(place, outcome)))
        self._connection.execute(f"INSERT OR REPLACE INTO summaries VALUES ({marks})", summary)

    def copy(self, places: range, shift: int) -> None:
        """From the corpus that this one will replace."""
        kept = {"outcomes": "id, status, outcome", "summaries": ", ".join(Summary._fields[1:])}
        for table, columns in kept.items():
            self._connection.execute(
                f"INSERT INTO {table} SELECT place + ?, {columns} FROM earlier.{table} "
                "WHERE place >= ? AND place < ?",
                (shift, places.start, places.stop),
            )

    def summaries(self, status: Status | None = None) -> Iterator[Summary]:
        query = "SELECT * FROM summaries WHERE status = coalesce(?, status) ORDER BY place"
        return map(Summary._make, self._connection.execute(query, (status,)))

    def outcomes(self, status: Status | None = None) -> Iterator[Outcome]:
        query = "SELECT outcome FROM outcomes WHERE status = coalesce(?, status) ORDER BY place"
        for (stored,) in self._connection.execute(query, (status,)):
            yield Outcome.model_validate_json(stored)

    def placed(self) -> Iterator[tuple[int, Outcome]]:
        query = "SELECT place, outcome FROM outcomes ORDER BY place"
        for place, stored in self._connection.execute(query):
            yield place, Outcome.model_validate_json(stored)

    def holders(self, text_hashes: Iterable[str]) -> set[tuple[str, str]]:
        """(text hash, id) of each chain that has one of these texts."""
        wanted = "SELECT value FROM json_each(?)"
        query = f"SELECT text_hash, id FROM summaries WHERE text_hash IN ({wanted})"
        return set(self._connection.execute(query, (json.dumps(list(text_hashes)),)))

    def chain_texts(self) -> Iterator[tuple[int, str]]:
        """Each chain's place and words, far quicker than from its outcome."""
        steps = "json_each(outcome, '$.chain.steps')"
        words = f"SELECT group_concat(json_extract(value, '$.text'), ' ') FROM {steps}"
        return self._connection.execute(f"SELECT place, coalesce(({words}), '') FROM outcomes")

    def clear(self) -> None:
        self._connection.execute("DELETE FROM outcomes")
        self._connection.execute("DELETE FROM summaries")

    def places(self, status: Status) -> list[int]:
        query = "SELECT place FROM summaries WHERE status = ? ORDER BY place"
        return [place for (place,) in self._connection.execute(query, (status,))]

    def at(self, place: int) -> Outcome:
        query = "SELECT outcome FROM outcomes WHERE place = ?"
        return Outcome.model_validate_json(self._connection.execute(query, (place,)).fetchone()[0])

    def find(self, name: str) -> Outcome:
        """By its id, or by a part of the id that only one document has."""
        for condition in ("id = ?", "instr(id, ?)"):
            query = f"SELECT place, id FROM outcomes WHERE {condition} LIMIT 4"
            found = self._connection.execute(query, (name,)).fetchall()
            if len(found) == 1:
                return self.at(found[0][0])
        if found:
            listed = ", ".join(each for _, each in found)
            raise InterleaveError(f"{name} matches several ids, such as {listed}")
        raise InterleaveError(f"this run has no document {name}")


@contextmanager
def read_corpus(folder: Path) -> Iterator[Corpus]:
    with closing(connect(run_file(folder, FILE), FORMAT, _TABLES)) as connection:
        yield Corpus(connection)


@contextmanager
def rebuild_corpus(folder: Path) -> Iterator[Corpus]:
    """The earlier corpus stays readable until the new one is complete."""
    if has_earlier := (folder / FILE).exists():
        connect(folder / FILE, FORMAT, _TABLES).close()
    with (
        replacing(folder / FILE) as scratch,
        closing(connect(scratch, FORMAT, _TABLES)) as database,
    ):
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN")
        database.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
        if has_earlier:
            database.execute("ATTACH ? AS earlier", (str(folder / FILE),))
        yield Corpus(database)
        database.execute("COMMIT")
