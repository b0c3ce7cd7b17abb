"""Questions in JSON: a row to a line, or one document that wraps the rows."""

import json
import re
from pathlib import Path
from typing import Any

from interleave.gating.benchmarks.rows import Found, questions_of, rank_of, text_of, words_of


def json_questions(path: Path) -> Found:
    """Also a single JSON document: files of either kind ship under either name."""
    text, decoder = text_of(path), json.JSONDecoder()
    values, end, line = [], 0, 1
    while token := re.compile(r"\S").search(text, end):
        line += text.count("\n", end, token.start())
        value, end = decoder.raw_decode(text, token.start())
        values.append((f"line {line}", value))
        line += text.count("\n", token.start(), end)
    if len(values) == 1 and not _is_row(values[0][1]):
        rows = _rows_in(values[0][1])
        values = [(f"row {number}", row) for number, row in enumerate(rows, 1)]
    return questions_of(values)


def _is_row(value: Any) -> bool:
    return isinstance(value, dict) and any(
        # Under a plural name stands a list of rows.
        rank_of(key) is not None
        and words_of(cell)
        and not (isinstance(cell, list) and _is_plural(key))
        for key, cell in value.items()
    )


def _is_plural(key: str) -> bool:
    return key.strip().lower().endswith("s")


def _rows_in(value: Any) -> list[Any]:
    """The rows of a list, or of any wrapping: `{"examples": [...]}`, splits, rows by id."""
    if _is_row(value):
        return [value]
    if isinstance(value, list):
        if any(map(_is_row, value)) or all(isinstance(each, str) for each in value):
            return value
        return [row for each in value for row in _rows_in(each)]
    if not isinstance(value, dict):
        return []
    # Lists of words under other keys are tags or choices.
    return [
        row
        for key, each in value.items()
        for row in _rows_in(each)
        if not isinstance(row, str) or rank_of(key) is not None
    ]
