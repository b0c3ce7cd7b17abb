"""Records by hash the figures whose files are real pictures."""

from pathlib import Path

from interleave.seeing.pixels import PictureError, file_hash, open_picture
from schemas.document import Document


def verified(document: Document) -> Document:
    """It decodes files, so call it off the event loop."""
    figures, warnings = [], list(document.warnings)
    for figure in document.figures:
        try:
            hashes = tuple(_proven(Path(file)) for file in figure.files)
        except PictureError as error:
            hashes = ()
            warnings.append(f"{figure.label}: {error}")
        figures.append(figure.model_copy(update={"sha256": hashes}))
    changes = {"figures": tuple(figures), "warnings": tuple(dict.fromkeys(warnings))}
    return document.model_copy(update=changes)


def _proven(path: Path) -> str:
    open_picture(path)
    return file_hash(path)
