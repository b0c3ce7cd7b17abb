"""Opens and draws PDFs. Only for a process that `isolation` started."""

from collections.abc import Sequence
from typing import Any

import pymupdf

from sources.isolation import DecodeError
from sources.pdf.limits import check_pixels

# PyMuPDF says that it is typed, but most of its functions are not.
mupdf: Any = pymupdf


def open_pdf(data: bytes) -> Any:
    try:
        pdf = mupdf.open(stream=data, filetype="pdf")
    except mupdf.FileDataError:
        raise DecodeError("does not decode (it is broken, or no PDF)") from None
    if pdf.needs_pass:
        raise DecodeError("is encrypted, and needs a password")
    if not (pdf.is_pdf and pdf.page_count):
        raise DecodeError("does not decode (it has no PDF pages)")
    return pdf


def render(page: Any, area: Sequence[float], zoom: float) -> bytes:
    """A PNG of part of the page."""
    for _, _, width, height, *_ in page.get_images():
        check_pixels(width, height)
    pixmap = page.get_pixmap(matrix=mupdf.Matrix(zoom, zoom), clip=tuple(area), annots=False)
    png: bytes = pixmap.tobytes("png")
    return png
