"""Finds the question in a row, whatever its benchmark calls the column."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sources.texts import read_text

Found = Iterator[tuple[str, str]]
"""Where in the file each question stands, and its text."""

# A file with a `question` and a `prompt` asks the first, and wraps it for a model in the second.
_RANKS = (("question", "problem"), ("prompt", "input", "query"))
_COLUMN = re.compile(r"(question|problem|prompt|input|query)(?:s|[ _-]?(?:text|statement))?")
_MAX_BYTES = 1 << 30
NO_COLUMN = "no question, problem, prompt, input or query column with text in it"


def text_of(path: Path) -> str:
    return read_text(path, _MAX_BYTES)


def questions_of(rows: Iterable[tuple[str, Any]]) -> Found:
    for place, row in rows:
        if not row:
            continue
        if isinstance(row, str):
            yield place, row
        elif isinstance(row, dict):
            yield place, _question(place, row)
        else:
            raise ValueError(f"{place} is neither an object nor a text")


def _question(place: str, row: Mapping[str, Any]) -> str:
    ranked = [(rank, key) for key in row if (rank := rank_of(key)) is not None]
    if not ranked:
        raise ValueError(f"{place} has {NO_COLUMN}, only {', '.join(row)}")
    # A `problem` column may only number the rows.
    filled = [(rank, key) for rank, key in ranked if re.search(r"[^\d\s.]", words_of(row[key]))]
    best = {words_of(row[key]): key.strip() for rank, key in filled if rank == min(filled)[0]}
    if len(best) > 1:
        raise ValueError(f"{place} could ask its {' or its '.join(best.values())}; rename one")
    return next(iter(best), "")


def words_of(cell: Any) -> str:
    """A text, a question's `stem`, or the turns of a conversation."""
    match cell:
        case str():
            return cell
        case {"role": "system" | "assistant"}:
            return ""
        case {"stem": inner} | {"text": inner} | {"content": inner}:
            return words_of(inner)
        case list():
            return "\n".join(map(words_of, cell))
    return ""


def rank_of(column: str) -> int | None:
    match = _COLUMN.fullmatch(column.strip().lower())
    return next(rank for rank, names in enumerate(_RANKS) if match[1] in names) if match else None
