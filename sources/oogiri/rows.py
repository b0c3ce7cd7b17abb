"""One person's answer, with what identifies its prompt."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from schemas.game import Task
from sources.oogiri.columns import Columns
from sources.oogiri.likes import likes_reader
from sources.oogiri.tables import Cells, read_table
from sources.texts import without_controls

_MAX_CHARACTERS = 2000
_TASKS: dict[str, Task] = {"T2T": "T2T", "I2T": "I2T", "IT2T": "IT2T"}


class Row(NamedTuple):
    answer: str
    likes: float | None
    question: str
    picture: str
    contest: str
    description: str
    task: Task | None
    language: str


class BadRow(NamedTuple):
    line: int
    reason: str


def read_rows(path: Path, columns: Columns) -> Iterator[Row | BadRow]:
    table = read_table(path, columns)
    likes = likes_reader(cells.values.get("likes") for cells in table)
    for cells in table:
        try:
            yield _row(cells, likes)
        except ValueError as error:
            yield BadRow(cells.line, str(error))


def _row(cells: Cells, read_likes: Callable[[object], float | None]) -> Row:
    if cells.fault:
        raise ValueError(cells.fault)
    texts = {role: _text(role, cell) for role, cell in cells.values.items() if role != "likes"}
    try:
        likes = read_likes(cells.values.get("likes"))
    except ValueError:
        raise ValueError(f"its likes are no number: {cells.values['likes']!r:.40}") from None
    row = Row(
        answer=texts.get("answer", ""),
        likes=likes,
        question=texts.get("question", ""),
        picture=_id(texts.get("picture", "")),
        contest=_id(texts.get("contest", "")),
        description=texts.get("description", ""),
        task=_TASKS.get(texts.get("task", "").upper()),
        language=texts.get("language", ""),
    )
    if not row.answer:
        raise ValueError("has no answer")
    if not (row.question or row.picture or row.contest):
        raise ValueError("has neither a question nor a picture")
    return row


def _text(role: str, cell: object) -> str:
    if isinstance(cell, list | dict | bool):
        raise ValueError(f"its {role} is not text")
    # Pandas writes a missing value as NaN.
    if cell is None or cell != cell:
        return ""
    text = without_controls(str(cell)).strip()
    if role != "picture":  # A file's name stays as it is spelt.
        text = normalize("NFC", text).replace("\xa0", " ")
    if len(text) > _MAX_CHARACTERS:
        raise ValueError(f"its {role} is over {_MAX_CHARACTERS:,} characters long")
    return text


def _id(text: str) -> str:
    """A spreadsheet turns 511 into 511.0, and Windows writes its own slashes."""
    return re.sub(r"^(\d+)\.0+$", r"\1", text).replace("\\", "/")
