"""Reviewers' verdicts, each kept under the hash of the text that was judged."""

import json
import sqlite3
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, TypeVar, get_args

from pydantic import Field

from interleave.storage.database import connect
from schemas.base import Frozen
from schemas.errors import InterleaveError

FORMAT = 2
FILE = "reviews.sqlite"
_TABLES = """
    CREATE TABLE IF NOT EXISTS reviews (
        text_hash TEXT NOT NULL, reviewer TEXT NOT NULL, review TEXT NOT NULL,
        saved TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, PRIMARY KEY (text_hash, reviewer)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS options (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS documents (
        text_hash TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (text_hash, id)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS marks (
        text_hash TEXT NOT NULL, mark TEXT NOT NULL, PRIMARY KEY (text_hash, mark)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS received (
        text_hash TEXT NOT NULL, reviewer TEXT NOT NULL, origin TEXT NOT NULL,
        revision INTEGER NOT NULL, review TEXT NOT NULL, PRIMARY KEY (text_hash, reviewer, origin)
    ) WITHOUT ROWID
"""
_LINK = "INSERT OR IGNORE INTO documents VALUES (?, ?)"
MAX_NOTE = 4000
MAX_NAME = 60

Reason = Literal["wrong-answer", "needless-image", "wrong-image", "leak", "incoherent", "other"]
REASONS: tuple[Reason, ...] = get_args(Reason)
Mark = Literal["needless", "wrong", "helpful"]
ImageKey = Annotated[str, Field(pattern=r"^([1-9][0-9]{0,2}|p[0-9a-f]{8})$")]
"""An image's number in the chain, or `p` and the hash of an image that a gate pruned."""
IMAGE_FAULTS: dict[Mark, Reason] = {"needless": "needless-image", "wrong": "wrong-image"}
_Part = TypeVar("_Part")


class Review(Frozen):
    verdict: Literal["accept", "reject"] | None = None
    reason: Reason | None = None
    note: str = Field(default="", max_length=MAX_NOTE)
    images: dict[ImageKey, Mark] = Field(default_factory=dict)

    @property
    def faults(self) -> list[Reason]:
        """A bad image in the chain is a fault, whatever the verdict says."""
        found: list[Reason] = [self.reason or "other"] if self.verdict == "reject" else []
        marks = (mark for key, mark in self.images.items() if key.isdigit())
        found += [IMAGE_FAULTS[mark] for mark in marks if mark in IMAGE_FAULTS]
        return list(dict.fromkeys(found))

    @property
    def accepts(self) -> bool | None:
        """None for a note or a mark that settles nothing."""
        return False if self.faults else True if self.verdict else None


Panel = Mapping[str, Review]
"""One text's reviews, by reviewer."""


def faults_of(panel: Panel) -> list[Reason]:
    return list(dict.fromkeys(fault for review in panel.values() for fault in review.faults))


def is_accepted(panel: Panel) -> bool | None:
    """One rejection is enough. None if nobody has judged."""
    votes = [review.accepts for review in panel.values() if review.accepts is not None]
    return all(votes) if votes else None


def is_disputed(panel: Panel) -> bool:
    return {True, False} <= {review.accepts for review in panel.values()}


def folded(typed: str) -> str:
    """Letter case, width, spacing and a closing stop do not make another name."""
    return " ".join(unicodedata.normalize("NFKC", typed).lower().split()).rstrip(".")


def reviewer_name(typed: str) -> str:
    name = folded(typed)
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise InterleaveError(f"a reviewer's name has 1 to {MAX_NAME} printable characters")
    return name


def read_reviews(folder: Path, text_hash: str | None = None) -> dict[str, dict[str, Review]]:
    query = (
        "SELECT text_hash, reviewer, review FROM reviews WHERE text_hash = coalesce(?, text_hash)"
    )
    panels: dict[str, dict[str, Review]] = {}
    for text, reviewer, stored in _rows(folder, query, text_hash):
        panels.setdefault(text, {})[reviewer] = Review.model_validate_json(stored)
    return panels


class Change(NamedTuple):
    text_hash: str
    reviewer: str
    after: Review
    before: Review | None = None
    """What its author saw. None for what its origin sent last, if anything."""
    document: str = ""
    origin: str = ""
    """The tab, file or folder that sent it. Of an origin's changes, an older one is passed over."""
    revision: int = 0


class Saved(NamedTuple):
    was: Review
    now: Review
    is_old: bool
    """Its origin had already sent this change, or a later one."""


def save_reviews(folder: Path, changes: Iterable[Change]) -> list[Saved]:
    with closing(_connect(folder, writing=True)) as database, database:
        database.execute("BEGIN IMMEDIATE")
        return [_save(database, change) for change in changes]


