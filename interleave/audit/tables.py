"""Finds the verdict table in a spreadsheet, however it was saved."""

import csv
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

Row = dict[str, str]


def read_table(path: Path) -> list[tuple[str, Row]]:
    """Each row that is not empty, by column name, with its place as a spreadsheet numbers it."""
    if path.stat().st_size > MAX_BYTES:
        raise InterleaveError(f"{path} is over {MAX_BYTES >> 20} MB")
    data = path.read_bytes()
    tables = _worksheets(path, data) if data.startswith(b"PK") else _separated(path, data)
    if not (headed := [(name, rows) for name, rows in tables if any(map(_is_header, rows))]):
        raise InterleaveError(
            f"{path}: no row names the columns verdict and fingerprint; "
            'import a sheet from `review-export`, saved as .xlsx or as "CSV UTF-8"'
        )
    return [row for name, rows in headed for row in _named(name, rows)]


def plain(cell: str) -> str:
    return re.sub(r"[\W_]+", " ", folded(cell)).strip()


def column_name(cell: str) -> str:
    return plain(cell).removesuffix("s")


def _is_header(cells: Sequence[str]) -> bool:
    return {column_name(cell) for cell in cells if len(cell) < 40} >= _NEEDED


def _named(name: str, rows: Iterable[Sequence[str]]) -> Iterator[tuple[str, Row]]:
    header: list[str] = []
    for number, cells in enumerate(rows, start=1):
        if number > MAX_ROWS:
            raise InterleaveError(f"{name} has over {MAX_ROWS:,} rows")
        if _is_header(cells):
            header = list(map(column_name, cells))
            if twice := [each for each in header if each and header.count(each) > 1]:
                raise InterleaveError(f"{name}, row {number}: two columns are named {twice[0]}")
        elif header and any(stripped := [cell.strip() for cell in cells]):
            yield f"{name}, row {number}", dict(zip(header, stripped, strict=False))


def _separated(path: Path, data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    # Excel's plain "CSV" is not UTF-8. That harms only the chains' text, which is not read.
    text = data.decode("utf-8-sig", "replace")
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
        raise InterleaveError(f"{path} is not a readable .xlsx workbook") from None
