"""Finds the verdict table in a spreadsheet, however it was saved."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO, StringIO
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from interleave.audit.reviews import folded
from schemas.errors import InterleaveError

MAX_BYTES = 64 << 20
MAX_ROWS = 100_000
_MOST_COLUMNS = 100
_TITLE_ROWS = 50
_NEEDED = {"fingerprint", "verdict"}
_SHEET_ADVICE = "import a sheet from `review-export`, saved as .xlsx or .csv"
_PAGE_ADVICE = "the verdicts are in the reviewer's browser, and its Finish tab downloads them"

Row = dict[str, str]


def read_table(
    path: Path, columns: Sequence[str], encoding: str | None = None
) -> list[tuple[str, Row]]:
    """Those columns of each row under a header, with its place as a spreadsheet numbers it."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InterleaveError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InterleaveError(f"{path} is over {MAX_BYTES >> 20} MB")
    tables = _worksheets(path, data) if data.startswith(b"PK") else _separated(path, data, encoding)
    if not (headed := [(name, rows) for name, rows in tables if any(map(_is_header, rows))]):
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


def _separated(
    path: Path, data: bytes, encoding: str | None
) -> Iterator[tuple[str, list[list[str]]]]:
    try:
        # Excel's plain "CSV" is not Unicode. That matters only in the cells that people typed.
        text = data.decode(encoding or json.detect_encoding(data), "replace")
    except LookupError:
        raise InterleaveError(f"there is no encoding {encoding}") from None
    for separator in ",;\t|":
        head = (line.split(separator) for line in islice(StringIO(text, None), _TITLE_ROWS))
        if any(map(_is_header, head)):
            lines = StringIO(text, None)
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                yield str(path), list(islice(reader, MAX_ROWS + 1))
            except csv.Error as error:
                raise InterleaveError(f"{path}, line {reader.line_num}: {error}") from None
            return


def _worksheets(path: Path, data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    from openpyxl import load_workbook

    try:
        if sum(each.file_size for each in ZipFile(BytesIO(data)).infolist()) > MAX_BYTES:
            raise InterleaveError(f"{path} unpacks to over {MAX_BYTES >> 20} MB")
        for sheet in load_workbook(BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()
            rows = islice(sheet.iter_rows(max_col=_MOST_COLUMNS, values_only=True), MAX_ROWS + 1)
            cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
            yield f"{path}, sheet {sheet.title}", cells
    except (BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError):
        raise InterleaveError(f"{path} is no readable .xlsx workbook; {_SHEET_ADVICE}") from None
