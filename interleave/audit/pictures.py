"""The pixels behind a chain's images. They are always encoded anew, so only pictures get out."""

from collections.abc import Callable
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path

from PIL import Image

from interleave.rendering.faults import Fault
from interleave.rendering.figures import figure_image
from interleave.rendering.store import read_images
from interleave.storage.source_images import with_copies
from interleave.vision import PictureError
from schemas.document import Figure
from schemas.outcome import Outcome
from schemas.pictures import picture_bytes
from sources.isolation import DecodeError, isolated

MEDIA_TYPE = "image/webp"
_SIDE = 1280
_SECONDS = 60


def pictures_of(folder: Path, outcome: Outcome) -> dict[str, Callable[[], bytes]]:
    """By `step:ID` for those that the run has rendered.

    A source's figure is drawn as a render would: `figure:ID` from files, `markup:ID` from its text.
    """
    document = with_copies(folder, outcome).document
    figures = document.figures if document else ()
    with read_images(folder) as store:
        rendered = store.of(outcome)
    return {
        f"{'figure' if each.files else 'markup'}:{each.id}": partial(_figure, each)
        for each in figures
        if each.files or each.markup
    } | {f"step:{step}": partial(bitmap, image.path) for step, image in rendered.items()}


@lru_cache(64)
def _figure(figure: Figure) -> bytes:
    try:
        return isolated(_SECONDS, _drawn, figure)
    except DecodeError as error:
        raise PictureError(f"{figure.label}: {error}") from None


def _drawn(figure: Figure) -> bytes:
    if figure.files:
        if isinstance(image := figure_image(figure), Fault):
            raise DecodeError(image.cause)
        return _encoded(image)
    from interleave.rendering.jobs import from_markup

    if not (drawn := from_markup(figure.markup)):
        raise DecodeError("a model has to redraw it")
    return _encoded(Image.open(BytesIO(drawn.png)))


def bitmap(path: str | Path) -> bytes:
    try:
        formats = "PNG", "JPEG", "GIF", "WEBP"
        image = Image.open(BytesIO(picture_bytes(path)), formats=formats).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        raise PictureError(f"{Path(path).name}: does not decode") from None
    return _encoded(image)


def _encoded(image: Image.Image) -> bytes:
    image.thumbnail((_SIDE, _SIDE))
    image.save(encoded := BytesIO(), "WEBP", quality=88, method=1)
    return encoded.getvalue()
