"""A location in, Documents out."""

from collections.abc import Iterator
from importlib import import_module

from schemas.document import Document, Unreadable
from schemas.errors import InterleaveError
from sources.git import without_credentials
from sources.pieces import Piece
from sources.settings import SourceSettings

__all__ = ["SourceSettings", "find", "parse_source", "read"]

# Each module has a `read(settings)`. They are named, not imported, to keep start-up fast.
_READERS = {
    "openstax": "sources.openstax.reader",
    "pdf": "sources.pdf.reader",
    "arxiv": "sources.arxiv.reader",
    "design": "sources.design.reader",
    "oogiri": "sources.oogiri.reader",
}


def parse_source(source: str) -> SourceSettings:
    """Reads the command line's `KIND:LOCATION`."""
    kind, _, location = source.partition(":")
    if not location or location.startswith("//") or "@" in kind:
        raise InterleaveError(
            f"source {without_credentials(source)!r} is not KIND:LOCATION, as in openstax:physics"
        )
    _reader(kind)
    return SourceSettings(kind=kind, location=location)


def find(settings: SourceSettings) -> Iterator[Piece | Document | Unreadable]:
    """In a repeatable order. Wrong settings raise at the call, before anything is read."""
    reader = import_module(_reader(settings.kind))
    found: Iterator[Piece | Document | Unreadable] = reader.read(settings)
    return found


def read(settings: SourceSettings) -> Iterator[Document | Unreadable]:
    """What `find` gives, parsed in this process."""
    return (
        item
        for each in find(settings)
        for item in (each.parse() if isinstance(each, Piece) else [each])
    )


def _reader(kind: str) -> str:
    if kind.lower() not in _READERS:
        raise InterleaveError(f"unknown source kind {kind!r}; the kinds are {', '.join(_READERS)}")
    return _READERS[kind.lower()]
