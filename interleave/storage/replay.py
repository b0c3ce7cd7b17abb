"""What was worked out from each row of the corpus, so that a rerun need not open the rows that
have not changed. It can always be deleted."""

import marshal
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from interleave.storage import corpus
from interleave.storage.database import connect
from interleave.storage.stamps import code_stamp, file_state, stamp_of
from schemas.files import replacing

FORMAT = 1
FILE = "replay.sqlite"
_TABLES = """
    CREATE TABLE traces (place INTEGER PRIMARY KEY, key, basis, share, screened, settling, entry);
    CREATE TABLE tokens (text TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID;
    CREATE TABLE corpus (stamp)
"""
_UNSAFELY = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN"

Facts = tuple[Any, ...]
"""Of numbers, strings, bytes and plain tuples or lists of those."""


class Trace(NamedTuple):
    """How a row came about."""

    key: str = ""
    """Stamps its document and the settings."""
    basis: str = ""
    """Stamps all else that it rests on. Empty if it must be made again."""
    share: str = ""
    """Its part of triage's reply."""
    screened: Facts = ()
    settling: Facts = ()


class Replay:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def put(self, place: int, trace: Trace, entry: Facts) -> None:
        facts = (marshal.dumps(tuple(each)) for each in (trace.screened, trace.settling, entry))
        query = "INSERT OR REPLACE INTO traces VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._connection.execute(query, (place, *trace[:3], *facts))

    def find(self, by: Literal["key", "place"], value: str | int) -> tuple[int, Trace] | None:
        query = f"SELECT place, key, basis, share, screened, settling FROM traces WHERE {by} = ?"
        if not (row := self._connection.execute(query, (value,)).fetchone()):
            return None
        place, key, basis, share, screened, settling = row
        return place, Trace(key, basis, share, marshal.loads(screened), marshal.loads(settling))

    def entries(self) -> Iterator[tuple[int, Facts]]:
        rows = self._connection.execute("SELECT place, entry FROM traces ORDER BY place")
        return ((place, marshal.loads(entry)) for place, entry in rows)

    def copy(self, places: range, shift: int) -> None:
        """From the earlier one."""
        self._connection.execute(
            "INSERT INTO traces SELECT place + ?, key, basis, share, screened, settling, entry "
            "FROM earlier.traces WHERE place >= ? AND place < ?",
            (shift, places.start, places.stop),
        )

    def clear(self) -> None:
        self._connection.execute("DELETE FROM traces")

    def tokens(self, text: str, tokenizer: str, count: Callable[[str], int]) -> int:
        key = stamp_of(tokenizer, text)
        query = "SELECT count FROM tokens WHERE text = ?"
        if not (row := self._connection.execute(query, (key,)).fetchone()):
            row = (count(text),)
            self._connection.execute("INSERT INTO tokens VALUES (?, ?)", (key, *row))
        return int(row[0])


@contextmanager
def read_replay(folder: Path) -> Iterator[Replay | None]:
    """None unless it goes with this very corpus and code."""
    if not (folder / FILE).is_file():
        yield None
        return
    with closing(connect(folder / FILE, FORMAT, _TABLES)) as database, database:
        database.execute("BEGIN")
        is_current = database.execute("SELECT * FROM corpus").fetchall() == [(_stamp(folder),)]
        yield Replay(database) if is_current else None


@contextmanager
def rebuild_replay(folder: Path, has_earlier: bool) -> Iterator[Replay]:
    """Enter it before `rebuild_corpus`, since it stamps the finished corpus."""
    with (
        replacing(folder / FILE) as scratch,
        closing(connect(scratch, FORMAT, _TABLES)) as database,
    ):
        database.executescript(_UNSAFELY)
        if has_earlier:
            database.execute("ATTACH ? AS earlier", (str(folder / FILE),))
            database.execute("INSERT INTO tokens SELECT * FROM earlier.tokens")
        yield Replay(database)
        database.execute("CREATE INDEX main.traces_by_key ON traces (key)")
        database.execute("INSERT INTO corpus VALUES (?)", (_stamp(folder),))
        database.execute("COMMIT")


def _stamp(folder: Path) -> str:
    return stamp_of(code_stamp(), sys.version, file_state(str(folder / corpus.FILE)))
