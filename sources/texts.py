"""Reads the text files and workbooks that people save."""

import json
import re
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from zipfile import ZipFile

LFS_POINTER = "version https://git-lfs"
LFS_ADVICE = "is a Git LFS pointer; run `git lfs pull`"
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufeff]")

Rows = Sequence[Sequence[object]]


class Refusal(Exception):
    """Why a file cannot be used. Whoever catches it adds the file's name."""


def encoding_of(file: Path) -> str:
    """UTF-8, or the UTF-16 that Windows calls "Unicode"."""
    with file.open("rb") as stream:
        return json.detect_encoding(stream.read(4))


def read_text(file: Path, max_bytes: int) -> str:
    try:
        _check_size(file.stat().st_size, max_bytes)
        text = file.read_text(encoding=encoding_of(file))
    except OSError as error:
        raise Refusal(f"it cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise Refusal(f"it is not UTF-8 text (byte {error.start}); save it as UTF-8") from None
    if "\0" in text:
        raise Refusal("it is not UTF-8 text (it holds NUL bytes); save it as UTF-8")
    if text.startswith(LFS_POINTER):
        raise Refusal(f"it {LFS_ADVICE}")
    return text


def read_sheet(file: Path, max_bytes: int, is_table: Callable[[Rows], bool]) -> Rows:
    """The rows of a workbook's one table. Other sheets are notes. An empty cell is `""`."""
    try:
        sheets = _visible_sheets(file, max_bytes)
    except Refusal:
        raise
    except Exception as error:  # What a damaged workbook raises depends on the damaged part.
        raise Refusal(f"it is damaged, or no Excel workbook ({type(error).__name__})") from None
    tables = {name: rows for name, rows in sheets.items() if rows and is_table(rows)}
    if len(tables) > 1:
        raise Refusal(f"it has several tables ({', '.join(tables)}); save each as its own file")
    return next(iter((tables or sheets).values()), [])


def without_controls(text: str) -> str:
    """Without what a terminal or a broken export leaves, and no reader sees."""
    return _CONTROL.sub("", text)


def _visible_sheets(file: Path, max_bytes: int) -> dict[str, Rows]:
    from openpyxl import load_workbook

    sheets: dict[str, Rows] = {}
    # openpyxl warns of each style that it does not know.
    with file.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        _check_size(sum(each.file_size for each in ZipFile(stream).infolist()), max_bytes)
        for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # Some programs state too small a size.
                sheets[sheet.title] = [
                    ["" if cell is None else cell for cell in row] for row in sheet.values
                ]
    return sheets


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise Refusal(f"it is larger than {max_bytes >> 20} MB")
