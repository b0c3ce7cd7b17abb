"""The rows of a file of any format. Only JSON documents and workbooks are read whole."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, islice
from math import isclose
from pathlib import Path
from typing import Any, NamedTuple

from schemas.errors import first_line
from sources.table.columns import Cells, Columns, Layout, is_column, refuse_absent
from sources.tables import header_of, is_blank, read_sheet, separator_of, streamed_rows
from sources.texts import LFS_ADVICE, LFS_POINTER, Refusal, encoding_of, read_text

MAX_WHOLE_BYTES = 128 << 20
_MAX_LINE = 64 << 20
_HEAD_CHARACTERS = 1 << 20
_HEAD_ROWS = 50
_BATCH_ROWS, _BATCH_BYTES = 256, 16 << 20


class Row(NamedTuple):
    place: str
    """Such as `line 3`."""
    cells: Cells | str
    """Or why it has none."""
    key: str = ""
    """In a JSON document that holds its rows by id."""


def read_rows(path: Path, columns: Columns) -> Iterator[Row]:
    try:
        yield from READERS[path.suffix.lower()](path, columns)
    except OSError as error:
        raise Refusal(f"it cannot be read: {error.strerror or first_line(error)}") from None
    except UnicodeDecodeError:
        raise Refusal("it is not UTF-8 text; save it as UTF-8") from None


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding=encoding_of(path)) as stream:
        for line in iter(partial(stream.readline, _MAX_LINE), ""):
            if len(line) == _MAX_LINE:
                raise Refusal(f"it has a line longer than {_MAX_LINE >> 20} MB")
            if line.startswith(LFS_POINTER):
                raise Refusal(f"it {LFS_ADVICE}")
            yield line


def _json_lines(path: Path, columns: Columns) -> Iterator[Row]:
    lines = ((number, line) for number, line in enumerate(_lines(path), 1) if line.strip())
    return _objects(((f"line {number}", _value(line), "") for number, line in lines), columns)


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _json(path: Path, columns: Columns) -> Iterator[Row]:
    """Files of either kind ship under either name."""
    head = list(islice(filter(str.strip, _lines(path)), 2))
    if len(head) == 2 and isinstance(_value(head[0]), dict):
        return _json_lines(path, columns)
    if path.suffix.lower() != ".json" and not (head and head[0].strip()[:2] in ("[", "[{", "{")):
        return _json_lines(path, columns)
    try:
        document = json.loads(read_text(path, MAX_WHOLE_BYTES))
    except (ValueError, RecursionError) as error:
        raise Refusal(f"it is not valid JSON: {error}") from None
    except Refusal as error:
        raise Refusal(f"{error}; JSON Lines may have any size") from None
    rows = enumerate(_unwrapped(document, columns), 1)
    return _objects(((f"row {number}", row, key) for number, (key, row) in rows), columns)


def _unwrapped(document: Any, columns: Columns) -> list[tuple[str, Any]]:
    """A list, one row, `{"data": [...]}`, lists by split, or rows by id."""
    if isinstance(document, list):
        return [("", row) for row in document]
    if not isinstance(document, dict) or any(
        isinstance(cell, str) and is_column(columns, name, ("problem",))
        for name, cell in document.items()
    ):
        return [("", document)]
    if lists := {name: rows for name, rows in document.items() if _holds_rows(rows)}:
        terms = {name: x for name, x in document.items() if name.lower() in ("license", "licence")}
        return [("", terms | {"split": name} | row) for name, rows in lists.items() for row in rows]
    return list(document.items())


def _holds_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, dict) for x in value)


def _objects(values: Iterator[tuple[str, Any, str]], columns: Columns) -> Iterator[Row]:
    """Each may have other keys. Only if none of the first can be read is the file refused."""
    layout_of = lru_cache(256)(lambda names: Layout(names, columns))

    def row(place: str, value: Any, key: str) -> Row:
        if not isinstance(value, dict):
            return Row(place, "it is not a JSON object")
        try:
            return Row(place, layout_of(tuple(value)).cells(list(value.values())), key)
        except Refusal as error:
            return Row(place, str(error))

    head = list(islice(values, _HEAD_ROWS))
    if names := [name for _, value, _ in head if isinstance(value, dict) for name in value]:
        refuse_absent(list(dict.fromkeys(names)), columns)
    rows = [row(*each) for each in head]
    if rows and all(isinstance(each.cells, str) for each in rows):
        raise Refusal(f"{rows[0].place}: {rows[0].cells}")
    yield from rows
    yield from (row(*each) for each in values if each[1] != {})


def _separated(path: Path, columns: Columns) -> Iterator[Row]:
    with path.open(encoding=encoding_of(path)) as stream:
        separator = separator_of(stream.read(_HEAD_CHARACTERS), partial(is_column, columns))
    rows = streamed_rows(_lines(path), separator, _MAX_LINE)
    return _without_total(_below_header(((f"line {line}", row) for line, row in rows), columns))


def _sheet(path: Path, columns: Columns) -> Iterator[Row]:
    known = partial(is_column, columns)
    rows = read_sheet(path, MAX_WHOLE_BYTES, lambda rows: header_of(rows, known).known > 1)
    placed = ((f"row {number}", row) for number, row in enumerate(rows, 1))
    return _without_total(_below_header(placed, columns))


def _below_header(rows: Iterator[tuple[str, Sequence[Any]]], columns: Columns) -> Iterator[Row]:
    """Titles above the header, empty rows and repeats of the header are passed over."""
    if not (head := list(islice(rows, _HEAD_ROWS))):
        return
    start = header_of((row for _, row in head), partial(is_column, columns)).place
    header = head[start][1]
    refuse_absent(names := [str(cell) for cell in header], columns)
    layout = Layout(names, columns)
    for place, row in chain(head[start:], rows):
        if row == header or is_blank(row):
            continue
        if is_blank(row[len(header) :]):
            yield Row(place, layout.cells([*row, *[""] * (len(header) - len(row))]))
        else:
            yield Row(place, "it has more cells than the header; quote its text")


def _without_total(rows: Iterator[Row]) -> Iterator[Row]:
    """A last row with no working, whose answer is the sum of those above it, is a sheet's total."""
    total, terms = 0.0, 0
    if (last := next(rows, None)) is None:
        return
    for row in rows:
        if (answer := _number(last)) is not None:
            total, terms = total + answer, terms + 1
        yield last
        last = row
    is_sum = terms > 1 and (answer := _number(last)) is not None and isclose(answer, total)
    if is_sum and not isinstance(cells := last.cells, str) and _is_only_a_label(cells):
        last = Row(last.place, "it is the last, and its answer is the total of those above it")
    yield last


