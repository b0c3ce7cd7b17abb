"""Reads the questions of benchmark files, for the contamination gate."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from interleave.gating.benchmarks.json_files import json_questions
from interleave.gating.benchmarks.rows import NO_COLUMN, Found, questions_of, rank_of, text_of
from interleave.gating.benchmarks.tables import table_questions
from schemas.errors import InterleaveError
from sources.texts import Refusal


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
        except json.JSONDecodeError as error:
            raise InterleaveError(f"Benchmark {path}: it is not valid JSON: {error}") from error
        except OSError as error:
            raise InterleaveError(f"Benchmark {path}: {error.strerror or error}") from error
        except (Refusal, ValueError, RecursionError) as error:
            raise InterleaveError(f"Benchmark {path}: {error}") from error


def _lines(path: Path) -> Found:
    """A question to a line."""
    return ((f"line {number}", line) for number, line in enumerate(text_of(path).split("\n"), 1))


def _parquet(path: Path) -> Found:
    import pyarrow.parquet  # type: ignore[import-untyped, unused-ignore]

    with path.open("rb") as file:
        table = pyarrow.parquet.ParquetFile(file)
        columns = [name for name in table.schema_arrow.names if rank_of(name) is not None]
        if not columns:
            raise ValueError(f"it has {NO_COLUMN}, only {', '.join(table.schema_arrow.names)}")
        rows = table.read(columns).to_pylist()
    return questions_of((f"row {number}", row) for number, row in enumerate(rows, 1))


_READERS: dict[str, Callable[[Path], Found]] = {
    ".jsonl": json_questions,
    ".ndjson": json_questions,
    ".json": json_questions,
    ".csv": table_questions,
    ".tsv": table_questions,
    ".parquet": _parquet,
    ".txt": _lines,
}
