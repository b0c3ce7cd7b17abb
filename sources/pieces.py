"""A source is found in one process, and parsed piece by piece in any."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_128_hexdigest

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
    opens_afresh: tuple[str, ...] = ()
    """The endings of files that `parse` opens, in Python, whenever it draws on them, licences and
    READMEs aside. An edit to one that it did not open leaves this piece as it is."""


class Interrupted(Unreadable):
    """Another try might read it."""


def picture_files(document: Document) -> list[str]:
    files = [file for figure in document.figures for file in figure.files]
    return files + [block.crop for block in document.blocks if block.crop]


class Packed(NamedTuple):
    """A document as it travels from a worker. A rerun has no need to unpack most."""

    id: str
    source: str
    form: str
    origin: str
    digest: str
    files: list[str]
    """Its pictures."""
    data: bytes

    @classmethod
    def of(cls, document: Document) -> "Packed":
        data = document.model_dump_json(exclude_defaults=True).encode()
        names = document.id, document.source, document.form, document.origin
        return cls(
            *names, xxh3_128_hexdigest(data), picture_files(document), zlib.compress(data, 1)
        )

    def unpacked(self) -> Document:
        document = Document.model_validate_json(zlib.decompress(self.data))
        return document if document.id == self.id else document.model_copy(update={"id": self.id})


Parsed = Packed | Unreadable


@lru_cache(maxsize=4)
def revived(token: object, kind: Callable[..., Any], *arguments: Any) -> Any:
    """For `__reduce__`: a worker keeps one copy of an object, and so its caches, across pieces."""
    return kind(*arguments)
