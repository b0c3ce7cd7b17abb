"""Reads the text files that people save."""

import json
import re
from pathlib import Path

LFS_POINTER = "version https://git-lfs"
LFS_ADVICE = "is a Git LFS pointer; run `git lfs pull`"
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufeff]")


class Refusal(Exception):
    """Why a file cannot be used. Whoever catches it adds the file's name."""


def encoding_of(file: Path) -> str:
    """UTF-8, or the UTF-16 that Windows calls "Unicode"."""
    with file.open("rb") as stream:
        return json.detect_encoding(stream.read(4))


def read_text(file: Path, max_bytes: int) -> str:
    try:
        encoding = encoding_of(file)  # Opened first, so that a rerun sees it shrink.
        check_size(file.stat().st_size, max_bytes)
        text = file.read_text(encoding=encoding)
    except OSError as error:
        raise Refusal(f"it cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise Refusal(f"it is not UTF-8 text (byte {error.start}); save it as UTF-8") from None
    if "\0" in text:
        raise Refusal("it is not UTF-8 text (it holds NUL bytes); save it as UTF-8")
    if text.startswith(LFS_POINTER):
        raise Refusal(f"it {LFS_ADVICE}")
    return text


def without_controls(text: str) -> str:
    """Without what a terminal or a broken export leaves, and no reader sees."""
    return _CONTROL.sub("", text)


def check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise Refusal(f"it is larger than {max_bytes >> 20} MB")
