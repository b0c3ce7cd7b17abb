"""Users' paths, writing a file that no reader sees in part, and reading a record back."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from pydantic import BaseModel, ValidationError

from schemas.errors import InterleaveError

Record = TypeVar("Record", bound=BaseModel)


def user_path(path: str | Path) -> Path:
    """No shell expands the `~` in a script, in quotes or in `--out=~/run`."""
    # Path's own method raises on a name such as Excel's `~$batch.xlsx`.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def one_or_many(given: str | Path | Iterable[str | Path]) -> list[str | Path]:
    """A string is iterable too, so one path in place of a list needs care."""
    return [given] if isinstance(given, str | Path) else list(given)


def rows_file(name: str | Path, shape: type[BaseModel]) -> Path:
    """Where to write rows of `shape`. They replace earlier such rows, and nothing else."""
    path = user_path(name)
    if path.is_dir():
        raise InterleaveError(f"{name} is a folder; name the file to write")
    if path.is_file() and path.stat().st_size:
        try:
            with path.open("rb") as file:
                shape.model_validate_json(file.readline())
        except ValidationError:
            raise InterleaveError(
                f"{name} exists, and this command did not write it; choose another name"
            ) from None
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path, which takes the place of `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.partial")
    scratch.unlink(missing_ok=True)
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """Yields a scratch path, which becomes the new `folder` if the block ends well."""
    scratch = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        yield scratch
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_cached(path: Path, content: bytes) -> None:
    """For files named by their content, which several processes may write at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid4().hex}.partial")
    scratch.write_bytes(content)
    scratch.replace(path)


def write_lines(path: Path, lines: Iterable[str]) -> int:
    count = 0
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        for line in lines:
            file.write(f"{line}\n")
            count += 1
    return count


def json_line(record: dict[str, Any]) -> bytes:
    """Escapes the characters at which some readers, `str.splitlines` among them, end a line."""
    line = json.dumps(record, ensure_ascii=False)
    for character in "\x85\u2028\u2029":
        line = line.replace(character, f"\\u{ord(character):04x}")
    return f"{line}\n".encode()


def read_record(path: Path, shape: type[Record]) -> Record:
    try:
        return shape.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InterleaveError(f"{path} is damaged, or from a newer Interleave") from error
