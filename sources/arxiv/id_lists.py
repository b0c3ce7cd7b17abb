"""Lists of arXiv ids, in any layout, and as spreadsheets leave them."""

import re
from pathlib import Path
from typing import NamedTuple

from schemas.errors import InterleaveError
from sources.arxiv.identifiers import ArxivId, ids_in, parse_id
from sources.tables import Rows, read_sheet
from sources.texts import Refusal, encoding_of

WORKBOOK = ".xlsx"
_MAX_BYTES = 256 << 20
_COMMENT = re.compile(r"(^\W*|\s)#(?!\d+\b[^.]).*")
_MONTH = r"(?P<month>\d?\d(?:0[1-9]|1[0-2]))"
_NUMBER = re.compile(rf"(?<![\w./]){_MONTH}[.,](?P<serial>\d+)")
# A cell that holds only a number. With a decimal comma, no comma can be what ends the cell.
_CELLS = [
    re.compile(rf"(?<![^\s{ends}]){_MONTH}[{point}](?P<serial>\d{{2,5}})(?![^\s{ends}])")
    for point, ends in ((".", ',;|"[\\]'), (",", ';|"'))
]
_MOST_LOST_ZEROS = 2


class Listed(NamedTuple):
    paper: ArxivId
    warnings: tuple[str, ...] = ()


class BadLine(NamedTuple):
    number: int
    cause: str


def listed_ids(file: Path) -> list[Listed | BadLine]:
    """Every id in the file, once. Titles and headers above the first id are passed over."""
    lines = [_COMMENT.sub("", line) for line in _lines(file)]
    only_zeros_are_lost = _only_zeros_are_lost("\n".join(lines))
    entries: dict[ArxivId | int, Listed | BadLine] = {}
    for number, line in enumerate(lines, 1):
        ids, rest = ids_in(line)
        for paper in ids:
            entries.setdefault(paper, Listed(paper))
        # Beside a sound id, a number is another column, unless the line holds only numbers.
        numbers = [] if ids and re.search("[a-zA-Z]", rest) else [*_NUMBER.finditer(rest)]
        cell = _cell(rest) if len(numbers) == 1 and not ids else None
        if cell and (restored := _restored(cell, only_zeros_are_lost)):
            warning = f"{file.name}, line {number}, has {cell[0]}, which is taken for {restored}"
            entries.setdefault(restored, Listed(restored, (warning,)))
        elif numbers:
            advice = "a spreadsheet may have read it as a number, so format the column as text"
            entries[number] = BadLine(number, f"{numbers[0][0]} is not an arXiv id: {advice}")
        elif entries and not ids and re.search(r"\w", line):
            entries[number] = BadLine(number, f"no arXiv id in {line.strip()[:60]!r}")
    if not entries:
        raise InterleaveError(f"{file.name} holds no arXiv id such as 2312.02439")
    return list(entries.values())


def _lines(file: Path) -> list[str]:
    if file.suffix.lower() == WORKBOOK:
        try:
            return _joined(read_sheet(file, _MAX_BYTES, _holds_ids))
        except Refusal as refusal:
            raise InterleaveError(f"{file.name}: {refusal}") from None
    if file.stat().st_size > _MAX_BYTES:
        raise InterleaveError(f"{file.name} is over {_MAX_BYTES >> 20} MB, too long for a list")
    # Ids are ASCII, so the titles beside them may be in any code page.
    return file.read_text(encoding_of(file), "replace").split("\n")


def _joined(rows: Rows) -> list[str]:
    return [" ".join("; ".join(map(str, row)).split()) for row in rows]


def _holds_ids(rows: Rows) -> bool:
    return any(ids_in(line)[0] or _cell(line) for line in _joined(rows))


def _cell(line: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(line) for pattern in _CELLS)), None)


def _only_zeros_are_lost(text: str) -> bool:
    """Five decimals show that nothing was rounded. A final zero shows that the ids stayed text."""
    serials = [match["serial"] for pattern in _CELLS for match in pattern.finditer(text)]
    whole = [each for each in serials if len(each) == 5]
    return bool(whole) and not any(each.endswith("0") for each in whole)


def _restored(cell: re.Match[str], only_zeros_are_lost: bool) -> ArxivId | None:
    """As a number, 0704.0010 is saved as 704.001 or 704,001."""
    written = f"{cell['month'].zfill(4)}.{cell['serial']}"
    endings = range(_MOST_LOST_ZEROS + 1 if only_zeros_are_lost else 1)
    return next(filter(None, (parse_id(written + "0" * zeros) for zeros in endings)), None)
