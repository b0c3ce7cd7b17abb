"""A picture file of any kind, as pixels. Safe to call from any thread."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from PIL import Image

from interleave.seeing.formats import decode
from schemas.pictures import picture_bytes
from sources.isolation import DecodeError, isolated

LONGEST_SIDE = 1280
_SECONDS = 30
_GUTTER = 16
_PANELS_IN_A_ROW = 3


class PictureError(Exception):
    """Names the file and the cause."""


def open_picture(path: Path, side: int = LONGEST_SIDE) -> Image.Image:
    """RGB on white, at most `side` pixels wide and high. Of several pages or frames, the first."""
    try:
        return isolated(_SECONDS, decode, path.absolute(), side)
    except DecodeError as error:
        raise PictureError(f"{path.name}: {error}") from None


def file_hash(path: Path) -> str:
    try:
        return sha256(picture_bytes(path)).hexdigest()
    except OSError as error:
        raise PictureError(f"{path.name}: {error.strerror}") from None


def side_by_side(panels: Sequence[Image.Image]) -> Image.Image:
    """Many panels wrap into rows, as one long strip would shrink them past reading."""
    if len(panels) == 1:
        return panels[0]
    count = len(panels)
    columns = count if count <= _PANELS_IN_A_ROW else round(count**0.5 + 0.49)
    rows = -(-count // columns)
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
