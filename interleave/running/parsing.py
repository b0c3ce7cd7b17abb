"""A worker's part of reading: a piece to packed documents, with the files that this took."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from interleave.storage.stamps import file_state
from interleave.writing.passages import passages
from schemas.document import Document, Item
from sources.pieces import Packed, Parsed, Piece


class Split(NamedTuple):
    characters: int | None = None
    """Of a passage. None leaves documents whole."""

    def __call__(self, document: Document) -> Iterable[Document]:
        return passages(document, size=self.characters) if self.characters else [document]


def parse(piece: Piece, split: Split) -> tuple[list[Parsed], dict[str, str]]:
    if not piece.opens_afresh:
        return packed(piece.parse(), split), {}
    opened: dict[str, str] = {}
    _listeners().append(opened)
    try:
        items = packed(piece.parse(), split)
    finally:
        _listeners().pop()
    return items, {name: was for name, was in opened.items() if name.startswith(str(piece.root))}


def packed(items: Iterable[Item], split: Split) -> list[Parsed]:
    found: list[Parsed] = []
    for item in items:
        found += map(Packed.of, split(item)) if isinstance(item, Document) else [item]
    return found


@cache
def _listeners() -> list[dict[str, str]]:
    """Each gets every file that this process opens, with its state just before."""
    listeners: list[dict[str, str]] = []

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        for opened in listeners if event == "open" and not isinstance(arguments[0], int) else ():
            opened.setdefault(name := os.fsdecode(arguments[0]), file_state(name))

    sys.addaudithook(hear)  # A hook cannot be taken away again.
    return listeners
