"""ASCII art as a terminal shows it: each character in its cell, and wide ones in two."""

import re
from unicodedata import east_asian_width

from PIL import Image, ImageDraw

from interleave.drawing import SpecError
from interleave.drawing.fonts import raster_font
from sources.design.diagrams import language_of

# At this size, the font's box-drawing characters meet those of the next cell.
_SIZE, _WIDTH, _HEIGHT, _BASELINE = 20, 12, 23, 18
_MARGIN = 2
_MAX_COLUMNS, _MAX_ROWS = 200, 100
_BOXES = re.compile(r"[\u2500-\u257f]|\+--|--\+|^\s*\|", re.MULTILINE)
_CODE = re.compile(r"^\s*(\w+Diagram|flowchart|graph|gantt|mindmap|timeline|C4\w+)\b", re.MULTILINE)


def is_art(markup: str) -> bool:
    """A diagram language's arrows look like art too, but its text is no picture."""
    is_drawn = _BOXES.search(markup) or not re.search(r"->|--", markup)
    return language_of(markup, "") == "art" and bool(is_drawn) and not _CODE.search(markup)


def draw_art(markup: str) -> Image.Image:
    cells = []
    for row, line in enumerate(markup.expandtabs().splitlines()):
        column = 0
        for character in line:
            span = 2 if east_asian_width(character) in "WF" else 1
            if not character.isspace():
                cells.append((column, row, span, character))
            column += span
    left, top = min(cell[0] for cell in cells), cells[0][1]
    columns = max(column + span for column, _, span, _ in cells) - left
    rows = cells[-1][1] + 1 - top
    if columns > _MAX_COLUMNS or rows > _MAX_ROWS:
        raise SpecError(f"the art is over {_MAX_COLUMNS} by {_MAX_ROWS} characters")
    size = (columns + 2 * _MARGIN) * _WIDTH, (rows + _MARGIN) * _HEIGHT
    pen = ImageDraw.Draw(image := Image.new("RGB", size, "white"))
    for column, row, span, character in cells:
        font, known = raster_font("cjk" if span == 2 else "DejaVuSansMono", _SIZE)
        if ord(character) not in known:
            raise SpecError(f"no font here can set {character!r}")
        x, y = column - left + _MARGIN + span / 2, row - top + _MARGIN / 2
        pen.text((x * _WIDTH, y * _HEIGHT + _BASELINE), character, "#1a1a1a", font, anchor="ms")
    return image
