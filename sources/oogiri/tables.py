"""A JSON Lines file, a CSV file or a workbook as cells under our own column names."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sources.oogiri.columns import Columns, places_of, roles_of
from sources.tables import (
    IsColumn,
    Rows,
    header_of,
    is_blank,
    plain_name,
    read_sheet,
    separated_rows,
    separator_of,
)
from sources.texts import Refusal, read_text

SUFFIXES = ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx"
_MAX_BYTES = 1 << 30


class Cells(NamedTuple):
    line: int
    values: dict[str, object]
    fault: str = ""


def read_table(path: Path, columns: Columns) -> list[Cells]:
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        rows = list(_sheet(path, columns))
    elif not (text := read_text(path, _MAX_BYTES)).strip():
        raise Refusal("is empty")
    elif suffix in (".jsonl", ".ndjson"):
        rows = list(_json_lines(text, columns))
    else:
        rows = list(_separated(text, columns))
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


def _separated(text: str, columns: Columns) -> Iterator[Cells]:
    separator = separator_of(text, _knowing(columns))
    lines, rows = zip(*separated_rows(text, separator), strict=True)
    return _below_header(rows, lines, columns)


def _sheet(path: Path, columns: Columns) -> Iterator[Cells]:
    rows = read_sheet(path, _MAX_BYTES, lambda rows: header_of(rows, _knowing(columns)).known > 1)
    if not rows:
        raise Refusal("is empty")
    return _below_header(rows, range(1, len(rows) + 1), columns)


def _knowing(columns: Columns) -> IsColumn:
    return lambda name: bool(roles_of(name, columns))


def _below_header(rows: Rows, lines: Sequence[int], columns: Columns) -> Iterator[Cells]:
    """Titles above the header, empty rows and repeats of the header are passed over."""
    start = header_of(rows, _knowing(columns)).place
    header = rows[start]
    places = places_of([str(cell) for cell in header], columns)
    for row, line in zip(rows[start:], lines[start:], strict=False):
        if row == header or is_blank(row):
            continue
        if is_blank(row[len(header) :]):
            yield Cells(line, {role: row[at] for role, at in places.items() if at < len(row)})
        else:
            yield Cells(line, {}, "has more cells than the header; quote its text")
