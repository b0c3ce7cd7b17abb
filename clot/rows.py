"""Reads JSON Lines files of records. A bad row is counted, and never stops the rest."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from schemas.errors import InterleaveError

Row = TypeVar("Row", bound=BaseModel)


def read_rows(file: Path, shape: type[Row], left_out: Counter[str]) -> list[Row]:
    faults: list[str] = []
    try:
        rows = list(_rows(file, shape, faults))
    except OSError as error:
        raise InterleaveError(f"{file}: {error.strerror}") from error
    if not rows:
        cause = faults[0] if faults else "it is empty"
        raise InterleaveError(f"{file} holds no {shape.__name__.lower()}: {cause}")
    if faults:
        left_out[f"bad rows in {file.name}, such as {faults[0]}"] += len(faults)
    return rows


def _rows(file: Path, shape: type[Row], faults: list[str]) -> Iterator[Row]:
    with file.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not (text := line.removeprefix(BOM_UTF8).strip()):
                continue
            try:
                yield shape.model_validate_json(text)
            except ValidationError as error:
                for each in error.errors():
                    if each["loc"] == ("format",) and each["type"] == "literal_error":
                        raise InterleaveError(
                            f"{file} has format {each['input']}, which needs a newer Interleave"
                        ) from None
                first = error.errors()[0]
                where = [f"line {number}", ".".join(map(str, first["loc"])), first["msg"]]
                faults.append(": ".join(filter(None, where)))
