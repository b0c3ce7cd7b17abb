"""Records the hashes of a document's figure files, so that a later change is noticed."""

from contextlib import suppress
from pathlib import Path

from interleave.vision.pixels import PictureError, check_picture, file_hash
from schemas.document import Document, Figure


def verified(document: Document) -> Document:
    """Only a figure whose files are all real pictures gets hashes. Call it off the event loop."""
    figures, warnings = [], list(document.warnings)
    for figure in document.figures:
        try:
            for file in figure.files:
                check_picture(Path(file))
            figures.append(_with_hashes(figure))
        except PictureError as error:
            figures.append(figure.model_copy(update={"sha256": ()}))
            warnings.append(f"{figure.label}: {error}")
    changes = {"figures": tuple(figures), "warnings": tuple(dict.fromkeys(warnings))}
    return document.model_copy(update=changes)


def hashed(document: Document) -> Document:
    """Decodes nothing: for a chain that rests on its figures' descriptions, not their pixels."""
    figures = list(document.figures)
    for place, figure in enumerate(figures):
        with suppress(PictureError):  # `render` reports a file that cannot be read.
            figures[place] = _with_hashes(figure)
    return document.model_copy(update={"figures": tuple(figures)})


def _with_hashes(figure: Figure) -> Figure:
    hashes = tuple(file_hash(Path(file)) for file in figure.files)
    return figure.model_copy(update={"sha256": hashes})
