"""Reads the recipe's sources as one stream, and takes a repeatable spread of it."""

from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from heapq import nsmallest

import sources
from schemas.document import Document, Unreadable


def select(
    settings: Iterable[sources.SourceSettings],
    limit: int | None,
    split: Callable[[Document], Iterable[Document]] = lambda whole: [whole],
) -> Iterator[Document | Unreadable]:
    """With a limit, exercises come last, and a larger limit includes a smaller one."""
    items = (
        piece
        for item in _once_each(settings)
        for piece in (split(item) if isinstance(item, Document) else [item])
    )
    if limit is None:
        yield from items
        return
    unreadable: list[Unreadable] = []

    def documents() -> Iterator[tuple[int, Document]]:
        for place, item in enumerate(items):
            if isinstance(item, Unreadable):
                unreadable.append(item)
            else:
                yield place, item

    chosen = nsmallest(limit, documents(), key=lambda pair: _rank(pair[1]))
    yield from unreadable
    yield from (document for _, document in sorted(chosen, key=lambda pair: pair[0]))


def _rank(document: Document) -> tuple[bool, bytes]:
    return document.form == "exercise", sha256(document.id.encode()).digest()


def _once_each(settings: Iterable[sources.SourceSettings]) -> Iterator[Document | Unreadable]:
    """Two sources can give the same id. The later one is renamed, and left to the gates."""
    seen: dict[str, int] = {}
    for source in settings:
        for item in sources.read(source):
            seen[item.id] = count = seen.get(item.id, 0) + 1
            yield item if count == 1 else item.model_copy(update={"id": f"{item.id}~{count}"})
