"""CSV files and workbooks as people save them: any separator, and titles above the header."""

import csv
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from sources.paths import files_under, is_linked_folder
from sources.texts import Refusal, check_size

Rows = Sequence[Sequence[object]]
IsColumn = Callable[[str], bool]
"""Whether a cell names a column that the reader knows."""

_TITLE_ROWS = 50
_RUN_OUTPUTS = "ballots", "shards", "decisions", "contests*.jsonl"


class Header(NamedTuple):
    """The likeliest is the greatest. A title such as "Questions" is narrower than its header."""

    known: int
    width: int
    nearness: int

    @property
    def place(self) -> int:
        return -self.nearness


def header_of(rows: Iterable[Sequence[object]], is_column: IsColumn) -> Header:
    named = ([name for cell in row if (name := str(cell).strip())] for row in rows)
    headers = (
        Header(sum(map(is_column, names)), len(names), -place)
        for place, names in enumerate(islice(named, _TITLE_ROWS))
    )
    return max(headers, default=Header(0, 0, 0))


def separator_of(text: str, is_column: IsColumn) -> str:
    """The one that is meant gives the best header."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))

    def header(separator: str) -> Header:
        rows = csv.reader(StringIO(text, None), delimiter=separator, skipinitialspace=True)
        return header_of(rows, is_column)

    return max(",;\t|", key=header)


def separated_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, after the line on which it starts."""
    return streamed_rows(StringIO(text, None), separator, len(text))


def streamed_rows(
    lines: Iterable[str], separator: str, longest: int
) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(longest, csv.field_size_limit()))
    line = 1
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise Refusal(f"line {line} has a stray quotation mark ({error})") from None


def worksheets(file: Path, max_bytes: int) -> dict[str, Rows]:
    """The visible ones, by name. An empty cell is `""`."""
    from openpyxl import load_workbook

    sheets: dict[str, Rows] = {}
    try:
        # openpyxl warns of each style that it does not know.
        with file.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            check_size(sum(each.file_size for each in ZipFile(stream).infolist()), max_bytes)
            for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # Some programs state too small a size.
                    sheets[sheet.title] = [
                        ["" if cell is None else cell for cell in row] for row in sheet.values
                    ]
    except Refusal:
        raise
    except Exception as error:  # What a damaged workbook raises depends on the damaged part.
        raise Refusal(f"it is damaged, or no Excel workbook ({type(error).__name__})") from None
    return sheets


def read_sheet(file: Path, max_bytes: int, is_table: Callable[[Rows], bool]) -> Rows:
    """The rows of a workbook's one table. Other sheets are notes."""
    sheets = worksheets(file, max_bytes)
    tables = {name: rows for name, rows in sheets.items() if rows and is_table(rows)}
    if len(tables) > 1:
        raise Refusal(f"it has several tables ({', '.join(tables)}); save each as its own file")
    return next(iter((tables or sheets).values()), [])


def is_blank(cells: Iterable[object]) -> bool:
    return not any(str(cell).strip() for cell in cells)


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:30]) for name in islice(names, 12))


def tables_under(root: Path, suffixes: Sequence[str]) -> list[Path]:
    """Hidden files and Excel's locks are left out, as is whatever a run wrote inside the folder."""
    found = sorted(
        path
        for path in files_under(root)
        if path.suffix.lower() in suffixes or is_linked_folder(path)
    )
    runs = {path.parent for path in root.rglob("ledger.sqlite")}
    if root in runs:
        runs = runs - {root} | {path for name in _RUN_OUTPUTS for path in root.glob(name)}
    return [
        path
        for path in found
        if path.exists()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(root).parts)
        and runs.isdisjoint((path, *path.parents))
    ]
