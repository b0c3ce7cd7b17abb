"""A source is found in one process, and parsed piece by piece in any."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from schemas.document import Document, Unreadable


@dataclass(frozen=True)
class Piece:
    """A book's module, a paper, a design or a PDF, before it is parsed."""

    id: str
    shown: str
    """Its file, as messages name it."""
    parse: Callable[[], Iterable[Document | Unreadable]]
    """Picklable, and makes no request."""
    root: Path | None
    """While nothing in it changes, neither do the documents. None if they might."""
    seconds: float = 120


class Interrupted(Unreadable):
    """Another try might read it."""


@lru_cache(maxsize=4)
def revived(token: object, kind: Callable[..., Any], *arguments: Any) -> Any:
    """For `__reduce__`: a worker keeps one copy of an object, and so its caches, across pieces."""
    return kind(*arguments)
