"""Reads the questions of benchmark files, for the contamination gate."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from schemas.errors import InterleaveError

Found = Iterator[tuple[str, str]]
"""Where in the file each question stands, and its text."""

# A file with a `question` and a `prompt` asks the first, and wraps it for a model in the second.
_RANKS = (("question", "problem"), ("prompt", "input", "query"))
_COLUMN = re.compile(r"(question|problem|prompt|input|query)(?:s|[ _-]?(?:text|statement))?")
_NO_COLUMN = "no question, problem, prompt, input or query column with text in it"
_TITLE_ROWS = 20


def read_questions(paths: Iterable[str | Path]) -> Found:
    """Each question's name, such as `test.jsonl line 3`, and text."""
    for path in map(Path, paths):
        reader = _READERS.get(path.suffix.lower())
        count = 0
        try:
            if reader is None:
                raise ValueError(f"its name must end in one of {', '.join(_READERS)}")
            for place, text in reader(path):
                if text.strip():
                    count += 1
                    yield f"{path} {place}", text.strip()
            if not count:
                raise ValueError("it holds no question")
        except UnicodeDecodeError as error:
            raise InterleaveError(f"Benchmark {path}: it is not UTF-8; save it as UTF-8") from error
        except json.JSONDecodeError as error:
            raise InterleaveError(f"Benchmark {path}: it is not valid JSON: {error}") from error
        except OSError as error:
            raise InterleaveError(f"Benchmark {path}: {error.strerror or error}") from error
        except (ValueError, csv.Error, RecursionError) as error:
            raise InterleaveError(f"Benchmark {path}: {error}") from error


def _text(path: Path) -> str:
    text = path.read_text(encoding="utf-8-sig")
    if "\0" in text:
        raise ValueError("it is not UTF-8 text; save it as UTF-8")
    return text


def _lines(path: Path) -> Found:
    """A question to a line."""
    return ((f"line {number}", line) for number, line in enumerate(_text(path).split("\n"), 1))


def _json_lines(path: Path) -> Found:
    """Also a single JSON document: files of either kind ship under either name."""
    text, decoder = _text(path), json.JSONDecoder()
    values, end, line = [], 0, 1
    while token := re.compile(r"\S").search(text, end):
        line += text.count("\n", end, token.start())
        value, end = decoder.raw_decode(text, token.start())
        values.append((f"line {line}", value))
        line += text.count("\n", token.start(), end)
    if len(values) == 1 and not _is_row(values[0][1]):
        rows = _rows_in(values[0][1])
        values = [(f"row {number}", row) for number, row in enumerate(rows, 1)]
    return _questions(values)


def _is_row(value: Any) -> bool:
    return isinstance(value, dict) and any(
        # Under a plural name stands a list of rows.
        _rank(key) is not None and _words(cell) and not (isinstance(cell, list) and _is_plural(key))
        for key, cell in value.items()
    )


def _is_plural(key: str) -> bool:
    return key.strip().lower().endswith("s")


def _rows_in(value: Any) -> list[Any]:
    """The rows of a list, or of any wrapping: `{"examples": [...]}`, splits, rows by id."""
    if _is_row(value):
        return [value]
    if isinstance(value, list):
        if any(map(_is_row, value)) or all(isinstance(each, str) for each in value):
            return value
        return [row for each in value for row in _rows_in(each)]
    if not isinstance(value, dict):
        return []
    # Lists of words under other keys are tags or choices.
    return [
        row
        for key, each in value.items()
        for row in _rows_in(each)
        if not isinstance(row, str) or _rank(key) is not None
    ]


def _parquet(path: Path) -> Found:
    import pyarrow.parquet  # type: ignore[import-untyped, unused-ignore]

    with path.open("rb") as file:
        table = pyarrow.parquet.ParquetFile(file)
        columns = [name for name in table.schema_arrow.names if _rank(name) is not None]
        if not columns:
            raise ValueError(f"it has {_NO_COLUMN}, only {', '.join(table.schema_arrow.names)}")
        rows = table.read(columns).to_pylist()
    return _questions((f"row {number}", row) for number, row in enumerate(rows, 1))


def _table(path: Path) -> Found:
    """The header says which delimiter is meant, and where the title above it ends."""
    text = _text(path)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    headers = [
        (sum(bool(cell.strip()) for cell in row), -number, delimiter, row)
        for delimiter in ("\t;,|" if path.suffix.lower() == ".tsv" else ",;\t|")
        for number, row in enumerate(islice(_cells(text, delimiter), _TITLE_ROWS), 1)
        if any(_rank(cell) is not None for cell in row)
    ]
    if not headers:
        raise ValueError(f"it has {_NO_COLUMN}; add a header row that names one")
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
    return _questions(rows)


def _cells(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _numbered(rows: Iterator[list[str]]) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, row in enumerate(rows, 1):
            yield number, row
    except csv.Error as error:
        raise ValueError(f"row {number + 1} has a stray quotation mark ({error})") from error


def _questions(rows: Iterable[tuple[str, Any]]) -> Found:
    for place, row in rows:
        if not row:
            continue
        if isinstance(row, str):
            yield place, row
        elif isinstance(row, dict):
            yield place, _question(place, row)
        else:
            raise ValueError(f"{place} is neither an object nor a text")


def _question(place: str, row: Mapping[str, Any]) -> str:
    ranked = [(rank, key) for key in row if (rank := _rank(key)) is not None]
    if not ranked:
        raise ValueError(f"{place} has {_NO_COLUMN}, only {', '.join(row)}")
    # A `problem` column may only number the rows.
    filled = [(rank, key) for rank, key in ranked if re.search(r"[^\d\s.]", _words(row[key]))]
    best = {_words(row[key]): key.strip() for rank, key in filled if rank == min(filled)[0]}
    if len(best) > 1:
        raise ValueError(f"{place} could ask its {' or its '.join(best.values())}; rename one")
    return next(iter(best), "")


def _words(cell: Any) -> str:
    """A text, a question's `stem`, or the turns of a conversation."""
    match cell:
        case str():
            return cell
        case {"role": "system" | "assistant"}:
            return ""
        case {"stem": inner} | {"text": inner} | {"content": inner}:
            return _words(inner)
        case list():
            return "\n".join(map(_words, cell))
    return ""


def _rank(column: str) -> int | None:
    match = _COLUMN.fullmatch(column.strip().lower())
    return next(rank for rank, names in enumerate(_RANKS) if match[1] in names) if match else None


_READERS: dict[str, Callable[[Path], Found]] = {
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json_lines,
    ".csv": _table,
    ".tsv": _table,
    ".parquet": _parquet,
    ".txt": _lines,
}
