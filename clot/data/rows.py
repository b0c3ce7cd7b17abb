"""Reads JSON Lines files of records. A bad row is counted, and never stops the rest."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from schemas.errors import InterleaveError
from schemas.files import Record


def read_rows(file: Path, shape: type[Record], left_out: Counter[str]) -> list[Record]:
    rows, faults = [], []
    for number, row in numbered_rows(file, shape):
        if isinstance(row, str):
            faults.append(f"line {number}: {row}")
        else:
            rows.append(row)
    if not rows:
        cause = faults[0] if faults else "it is empty"
        raise InterleaveError(f"{file} holds no {shape.__name__.lower()}: {cause}")
    if faults:
        left_out[f"bad rows in {file.name}, such as {faults[0]}"] += len(faults)
    return rows


def nothing_left(problem: str, left_out: Counter[str]) -> InterleaveError:
    causes = "; ".join(f"{count:,} {cause}" for cause, count in left_out.items())
    return InterleaveError(f"{problem} (left out: {causes})" if causes else problem)


def numbered_rows(file: Path, shape: type[Record]) -> Iterator[tuple[int, Record | str]]:
    """Each line's record, or what is wrong with it."""
    try:
        with file.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if text := line.removeprefix(BOM_UTF8).strip():
                    yield number, _parsed(text, shape, file)
    except OSError as error:
        raise InterleaveError(f"{file}: {error.strerror}") from error


def _parsed(line: bytes, shape: type[Record], file: Path) -> Record | str:
    try:
        return shape.model_validate_json(line.decode())
    except UnicodeDecodeError:
        return "not UTF-8 text"
    except ValidationError as error:
        faults = error.errors()
    for each in faults:
        if each["loc"] == ("format",) and isinstance(each["input"], int):
            raise InterleaveError(
                f"{file} has format {each['input']}, which needs a newer Interleave"
            )
    if faults[0]["type"] == "json_invalid":
        return "not one whole JSON object on one line"
    return ": ".join(filter(None, [".".join(map(str, faults[0]["loc"])), faults[0]["msg"]]))
