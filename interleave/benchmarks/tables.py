"""Questions in a CSV or TSV file, as a spreadsheet saves it."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from interleave.benchmarks.rows import NO_COLUMN, Found, questions_of, rank_of, text_of

_TITLE_ROWS = 20


def table_questions(path: Path) -> Found:
    """The header says which delimiter is meant, and where the title above it ends."""
    text = text_of(path)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    headers = [
        (sum(bool(cell.strip()) for cell in row), -number, delimiter, row)
        for delimiter in ("\t;,|" if path.suffix.lower() == ".tsv" else ",;\t|")
        for number, row in enumerate(islice(_cells(text, delimiter), _TITLE_ROWS), 1)
        if any(rank_of(cell) is not None for cell in row)
    ]
    if not headers:
        raise ValueError(f"it has {NO_COLUMN}; add a header row that names one")
    # A title such as "Questions" is narrower than the header under it.
    _, above, delimiter, header = max(headers, key=lambda each: each[:2])
    if len(header) == 1:
        # A lone column is often typed without quotes, so its commas are text.
        delimiter = "\0"
    rows = []
    for number, row in islice(_numbered(_cells(text, delimiter, strict=True)), -above, None):
        if any(cell.strip() for cell in row[len(header) :]):
            raise ValueError(f"row {number} has more cells than the header; quote its text")
        # The spaces keep two columns of one name apart, so that they are reported.
        cells = enumerate(zip(header, row, strict=False))
        if any(cell.strip() for cell in row):
            named = {name + " " * place: cell for place, (name, cell) in cells}
            rows.append((f"row {number}", dict.fromkeys(header) | named))
    return questions_of(rows)


def _cells(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _numbered(rows: Iterator[list[str]]) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, row in enumerate(rows, 1):
            yield number, row
    except csv.Error as error:
        raise ValueError(f"row {number + 1} has a stray quotation mark ({error})") from error
