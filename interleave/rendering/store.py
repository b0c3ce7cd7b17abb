"""A run's pictures: PNG files named by their hashes, and an index of the steps that show them."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any, Literal, NamedTuple

from interleave.storage.database import connect
from schemas.base import Frozen
from schemas.chain import Step
from schemas.document import Figure
from schemas.files import replacing
from schemas.models import Reply
from schemas.outcome import Outcome
from schemas.tagged import text_hash

FORMAT = 1
FILE = "images.sqlite"
_TABLES = """
    CREATE TABLE IF NOT EXISTS images (
        chain BLOB NOT NULL, step INTEGER NOT NULL, sha256 TEXT NOT NULL, spec TEXT,
        judge TEXT NOT NULL, origin TEXT NOT NULL, prompt INTEGER, completion INTEGER, cost REAL,
        PRIMARY KEY (chain, step)
    );
    CREATE TABLE IF NOT EXISTS verdicts (chain BLOB PRIMARY KEY, stamp TEXT, failure TEXT)
"""
_DIGEST = re.compile("[0-9a-f]{64}")

Origin = Literal["file", "markup", "spec", "scene"]


class Paid(NamedTuple):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0

    def plus(self, more: "Paid | Reply") -> "Paid":
        return Paid(
            self.prompt_tokens + more.prompt_tokens,
            self.completion_tokens + more.completion_tokens,
            self.cost + more.cost,
        )


_FREE = Paid()


class Failure(Frozen):
    id: str
    step: int
    cause: str
    """`stage/code`, for counting."""
    reason: str
    spec: str | None = None
    """The last one that the model wrote."""
    paid: Paid = _FREE


class StoredImage(NamedTuple):
    path: Path
    """A PNG in the run's folder, named by its hash."""
    spec: str | None
    """The JSON that drew it. None for a source's picture file."""
    judge: str = ""
    """The vision model that passed it, if any."""
    origin: Origin = "spec"
    paid: Paid = _FREE

    @property
    def is_written(self) -> bool:
        """By a model."""
        return self.origin in ("spec", "scene")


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
        self._writing = [Lock() for _ in range(16)]

    def of(self, outcome: Outcome) -> dict[int, StoredImage]:
        """By step id. An image that failed, or has not been drawn, is absent."""
        rows = self._rows("SELECT * FROM images WHERE chain = ?", _key(outcome))
        return {
            step: StoredImage(path, spec, judge, origin, Paid(*paid))
            for _, step, digest, spec, judge, origin, *paid in rows
            if (path := self._path(digest)).is_file()
        }

    def put(
        self,
        outcome: Outcome,
        step: int,
        png: bytes,
        spec: str | None = None,
        judge: str = "",
        origin: Origin = "spec",
        paid: Paid = _FREE,
    ) -> StoredImage:
        path = self._path(digest := sha256(png).hexdigest())
        with self._writing[int(digest[0], 16)]:  # Two chains may bring the same picture at once.
            if not path.is_file():
                with replacing(path) as scratch:
                    scratch.write_bytes(png)
        row = _key(outcome), step, digest, spec, judge, origin, *paid
        self._rows(f"INSERT OR REPLACE INTO images VALUES ({', '.join('?' * len(row))})", *row)
        return StoredImage(path, spec, judge, origin, paid)

    def forget(self, outcome: Outcome, step: int) -> None:
        self._rows("DELETE FROM images WHERE chain = ? AND step = ?", _key(outcome), step)

    def keep_only(self, outcomes: Iterable[Outcome]) -> int:
        """Deletes every other chain's pictures, and returns the number of files."""
        wanted = set(map(_key, outcomes))
        for table in "images", "verdicts":
            for (chain,) in self._rows(f"SELECT DISTINCT chain FROM {table}"):
                if chain not in wanted:
                    self._rows(f"DELETE FROM {table} WHERE chain = ?", chain)
        shown = {digest for (digest,) in self._rows("SELECT sha256 FROM images")}
        ours = (path for path in self._files.glob("??/*.png") if _DIGEST.fullmatch(path.stem))
        stale = [path for path in ours if path.stem not in shown]
        for path in stale:
            path.unlink()
        return len(stale)

    def verdict(self, outcome: Outcome, stamp: str) -> Failure | None:
        """The failure that the same models, settings and code would only repeat."""
        query = "SELECT failure FROM verdicts WHERE chain = ? AND stamp = ?"
        found = self._rows(query, _key(outcome), stamp)
        return Failure.model_validate_json(found[0][0]) if found else None

    def put_verdict(self, outcome: Outcome, stamp: str, failure: Failure) -> None:
        row = _key(outcome), stamp, failure.model_dump_json()
        self._rows("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?)", *row)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._connection.execute(query, values).fetchall()

    def _path(self, digest: str) -> Path:
        return self._files / f"{digest[:2]}/{digest}.png"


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
