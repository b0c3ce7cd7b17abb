"""Questions in a CSV or TSV file, as a spreadsheet saves it."""

from pathlib import Path

from interleave.gating.benchmarks.rows import NO_COLUMN, Found, questions_of, rank_of, text_of
from sources.tables import header_of, is_blank, separated_rows, separator_of
from sources.texts import Refusal

_NO_SEPARATOR = "\0"


def table_questions(path: Path) -> Found:
    text = text_of(path)
    separator = separator_of(text, _is_question)
    found = header_of((row for _, row in separated_rows(text, separator)), _is_question)
    if not found.known:
        raise Refusal(f"it has {NO_COLUMN}; add a header row that names one")
    rows = [row for _, row in separated_rows(text, separator)]
    header = rows[found.place]
    if len(header) == 1:  # A lone column is often typed without quotes, so its commas are text.
        rows = [row for _, row in separated_rows(text, _NO_SEPARATOR)]
    named = []
    for number, row in enumerate(rows[found.place + 1 :], found.place + 2):
        if not is_blank(row[len(header) :]):
            raise Refusal(f"row {number} has more cells than the header; quote its text")
        if not is_blank(row):
            # The spaces keep two columns of one name apart, so that they are reported.
            cells = enumerate(zip(header, row, strict=False))
            filled = {name + " " * place: cell for place, (name, cell) in cells}
            named.append((f"row {number}", dict.fromkeys(header) | filled))
    return questions_of(named)


def _is_question(column: str) -> bool:
    return rank_of(column) is not None
