"""Reviewers' verdicts, each kept under the hash of the text that was judged."""

import json
import sqlite3
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import Field

from interleave.storage.database import connect
from schemas.base import Frozen
from schemas.errors import InterleaveError

FORMAT = 1
FILE = "reviews.sqlite"
_TABLES = """
    CREATE TABLE IF NOT EXISTS reviews (
        text_hash TEXT NOT NULL, reviewer TEXT NOT NULL, review TEXT NOT NULL,
        saved TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, PRIMARY KEY (text_hash, reviewer)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS options (name TEXT PRIMARY KEY, value TEXT NOT NULL)
"""
MAX_NOTE = 4000
MAX_NAME = 60

Reason = Literal["wrong-answer", "needless-image", "wrong-image", "leak", "incoherent", "other"]
REASONS: tuple[Reason, ...] = get_args(Reason)
Mark = Literal["needless", "wrong", "helpful"]
ImageKey = Annotated[str, Field(pattern=r"^([1-9][0-9]{0,2}|p[0-9a-f]{8})$")]
"""An image's number in the chain, or `p` and the hash of an image that a gate pruned."""
IMAGE_FAULTS: dict[Mark, Reason] = {"needless": "needless-image", "wrong": "wrong-image"}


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


def save_reviews(folder: Path, reviews: Iterable[tuple[str, str, Review]]) -> None:
    """Takes (text hash, reviewer, review). An empty review takes the earlier one back."""
    with closing(_connect(folder)) as database, database:
        database.execute("BEGIN IMMEDIATE")
        for text, reviewer, review in reviews:
            database.execute(
                "DELETE FROM reviews WHERE text_hash = ? AND reviewer = ?", (text, reviewer)
            )
            if review != Review():
                database.execute(
                    "INSERT INTO reviews (text_hash, reviewer, review) VALUES (?, ?, ?)",
                    (text, reviewer, review.model_dump_json(exclude_defaults=True)),
                )


def remembered_options(folder: Path) -> dict[str, int]:
    return {name: json.loads(value) for name, value in _rows(folder, "SELECT * FROM options")}


def remember_options(folder: Path, options: Mapping[str, int]) -> None:
    """So that every later command means the same batch."""
    with closing(_connect(folder)) as database:
        rows = [(name, json.dumps(value)) for name, value in options.items()]
        database.executemany("INSERT OR REPLACE INTO options VALUES (?, ?)", rows)


def _connect(folder: Path) -> sqlite3.Connection:
    return connect(folder / FILE, FORMAT, _TABLES)


def _rows(folder: Path, query: str, *values: str | None) -> list[tuple[str, ...]]:
    if not (folder / FILE).is_file():
        return []
    with closing(_connect(folder)) as database:
        return database.execute(query, values).fetchall()
