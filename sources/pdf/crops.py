"""Pictures of parts of pages, kept in the user's cache under the hash of their content."""

from collections.abc import Sequence
from hashlib import sha256
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import Any

from PIL import Image

from schemas.files import write_cached
from sources.pdf.geometry import Box, around
from sources.pdf.lines import Line
from sources.pdf.rendering import render

_ZOOM = 2.5
_LONGEST_SIDE = 2000
_PADDING = 3


class Cropper:
    def __init__(self, pdf: Any, folder: Path) -> None:
        self._pdf = pdf
        self._folder = folder

    def figure(self, page: int, box: Box) -> str:
        return self._store(self._draw(page, box.grown(_PADDING))[0])

    def passage(self, lines: Sequence[Line]) -> str:
        """Only the lines' own ink. The pieces from several columns or pages are stacked."""
        pieces = []
        for (page, _), group in groupby(lines, lambda line: (line.page, line.column)):
            boxes = [line.box.grown(1) for line in group if line.words]
            if boxes:
                area = around(boxes).grown(_PADDING)
                drawn, zoom = self._draw(page, area)
                pieces.append(Image.new("RGB", drawn.size, "white"))
                for box in boxes:
                    left, top, right, bottom = (
                        round((edge - origin) * zoom)
                        for edge, origin in zip(box, area[:2] * 2, strict=True)
                    )
                    pieces[-1].paste(drawn.crop((left, top, right, bottom)), (left, top))
        size = max(piece.width for piece in pieces), sum(piece.height for piece in pieces)
        sheet, top = Image.new("RGB", size, "white"), 0
        for piece in pieces:
            sheet.paste(piece, (0, top))
            top += piece.height
        return self._store(sheet)

    def _draw(self, page: int, area: Box) -> tuple[Image.Image, float]:
        zoom = min(_ZOOM, _LONGEST_SIDE / max(area.width, area.height))
        return Image.open(BytesIO(render(self._pdf[page], area, zoom))), zoom

    def _store(self, image: Image.Image) -> str:
        image.save(png := BytesIO(), "PNG")
        path = self._folder / f"{sha256(png.getvalue()).hexdigest()}.png"
        if not path.exists():
            write_cached(path, png.getvalue())
        return str(path)