def _number(row: Row) -> float | None:
    try:
        return None if isinstance(row.cells, str) else float(row.cells.roles["answer"])
    except (KeyError, TypeError, ValueError):
        return None


def _is_only_a_label(cells: Cells) -> bool:
    posed = str(cells.roles.get("problem", ""))
    has_more = cells.pictures or cells.roles.keys() & {"solution", "choices", "context"}
    return not (has_more or any(each.isdecimal() or each in "?？" for each in posed))


def _parquet(path: Path, columns: Columns) -> Iterator[Row]:
    import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]
    import pyarrow.parquet as pq  # type: ignore[import-untyped, unused-ignore]

    try:
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as table:
            refuse_absent(names := table.schema_arrow.names, columns)
            layout = Layout(names, columns)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            # A row of Zebra-CoT may hold dozens of pictures.
            widest = max((x.total_byte_size // (x.num_rows or 1) for x in groups), default=0)
            size = min(_BATCH_BYTES // (widest + 1) + 1, _BATCH_ROWS)
            batches = table.iter_batches(size, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield Row(f"row {number}", layout.cells([row[name] for name in names]))
    except pa.ArrowException as error:
        raise Refusal(f"it is damaged, or no Parquet file ({first_line(error)})") from None


READERS: dict[str, Callable[[Path, Columns], Iterator[Row]]] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), _json),
    **dict.fromkeys((".csv", ".tsv", ".txt"), _separated),
    ".xlsx": _sheet,
    ".parquet": _parquet,
}
