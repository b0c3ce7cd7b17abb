"""A JSON Lines or CSV file as cells under our own column names."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sources.settings import Column

if TYPE_CHECKING:
    from _csv import Reader

Columns = Mapping[Column, str]

SUFFIXES = ".jsonl", ".ndjson", ".csv", ".tsv"
_MAX_BYTES = 1 << 30
_TITLE_ROWS = 20
_USUAL: dict[Column, str] = {
    "answer": "text answer caption response joke punchline",
    "likes": "star stars likes votes upvotes score rating mean",
    "question": "question prompt setup",
    "picture": "image imageid imagepath imagefile img picture photo cartoon filename",
    "contest": "contest contestid contestnumber promptid questionid",
    "description": "description imagedescription alt alttext",
    "task": "type task",
    "language": "language lang",
}


class TableError(Exception):
    """Why a whole file cannot be read, in words that follow its name."""


class Cells(NamedTuple):
    line: int
    values: dict[str, object]
    fault: str = ""


def read_table(path: Path, columns: Columns) -> list[Cells]:
    try:
        if (size := path.stat().st_size) > _MAX_BYTES:
            raise TableError(f"is giant ({size >> 20} MB; the limit is {_MAX_BYTES >> 20})")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise TableError("is not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise TableError(error.strerror) from None
    if "\0" in text:
        raise TableError("is not UTF-8 text; save it as UTF-8")
    if text.startswith("version https://git-lfs"):
        raise TableError("is a Git LFS pointer; run `git lfs pull`")
    if not text.strip():
        raise TableError("is empty")
    reader = _delimited if path.suffix.lower() in (".csv", ".tsv") else _json_lines
    if not (rows := list(reader(text, columns))):
        raise TableError("has no rows")
    return rows


def _json_lines(text: str, columns: Columns) -> Iterator[Cells]:
    if text.lstrip().startswith("["):
        raise TableError("is a JSON array; write one object to a line")
    lines = enumerate(text.split("\n"), 1)
    rows = [(number, _object(line)) for number, line in lines if line.strip()]
    names = list({name: None for _, row in rows for name in row or ()})
    if not names:
        raise TableError("has no line that is a JSON object")
    # Rows may spell one name in several ways.
    distinct = list({_plain(name): name for name in names}.values())
    roles = {_plain(distinct[place]): role for role, place in _places(distinct, columns).items()}
    wanted = {name: roles[_plain(name)] for name in names if _plain(name) in roles}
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
    """The header says which delimiter is meant, and where the title above it ends."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    candidates = [
        (sum(bool(_roles(cell, columns)) for cell in row), len(row), -number, delimiter, row)
        for delimiter in ",;\t|"
        for number, row in enumerate(islice(_reader(text, delimiter), _TITLE_ROWS), 1)
    ]
    _, _, above, delimiter, header = max(candidates, key=lambda each: each[:3])
    places = _places(header, columns)
    reader = _reader(text, delimiter, strict=True)
    line = 1
    try:
        for number, row in enumerate(reader, 1):
            if number > -above and row != header and any(cell.strip() for cell in row):
                if any(cell.strip() for cell in row[len(header) :]):
                    yield Cells(line, {}, "has more cells than the header; quote its text")
                else:
                    yield Cells(line, {role: row[at] for role, at in places.items() if row[at:]})
            line = reader.line_num + 1
    except csv.Error as error:
        raise TableError(f"line {line} has a stray quotation mark ({error})") from None


def _reader(text: str, delimiter: str, strict: bool = False) -> "Reader":
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _places(names: list[str], columns: Columns) -> dict[str, int]:
    places: dict[str, int] = {}
    for role in _USUAL:
        chosen = columns.get(role)
        found = [place for place, name in enumerate(names) if role in _roles(name, columns)]
        if len(found) > 1:
            rivals = " or ".join(repr(names[place]) for place in found)
            raise TableError(f"its {role} column could be {rivals}; set columns.{role}")
        if found:
            places[role] = found[0]
        elif chosen or role == "answer":
            lacking = f"no column {chosen!r}" if chosen else f"no {role} column"
            raise TableError(f"has {lacking}, only {_listed(names)}; set columns.{role}")
    if not places.keys() & {"question", "picture", "contest"}:
        raise TableError(
            f"names no prompt, only {_listed(names)}; "
            "set columns.question, columns.picture or columns.contest"
        )
    return places


def _roles(name: str, columns: Columns) -> list[Column]:
    """A column that is mapped to "" is not read."""
    plain = _plain(name)
    chosen = [role for role, own in columns.items() if own and _plain(own) == plain]
    usual = (role for role, names in _USUAL.items() if plain in names.split())
    return chosen or [role for role in usual if role not in columns]


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:30]) for name in islice(names, 12))
