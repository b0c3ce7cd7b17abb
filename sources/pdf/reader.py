"""A PDF, or a folder of them, in; a Document for each worked example out."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import platformdirs

from schemas.document import Document, Unreadable
from schemas.errors import InterleaveError
from sources.isolation import DecodeError, isolated
from sources.paths import LINKED_FOLDER, files_under, inside, is_linked_folder, shown_path
from sources.pdf.book import MAX_PAGES, count_pages, read_book
from sources.pieces import Piece
from sources.settings import SourceSettings

SECONDS = 30
_SECONDS_A_PAGE = 1


def read(settings: SourceSettings) -> Iterator[Piece | Unreadable]:
    if "example" not in settings.forms:
        raise InterleaveError('a pdf source has only the form "example"')
    location = Path(settings.location).expanduser().absolute()
    if location.is_dir():
        files = [(path.relative_to(location), inside(location, path)) for path in _pdfs(location)]
    elif location.is_file():
        files = [(Path(location.name), location)]
    else:
        raise InterleaveError(f"{settings.location} is neither a PDF nor a folder")
    if not files:
        raise InterleaveError(f"{settings.location} holds no .pdf file")
    crops = platformdirs.user_cache_path("interleave") / "pdf"
    try:
        crops.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InterleaveError(f"{crops}: {error.strerror}") from error
    shown = ((shown_path(name), path) for name, path in files)
    return (
        Unreadable(id=f"pdf:{name}", source="pdf", reason=f"{name}: {LINKED_FOLDER}")
        if is_linked_folder(location / name)
        else Piece(
            f"pdf:{name}",
            name,
            partial(_read_file, path, name, settings.licence, crops),
            path or location,
            seconds=3 * SECONDS + _SECONDS_A_PAGE * MAX_PAGES,
        )
        for name, path in shown
    )


def _pdfs(folder: Path) -> list[Path]:
    """Hidden files and folders are left out: macOS puts a `._` twin beside each file."""
    found = (
        path
        for path in files_under(folder)
        if (path.suffix.lower() == ".pdf" and path.name[0] != ".") or is_linked_folder(path)
    )
    # Windows would compare the paths themselves without their case.
    return sorted(found, key=lambda path: path.parts)


def _read_file(
    path: Path | None, name: str, declared: str | None, crops: Path
) -> Iterator[Document | Unreadable]:
    try:
        if path is None:
            raise DecodeError("is a link that leaves the folder")
        seconds = SECONDS + _SECONDS_A_PAGE * isolated(SECONDS, count_pages, path)
        yield from isolated(seconds, read_book, path, name, declared, crops)
    except DecodeError as error:
        yield Unreadable(id=f"pdf:{name}", source="pdf", reason=f"{name}: {error}")
