"""A run's pictures: PNG files named by their hashes, and an index of the steps that show them."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from interleave.database import connect
from interleave.files import replacing
from schemas.chain import Step
from schemas.document import Figure
from schemas.outcome import Outcome
from schemas.tagged import text_hash

FORMAT = 1
FILE = "images.sqlite"
_TABLES = """
    CREATE TABLE IF NOT EXISTS images (
        chain BLOB NOT NULL, step INTEGER NOT NULL, sha256 TEXT NOT NULL, spec TEXT,
        judge TEXT NOT NULL, PRIMARY KEY (chain, step)
    ) WITHOUT ROWID
"""


class StoredImage(NamedTuple):
    path: Path
    """A PNG in the run's folder, named by its hash."""
    spec: str | None
    """The JSON that drew it. None for a source's picture file."""
    judge: str = ""
    """The vision model that passed it, if any."""


def image_steps(outcome: Outcome) -> list[Step]:
    return [step for step in outcome.chain.steps if step.tag == "IMAGE"] if outcome.chain else []


def figure_of(outcome: Outcome, step: Step) -> Figure | None:
    figures = outcome.document.figures if outcome.document else ()
    return next((figure for figure in figures if figure.id == step.figure), None)


def _key(outcome: Outcome) -> bytes:
    """A chain whose words or source figures have changed has no pictures."""
    shown = [(step.id, figure_of(outcome, step)) for step in image_steps(outcome)]
    figures = [(step, figure and (figure.sha256, figure.markup)) for step, figure in shown]
    words = text_hash(outcome.chain.steps if outcome.chain else ())
    return sha256(json.dumps([outcome.id, words, figures]).encode()).digest()[:16]


class ImageStore:
    """Safe to use from any thread."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self._files = folder / "images"
        self._connection = connection
        self._lock = Lock()
        self._writing = Lock()

    def of(self, outcome: Outcome) -> dict[int, StoredImage]:
        """By step id. An image that failed, or has not been drawn, is absent."""
        query = "SELECT step, sha256, spec, judge FROM images WHERE chain = ?"
        with self._lock:
            rows = self._connection.execute(query, (_key(outcome),)).fetchall()
        return {
            step: StoredImage(path, spec, judge)
            for step, digest, spec, judge in rows
            if (path := self._path(digest)).is_file()
        }

    def put(
        self, outcome: Outcome, step: int, png: bytes, spec: str | None = None, judge: str = ""
    ) -> StoredImage:
        path = self._path(digest := sha256(png).hexdigest())
        with self._writing:  # Two chains may bring the same picture at once.
            if not path.is_file():
                with replacing(path) as scratch:
                    scratch.write_bytes(png)
        row = _key(outcome), step, digest, spec, judge
        with self._lock:
            self._connection.execute("INSERT OR REPLACE INTO images VALUES (?, ?, ?, ?, ?)", row)
        return StoredImage(path, spec, judge)

    def forget(self, outcome: Outcome, step: int) -> None:
        with self._lock:
            query = "DELETE FROM images WHERE chain = ? AND step = ?"
            self._connection.execute(query, (_key(outcome), step))

    def _path(self, digest: str) -> Path:
        return self._files.joinpath(digest[:2], f"{digest}.png")


@contextmanager
def read_images(folder: Path) -> Iterator[ImageStore]:
    """Empty if the run has not been rendered."""
    index = folder / FILE if (folder / FILE).is_file() else Path(":memory:")
    with closing(connect(index, FORMAT, _TABLES)) as connection:
        yield ImageStore(folder, connection)


@contextmanager
def write_images(folder: Path) -> Iterator[ImageStore]:
    with closing(connect(folder / FILE, FORMAT, _TABLES)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        yield ImageStore(folder, connection)
