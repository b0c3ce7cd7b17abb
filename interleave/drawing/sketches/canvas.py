"""Pixels with coordinates. Lettering is kept apart, so that later marks pass behind it."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform
from PIL import Image, ImageColor, ImageDraw, ImageFilter

from interleave.drawing.errors import SpecError
from interleave.drawing.fonts import raster_font
from interleave.drawing.raster import MAX_SIDE, Raster
from interleave.drawing.sketches.marks import COLOURS

Colour = tuple[float, float, float, float]
_AS_IS = IdentityTransform()
_SIZES = {"tiny": 10, "small": 14, "big": 24}


@cache
def rgba(name: str, strength: float = 1, opacity: float = 1) -> Colour:
    """Below full strength, the colour is mixed with white."""
    red, green, blue = (1 - strength * (1 - v / 255) for v in ImageColor.getrgb(COLOURS[name])[:3])
    return red, green, blue, opacity


class Lettering(NamedTuple):
    ink: Image.Image
    halo: Image.Image

    @property
    def half(self) -> complex:
        return complex(*self.ink.size) / 2


class _Label(NamedTuple):
    lettering: Lettering
    box: tuple[int, int, int, int]
    colour: str
    has_halo: bool


@lru_cache(maxsize=8192)
def _lettering(text: str, size: int, face: str) -> Lettering:
    for name in (face, "DejaVuSans", "cjk"):
        font, known = raster_font(name, size + 2 * (name == "STIXGeneral"))
        if all(ord(character) in known for character in text):
            break
    else:
        raise SpecError(f"no font here can set {text!r}")
    left, _, right, _ = font.getbbox(text, anchor="ls")
    ink = Image.new("L", (int(right - left) + 6, int(size * 1.2) + 4))
    ImageDraw.Draw(ink).text((3 - left, 2 + round(size * 0.96)), text, 255, font, anchor="ls")
    return Lettering(ink, ink.filter(ImageFilter.MaxFilter(5)))


class Canvas:
    """Takes places in pixels from the top left. `at` gives those of the sketch's coordinates."""

    def __init__(self) -> None:
        self.named: dict[str, complex] = {}
        self.reach: dict[complex, complex] = {}
        """Half the width and height of the node at a place. Lines stop at its rim."""
        self.face = "DejaVuSans"
        self.is_open = False
        self.plot: tuple[complex, complex] | None = None
        """The lower left and upper right corners of the axes."""

    def open(self, size: complex, corner: complex, opposite: complex) -> None:
        """`corner` is the place at the top left, and `opposite` that at the bottom right."""
        width, height, span = round(size.real), round(size.imag), opposite - corner
        if not (span.real and span.imag):
            raise SpecError("the two corners must differ in both x and y")
        if not (8 <= width <= MAX_SIDE and 8 <= height <= MAX_SIDE):
            raise SpecError(f"a picture's sides must be from 8 to {MAX_SIDE} pixels")
        self.size, self.corner, self.opposite = complex(width, height), corner, opposite
        self.scale = complex(width / span.real, height / span.imag)
        self._raster = Raster(width, height)
        self.pixels = self._raster.pixels
        self._labels: list[_Label] = []
        self.is_open = True

    def load(self, image: Image.Image, corner: complex = 0, opposite: complex = 100 + 100j) -> None:
        self.open(complex(*image.size), corner, opposite)
        self.pixels[:] = np.asarray(image.convert("RGBA"))

    def copy(self) -> "Canvas":
        twin = Canvas()
        twin.open(self.size, self.corner, self.opposite)
        twin.pixels[:] = self.pixels
        twin.named, twin.reach, twin._labels = dict(self.named), dict(self.reach), self._labels[:]
        twin.face, twin.plot = self.face, self.plot
        return twin

    def at(self, place: complex) -> complex:
        offset = place - self.corner
        return complex(offset.real * self.scale.real, offset.imag * self.scale.imag)

    def paint(
        self,
        points: Iterable[complex],
        line: Colour | None,
        width: float = 2,
        fill: Colour | None = None,
        closed: bool = False,
        dashed: bool = False,
    ) -> None:
        corners = [(each.real, self.size.imag - each.imag) for each in points]
        self._raster.paint(
            Path(corners + corners[:1] * closed, closed=closed),
            _AS_IS,
            line or (0, 0, 0, 0),
            width if line else 0,
            fill,
            (8, 6) if dashed else (),
            may_snap=width <= 2 and len(corners) <= 4,
        )

    def letter(self, text: str, words: Collection[str] = ()) -> Lettering:
        size = next((size for word, size in _SIZES.items() if word in words), 17)
        return _lettering(text, size, self.face)

    def write(
        self, lettering: Lettering, centre: complex, colour: str = "black", has_halo: bool = False
    ) -> None:
        self._labels.append(_Label(lettering, self._box(lettering, centre), colour, has_halo))

    def write_beside(
        self, lettering: Lettering, spots: Sequence[tuple[complex, complex]], colour: str
    ) -> None:
        """At the clearest of the spots, each a point and the way to stand off from it."""
        best, least = 0j, float("inf")
        for point, way in spots:
            clear = abs(way.real) * lettering.half.real + abs(way.imag) * lettering.half.imag
            centre = point + way * (clear + 3)
            if (crowding := self._crowding(self._box(lettering, centre))) < least:
                best, least = centre, crowding
            if not least:
                break
        self.write(lettering, best, colour, has_halo=True)

    def _box(self, lettering: Lettering, centre: complex) -> tuple[int, int, int, int]:
        """Moved inside the picture."""
        (width, height), corner = lettering.ink.size, centre - lettering.half
        left = max(0, min(round(corner.real), int(self.size.real) - width))
        top = max(0, min(round(corner.imag), int(self.size.imag) - height))
        return left, top, left + width, top + height

    def _crowding(self, box: tuple[int, int, int, int]) -> int:
        left, top, right, bottom = box
        inked = int(np.count_nonzero(self.pixels[top:bottom, left:right, :3] < 150))
        return inked + 5 * sum(
            max(0, min(right, c) - max(left, a)) * max(0, min(bottom, d) - max(top, b))
            for a, b, c, d in (each.box for each in self._labels)
        )

    def image(self) -> Image.Image:
        image = self._raster.image()
        for label in self._labels:
            if label.has_halo:
                image.paste("white", label.box, label.lettering.halo)
            image.paste(COLOURS[label.colour], label.box, label.lettering.ink)
        return image
