"""A picture file of any kind, as pixels. Safe to call from any thread."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from math import ceil, sqrt
from pathlib import Path
from typing import TypeVar

from PIL import Image

from interleave.vision.formats import decode
from schemas.pictures import picture_bytes
from sources.isolation import DecodeError, isolated

T = TypeVar("T")

LONGEST_SIDE = 1280
_SECONDS = 30
_GUTTER = 16
_PANELS_IN_A_ROW = 3


class PictureError(Exception):
    """Names the file and the cause."""


def open_picture(path: Path, side: int = LONGEST_SIDE) -> Image.Image:
    """RGB on white, at most `side` pixels wide and high. Of several pages or frames, the first."""
    return _apart(decode, path, side)


def check_picture(path: Path) -> None:
    """Raises unless it is a real picture. The pixels stay in the child process."""
    _apart(_size, path, LONGEST_SIDE)


def file_hash(path: Path) -> str:
    return sha256(_read(path)).hexdigest()


def side_by_side(panels: Sequence[Image.Image]) -> Image.Image:
    """Many panels wrap into rows, as one long strip would shrink them past reading."""
    if len(panels) == 1:
        return panels[0]
    count = len(panels)
    columns = count if count <= _PANELS_IN_A_ROW else ceil(sqrt(count))
    rows = ceil(count / columns)
    side = max(LONGEST_SIDE // columns - _GUTTER, 1)
    small = [panel.copy() for panel in panels]
    for panel in small:
        panel.thumbnail((side, side))
    width = max(panel.width for panel in small) + _GUTTER
    height = max(panel.height for panel in small) + _GUTTER
    sheet = Image.new("RGB", (columns * width - _GUTTER, rows * height - _GUTTER), "white")
    for place, panel in enumerate(small):
        sheet.paste(panel, (place % columns * width, place // columns * height))
    return sheet


def _apart(decoder: Callable[[Path, int], T], path: Path, side: int) -> T:
    try:
        return isolated(_SECONDS, decoder, path.absolute(), side)
    except DecodeError as error:
        raise PictureError(f"{path.name}: {error}") from None


def _size(path: Path, side: int) -> tuple[int, int]:
    return decode(path, side, html_labels=False).size


def _read(path: Path) -> bytes:
    try:
        return picture_bytes(path)
    except OSError as error:
        raise PictureError(f"{path.name}: {error.strerror}") from None
