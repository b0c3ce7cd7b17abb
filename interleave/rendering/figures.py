"""A source's figure as the picture that ships. The review page shows the same."""

from pathlib import Path

from PIL import Image

from interleave.rendering.faults import Fault, cause_of
from interleave.vision.formats import decode
from interleave.vision.pixels import (
    LONGEST_SIDE,
    PictureError,
    file_hash,
    side_by_side,
)
from schemas.document import Figure


def figure_image(figure: Figure) -> Image.Image | Fault:
    """Call it in a child process, as a bad file can hang or crash a decoder."""
    panels = []
    for place, path in enumerate(map(Path, figure.files)):
        try:
            found = file_hash(path)
        except PictureError:
            return Fault("source/missing", f"{path} is missing, or cannot be opened")
        if figure.sha256 and found != figure.sha256[place]:
            return Fault("source/changed", f"{path} has changed since the run")
        try:
            panels.append(decode(path, LONGEST_SIDE))
        except Exception as error:
            return Fault("source/unreadable", f"{path}: {cause_of(error)}")
    return side_by_side(panels)
