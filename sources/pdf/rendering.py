"""Opens and draws PDFs. Only for a process that `isolation` started."""

from collections.abc import Sequence
from typing import Any

import numpy as np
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
    png: bytes = _drawn(page, area, zoom).tobytes("png")
    return png


def pixels(page: Any, zoom: float) -> Any:
    """The whole page as an array of rows of RGB."""
    check_pixels(int(page.rect.width * zoom), int(page.rect.height * zoom))
    drawn = _drawn(page, page.rect, zoom)
    return np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, drawn.width, 3)


def without_text(page: Any) -> Any:
    """A copy of the page with only its pictures and drawings."""
    copy = mupdf.open()
    copy.insert_pdf(page.parent, from_page=page.number, to_page=page.number, annots=False)
    bare = copy[0]
    bare.add_redact_annot(bare.rect, fill=False)
    bare.apply_redactions(mupdf.PDF_REDACT_IMAGE_NONE, mupdf.PDF_REDACT_LINE_ART_NONE)
    return bare


def _drawn(page: Any, area: Sequence[float], zoom: float) -> Any:
    for _, _, width, height, *_ in page.get_images():
        check_pixels(width, height)
    return page.get_pixmap(matrix=mupdf.Matrix(zoom, zoom), clip=tuple(area), annots=False)
