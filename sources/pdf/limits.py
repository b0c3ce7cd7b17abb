"""Refusals that cost nothing, made before a file is decoded."""

from pathlib import Path

from sources.isolation import DecodeError
from sources.texts import LFS_ADVICE, LFS_POINTER

_MAX_PIXELS = 80_000_000


def read_bytes(path: Path, limit: int) -> bytes:
    if not path.is_file():
        raise DecodeError("is not a file")
    if (size := path.stat().st_size) > limit:
        raise DecodeError(f"is giant ({size >> 20} MB; the limit is {limit >> 20})")
    data = path.read_bytes()
    if not data:
        raise DecodeError("is empty")
    if data.startswith(LFS_POINTER.encode()):
        raise DecodeError(LFS_ADVICE)
    return data


def check_pixels(width: int, height: int) -> None:
    if width * height > _MAX_PIXELS:
        limit = f"the limit is {_MAX_PIXELS // 10**6} million"
        raise DecodeError(f"is giant ({width} by {height} pixels; {limit})")
