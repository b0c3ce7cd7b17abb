"""The pixels behind a chain's images. They are always encoded anew, so only pictures get out."""

from collections.abc import Callable
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path

from PIL import Image

from interleave.rendering.store import read_images
from interleave.seeing import PictureError, open_picture
from interleave.seeing.pixels import file_hash, side_by_side
from schemas.document import Figure
from schemas.outcome import Outcome
from schemas.pictures import picture_bytes

MEDIA_TYPE = "image/webp"
_SIDE = 1200


def pictures_of(folder: Path, outcome: Outcome) -> dict[str, Callable[[], bytes]]:
    """By `figure:ID` for the source's, and `step:ID` for those that the run has rendered."""
    figures = outcome.document.figures if outcome.document else ()
    with read_images(folder) as store:
        rendered = store.of(outcome)
    return {f"figure:{each.id}": partial(_figure, each) for each in figures if each.files} | {
        f"step:{step}": partial(bitmap, image.path) for step, image in rendered.items()
    }


@lru_cache(64)
def _figure(figure: Figure) -> bytes:
    files = [Path(each) for each in figure.files]
    panels = [open_picture(file, _SIDE) for file in files]
    if figure.sha256 and tuple(map(file_hash, files)) != figure.sha256:
        raise PictureError(f"{files[0].name}: has changed since the run")
    return _encoded(side_by_side(panels))


def bitmap(path: str | Path) -> bytes:
    try:
        formats = "PNG", "JPEG", "GIF", "WEBP"
        image = Image.open(BytesIO(picture_bytes(path)), formats=formats).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        raise PictureError(f"{Path(path).name}: does not decode") from None
    image.thumbnail((_SIDE, _SIDE))
    return _encoded(image)


def _encoded(image: Image.Image) -> bytes:
    image.save(encoded := BytesIO(), "WEBP", quality=88, method=1)
    return encoded.getvalue()
