"""A run's pictures, in shapes that trainers accept."""

from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from schemas.pictures import to_png

# Qwen-VL refuses a picture that is 200 times as long as it is wide, even once it has been resized.
_LONGEST_ASPECT = 40

Size = tuple[int, int]


def size_of(picture: str) -> Size:
    with Image.open(picture) as image:
        return image.size


def exported_png(picture: str) -> bytes:
    """A thin strip gets a white margin. Any other picture is unchanged."""
    png = Path(picture).read_bytes()
    image = Image.open(BytesIO(png))
    least = -(-max(image.size) // _LONGEST_ASPECT)
    if min(image.size) >= least:
        return png
    size = max(image.width, least), max(image.height, least)
    return to_png(ImageOps.pad(image.convert("RGB"), size, color="white"))