def _save(database: sqlite3.Connection, change: Change) -> Saved:
    key, where = (change.text_hash, change.reviewer), "WHERE text_hash = ? AND reviewer = ?"
    found = database.execute(f"SELECT review FROM reviews {where}", key).fetchone()
    was = Review.model_validate_json(found[0]) if found else Review()
    query = f"SELECT revision, review FROM received {where} AND origin = ?"
    revision, sent = database.execute(query, (*key, change.origin)).fetchone() or (-1, "{}")
    last = Review.model_validate_json(sent)
    if change.revision < revision or (change.revision, change.after) == (revision, last):
        return Saved(was, was, is_old=True)
    now = merged(was, change.before or last, change.after)
    if now != was:
        database.execute(f"DELETE FROM reviews {where}", key)
        if now != Review():
            columns = "reviews (text_hash, reviewer, review)"
            database.execute(f"INSERT INTO {columns} VALUES (?, ?, ?)", (*key, _json(now)))
    if change.origin:
        row = *key, change.origin, change.revision, _json(change.after)
        database.execute("INSERT OR REPLACE INTO received VALUES (?, ?, ?, ?, ?)", row)
    if change.document:
        database.execute(_LINK, (change.text_hash, change.document))
    return Saved(was, now, is_old=False)


def _json(review: Review) -> str:
    return review.model_dump_json(exclude_defaults=True)


def merged(current: Review, before: Review, after: Review) -> Review:
    """Changes only what its author changed, and withdraws only a fault that its author saw."""
    reviews = current, before, after
    verdicts = [(each.verdict, each.reason) if each.verdict else None for each in reviews]
    verdict, reason = _picked(verdicts, [e.verdict == "reject" for e in reviews]) or (None, None)
    images = {}
    for key in current.images | after.images:
        marks = [each.images.get(key) for each in reviews]
        if mark := _picked(marks, [each in IMAGE_FAULTS for each in marks]):
            images[key] = mark
    note = current.note
    if before.note != after.note:
        others = note.removesuffix(before.note).rstrip()
        both = others if after.note in others else f"{others}\n{after.note}"
        note = (after.note if others in after.note else both)[-MAX_NOTE:]
    return Review(verdict=verdict, reason=reason, note=note, images=images)


def _picked(values: Sequence[_Part | None], are_faults: Sequence[bool]) -> _Part | None:
    (now, old, wanted), (now_is_fault, _, wants_fault) = values, are_faults
    prevails = now == old or wants_fault or (wanted is not None and not now_is_fault)
    return wanted if old != wanted and prevails else now


def linked_documents(folder: Path) -> set[tuple[str, str]]:
    """(text hash, document id) for judged texts, also those that a rerun has replaced."""
    if not _rows(folder, "SELECT name FROM sqlite_master WHERE name = 'documents'"):
        return set()
    return {(text, name) for text, name in _rows(folder, "SELECT * FROM documents")}


def link_documents(folder: Path, links: Iterable[tuple[str, str]]) -> None:
    with closing(_connect(folder, writing=True)) as database, database:
        database.execute("BEGIN IMMEDIATE")
        database.executemany(_LINK, links)


def remember_marks(folder: Path, marks: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Adds (text hash, mark of its document's content) pairs, and returns all so far."""
    with closing(_connect(folder, writing=True)) as database, database:
        database.execute("BEGIN IMMEDIATE")
        database.executemany("INSERT OR IGNORE INTO marks VALUES (?, ?)", marks)
        return database.execute("SELECT * FROM marks").fetchall()


def remembered_options(folder: Path) -> dict[str, int]:
    return {name: json.loads(value) for name, value in _rows(folder, "SELECT * FROM options")}


def remember_options(folder: Path, options: Mapping[str, int]) -> None:
    """So that every later command means the same batch."""
    with closing(_connect(folder)) as database:
        rows = [(name, json.dumps(value)) for name, value in options.items()]
        database.executemany("INSERT OR REPLACE INTO options VALUES (?, ?)", rows)


def _connect(folder: Path, writing: bool = False) -> sqlite3.Connection:
    """Format 1 lacks three tables. It gains them at the first write, so it opens read-only."""
    database = connect(folder / FILE, FORMAT, _TABLES)
    if writing and database.execute("PRAGMA user_version").fetchone()[0] < FORMAT:
        database.executescript(
            f"BEGIN IMMEDIATE; {_TABLES}; PRAGMA user_version = {FORMAT}; COMMIT"
        )
    return database


def _rows(folder: Path, query: str, *values: str | None) -> list[tuple[str, ...]]:
    if not (folder / FILE).is_file():
        return []
    with closing(_connect(folder)) as database:
        return database.execute(query, values).fetchall()
