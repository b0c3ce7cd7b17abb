"""Glyph outlines, in ems. Only fonts that pip installs are used, so all machines agree."""

from functools import cache, lru_cache
from importlib.resources import files
from io import BytesIO

import matplotlib
import numpy as np
from matplotlib.font_manager import fontManager
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.path import Path
from PIL import ImageFont

EM = 100
"""The size, in points, at which glyphs are loaded."""


@cache
def _font_file(name: str) -> bytes:
    if name == "cjk":
        import pymupdf

        return bytes(pymupdf.Font("cjk").buffer)  # type: ignore[no-untyped-call]
    return (files(matplotlib) / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf").read_bytes()


@cache
def raster_font(name: str, size: int) -> tuple[ImageFont.FreeTypeFont, frozenset[int]]:
    """For Pillow, with the characters that it has."""
    font = ImageFont.truetype(BytesIO(_font_file(name)), size, layout_engine=ImageFont.Layout.BASIC)
    return font, _characters(name)


@cache
def _characters(name: str) -> frozenset[int]:
    return frozenset(font_named(name).get_charmap())


@cache
def font_named(name: str) -> FT2Font:
    if name == "cjk":
        return FT2Font(BytesIO(_font_file(name)))
    if name == "hand":
        path = str(files("fontpkg_kalam") / "files" / "Kalam-Regular.ttf")
        fontManager.addfont(path)
        return FT2Font(path)
    return FT2Font(f"{matplotlib.get_data_path()}/fonts/ttf/{name}.ttf")


@lru_cache(maxsize=8192)
def outline_of(font: FT2Font, index: int) -> tuple[list[Path], float]:
    """The outline, unless it is a space, and the advance."""
    font.set_size(EM, 72)
    glyph = font.load_glyph(index, flags=LoadFlags.NO_HINTING)  # type: ignore[arg-type]
    advance = glyph.linearHoriAdvance / 65536 / EM
    corners, codes = font.get_path()
    if not len(codes):
        return [], advance
    outline = Path(corners / EM, codes)
    if font.family_name == "Kalam":
        outline = Path.make_compound_path(outline, *_serifs(font, index, corners / EM))
    return [outline], advance


def _serifs(font: FT2Font, index: int, corners: np.ndarray) -> list[Path]:
    """The handwriting font draws 1, I and l as the same bare stroke, which maths cannot afford."""
    peak, low = corners[corners[:, 1].argmax()], corners[corners[:, 1] < 0.1]
    foot = np.array([low[:, 0].mean(), low[:, 1].min()]) if len(low) else peak
    flag = np.array([(0, 0), (0, -0.09), (-0.15, -0.21), (-0.19, -0.16), (0, 0)])
    bar = np.array([(-0.15, 0), (0.17, 0.01), (0.17, -0.055), (-0.15, -0.065), (-0.15, 0)])
    added = {"1": [peak + flag], "I": [peak + bar, foot + bar + (0.0, 0.065)]}
    return [
        Path(stroke, closed=True)
        for character, strokes in added.items()
        if font.get_char_index(ord(character)) == index
        for stroke in strokes
    ]
