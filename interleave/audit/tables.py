"""Finds the verdict table in a spreadsheet, however it was saved."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from zipfile import is_zipfile

from interleave.storage.reviews import folded
from schemas.errors import InterleaveError
from sources.tables import separated_rows, separator_of, worksheets
from sources.texts import Refusal, check_size, encoding_of

MAX_BYTES = 64 << 20
MAX_ROWS = 100_000
_NEEDED = {"fingerprint", "verdict"}
_SHEET_ADVICE = "import a sheet from `review-export`, saved as .xlsx or .csv"
_PAGE_ADVICE = "the verdicts are in the reviewer's browser, and its Finish tab downloads them"

Row = dict[str, str]
Tables = dict[str, list[list[str]]]


def read_table(
    path: Path, columns: Sequence[str], encoding: str | None = None
) -> list[tuple[str, Row]]:
    """Those columns of each row under a header, with its place as a spreadsheet numbers it."""
    try:
        check_size(path.stat().st_size, MAX_BYTES)
        tables = _worksheets(path) if is_zipfile(path) else _separated(path, encoding)
    except OSError as error:
        raise InterleaveError(f"cannot read {path}: {error.strerror}") from None
    except Refusal as refusal:
        raise InterleaveError(f"{path}: {refusal}; {_SHEET_ADVICE}") from None
    if not (
        headed := [(name, rows) for name, rows in tables.items() if any(map(_is_header, rows))]
    ):
        advice = _PAGE_ADVICE if path.suffix.lower() == ".html" else _SHEET_ADVICE
        raise InterleaveError(f"{path}: no row names the columns verdict and fingerprint; {advice}")
    return [row for name, rows in headed for row in _named(name, rows, columns)]


def plain(cell: str) -> str:
    return re.sub(r"[\W_]+", " ", folded(cell)).strip()


def _column_name(cell: str) -> str:
    return plain(cell).removesuffix("s")


def _is_header(cells: Sequence[str]) -> bool:
    return {_column_name(cell) for cell in cells if 0 < len(cell) < 40} >= _NEEDED


def _named(
    name: str, rows: Iterable[Sequence[str]], columns: Sequence[str]
) -> Iterator[tuple[str, Row]]:
    header: list[str] = []
    wanted = {column: _column_name(column) for column in columns}
    for number, cells in enumerate(rows, start=1):
        if number > MAX_ROWS:
            raise InterleaveError(f"{name} has over {MAX_ROWS:,} rows")
        if _is_header(cells):
            header = list(map(_column_name, cells))
            if twice := [column for column, key in wanted.items() if header.count(key) > 1]:
                raise InterleaveError(f"{name}, row {number}: two columns are named {twice[0]}")
        elif header and any(cells):
            found = dict(zip(header, cells, strict=False))
            row = {column: found.get(key, "").strip() for column, key in wanted.items()}
            yield f"{name}, row {number}", row


def _separated(path: Path, encoding: str | None) -> Tables:
    try:
        # Excel's plain "CSV" is not Unicode. That matters only in the cells that people typed.
        text = path.read_text(encoding or encoding_of(path), "replace")
    except LookupError:
        raise InterleaveError(f"there is no encoding {encoding}") from None
    if path.suffix.lower() == ".html":
        return {}
    separator = separator_of(text, lambda cell: _column_name(cell[:40]) in _NEEDED)
    return {str(path): [row for _, row in islice(separated_rows(text, separator), MAX_ROWS + 1)]}


def _worksheets(path: Path) -> Tables:
    return {
        f"{path}, sheet {name}": [list(map(str, row)) for row in rows]
        for name, rows in worksheets(path, MAX_BYTES).items()
    }
