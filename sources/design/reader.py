"""Folders and repositories in, design documents out."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import PurePosixPath

from schemas.document import Document, Unreadable
from schemas.errors import InterleaveError
from sources.design import discovery
from sources.design.assemble import assemble
from sources.design.formats import PARSERS
from sources.design.locations import OTHER_FORMATS, Candidate, candidates
from sources.git import without_credentials
from sources.paths import LINKED_FOLDER, is_linked_folder
from sources.pieces import Piece
from sources.settings import SourceSettings
from sources.texts import Refusal

_OPENED_AFRESH = *PARSERS, ".png", ".jpg", ".jpeg", ".svg"
"""Not code, whose index a worker keeps."""


def read(settings: SourceSettings) -> Iterator[Piece | Unreadable]:
    results = (_piece(each, settings.licence) for each in candidates(settings.location))
    documents = (each for each in results if each is not None)
    first = next(documents, None)
    if first is None:
        raise InterleaveError(
            f"{without_credentials(settings.location)} holds no design document, RFC or ADR; "
            "name a file to read it whatever it looks like"
        )
    return chain([first], documents)


def _piece(candidate: Candidate, declared: str | None) -> Piece | Unreadable | None:
    """None for a file that is something other than a design document."""
    repository = candidate.repository
    relative = repository.relative(candidate.file)
    path = PurePosixPath(repository.name.rpartition("/")[2] or "root", relative)
    name = _printable(f"design:{repository.name}:{relative}")
    if is_linked_folder(candidate.file):
        return _unreadable(name, candidate, f"it {LINKED_FOLDER}")
    if discovery.is_housekeeping(path) and not candidate.is_named:
        return None
    is_design = (
        candidate.is_named
        or (candidate.is_loose and not discovery.is_guide(path))
        or discovery.is_placed_as_design(path)
    )
    try:
        if path.suffix.lower() in OTHER_FORMATS:
            raise Refusal(f"the {path.suffix} format is not read")
        text = repository.text(candidate.file)
        is_design = is_design or discovery.reads_as_design(path, text)
        if not is_design:
            return None
        if discovery.is_template(path) and not candidate.is_named:
            raise Refusal("it is a template, with no design in it")
    except Refusal as refusal:
        return _unreadable(name, candidate, refusal) if is_design else None
    parse = partial(_parse, name, candidate, text, declared)
    return Piece(
        name, _printable(candidate.shown), parse, repository.root, opens_afresh=_OPENED_AFRESH
    )


def _parse(
    name: str, candidate: Candidate, text: str, declared: str | None
) -> list[Document | Unreadable]:
    try:
        return [assemble(name, candidate, text, declared)]
    except Refusal as refusal:
        cause = str(refusal)
    except RecursionError:
        cause = "its markup is nested too deeply"
    except Exception as error:  # Markup that nobody foresaw costs one document, not the run.
        cause = f"{type(error).__name__}: {error}"
    return [_unreadable(name, candidate, cause)]


def _unreadable(name: str, candidate: Candidate, cause: object) -> Unreadable:
    return Unreadable(id=name, source="design", reason=_printable(f"{candidate.shown}: {cause}"))


def _printable(text: str) -> str:
    """A file's name may hold bytes that no JSON can."""
    return text.encode(errors="backslashreplace").decode()
