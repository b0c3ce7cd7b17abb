"""A JSON Lines file, a CSV file or a workbook as cells under our own column names."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sources.oogiri.columns import Columns, places_of, plain_name, roles_of
from sources.texts import Refusal, Rows, read_sheet, read_text

SUFFIXES = ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx"
_MAX_BYTES = 1 << 30
_TITLE_ROWS = 20


class Cells(NamedTuple):
    line: int
    values: dict[str, object]
    fault: str = ""


class _Header(NamedTuple):
    """The best is the greatest."""

    known: int
    width: int
    nearness: int
    """Its place among the rows, negated."""


def read_table(path: Path, columns: Columns) -> list[Cells]:
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        rows = list(_sheet(path, columns))
    elif not (text := read_text(path, _MAX_BYTES)).strip():
        raise Refusal("is empty")
    elif suffix in (".jsonl", ".ndjson"):
        rows = list(_json_lines(text, columns))
    else:
        rows = list(_delimited(text, columns))
    if not rows:
        raise Refusal("has no rows")
    return rows


def _json_lines(text: str, columns: Columns) -> Iterator[Cells]:
    if text.lstrip().startswith("["):
        raise Refusal("is a JSON array; write one object to a line")
    lines = enumerate(text.split("\n"), 1)
    rows = [(number, _object(line)) for number, line in lines if line.strip()]
    names = list({name: None for _, row in rows for name in row or ()})
    if not names:
        raise Refusal("has no line that is a JSON object")
    # Rows may spell one name in several ways.
    distinct = list({plain_name(name): name for name in names}.values())
    roles = {
        plain_name(distinct[place]): role for role, place in places_of(distinct, columns).items()
    }
    wanted = {name: roles[plain_name(name)] for name in names if plain_name(name) in roles}
    for number, row in rows:
        if row is None:
            yield Cells(number, {}, "is not a JSON object")
        else:
            yield Cells(number, {wanted[name]: row[name] for name in row if name in wanted})


def _object(line: str) -> dict[str, object] | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _delimited(text: str, columns: Columns) -> Iterator[Cells]:
    """The delimiter that is meant is the one that gives the best header."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))

    def merit(delimiter: str) -> _Header:
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        return _best_header(list(islice(rows, _TITLE_ROWS)), columns)

    delimiter = max(",;\t|", key=merit)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, lines = [], [1]
    try:
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise Refusal(f"line {lines[-1]} has a stray quotation mark ({error})") from None
    return _below_header(rows, lines, columns)


def _sheet(path: Path, columns: Columns) -> Iterator[Cells]:
    rows = read_sheet(path, _MAX_BYTES, lambda rows: _best_header(rows, columns).known > 1)
    if not rows:
        raise Refusal("is empty")
    return _below_header(rows, range(1, len(rows) + 1), columns)


def _best_header(rows: Rows, columns: Columns) -> _Header:
    return max(
        _Header(sum(bool(roles_of(str(cell), columns)) for cell in row), len(row), -place)
        for place, row in enumerate(rows[:_TITLE_ROWS])
    )


def _below_header(rows: Rows, lines: Sequence[int], columns: Columns) -> Iterator[Cells]:
    """Titles above the header, empty rows and repeats of the header are passed over."""
    start = -_best_header(rows, columns).nearness
    header = rows[start]
    places = places_of([str(cell) for cell in header], columns)
    for row, line in zip(rows[start:], lines[start:], strict=False):
        if row == header or _is_blank(row):
            continue
        if _is_blank(row[len(header) :]):
            yield Cells(line, {role: row[at] for role, at in places.items() if at < len(row)})
        else:
            yield Cells(line, {}, "has more cells than the header; quote its text")


def _is_blank(cells: Sequence[object]) -> bool:
    return not any(str(cell).strip() for cell in cells)
