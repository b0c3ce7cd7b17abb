"""A location in, Documents out."""

from collections.abc import Iterator
from importlib import import_module
from typing import TypeVar

from schemas.document import Document, Unreadable
from schemas.errors import InterleaveError
from schemas.plugins import plugin
from sources.git import without_credentials
from sources.kinds import READERS, kinds
from sources.pieces import Packed, Piece
from sources.settings import SourceSettings

__all__ = ["SourceSettings", "ended", "find", "is_source", "parse_source", "read"]

T = TypeVar("T", Document, Packed)


def is_source(text: str) -> bool:
    kind, _, location = text.partition(":")
    return bool(location) and (kind.lower() in READERS or kind.lower() in kinds())


def parse_source(source: str) -> SourceSettings:
    """Reads the command line's `KIND:LOCATION`."""
    if not is_source(source):
        raise InterleaveError(
            f"{without_credentials(source)} is neither a .toml recipe nor KIND:LOCATION, as in "
            f"openstax:physics or pdf:notes.pdf; the kinds are {', '.join(kinds())}"
        )
    kind, _, location = source.partition(":")
    return SourceSettings(kind=kind, location=location)


def find(settings: SourceSettings) -> Iterator[Piece | Document | Unreadable]:
    """In a repeatable order. Wrong settings raise at the call, before anything is read."""
    settings.refuse_ignored()
    if settings.reader:
        return (
            _named(each, settings.kind) for each in plugin("sources", settings.reader)(settings)
        )
    reader = import_module(READERS[settings.kind])
    found: Iterator[Piece | Document | Unreadable] = reader.read(settings)
    return found


def _named(found: Piece | Document | Unreadable, kind: str) -> Piece | Document | Unreadable:
    """Quotas and reports know a source by its kind."""
    return found if isinstance(found, Piece) else found.model_copy(update={"source": kind})


def read(settings: SourceSettings) -> Iterator[Document | Unreadable]:
    """What `find` gives, parsed in this process."""
    items = (
        item
        for each in find(settings)
        for item in (each.parse() if isinstance(each, Piece) else [each])
    )
    return ended(items, settings)


def ended(items: Iterator[T | Unreadable], settings: SourceSettings) -> Iterator[T | Unreadable]:
    """`find` gives generated tasks without end. This keeps as many as are wanted."""
    if not settings.is_generated:
        return items
    from sources.tasks.reader import distinct

    return distinct(items, settings)
