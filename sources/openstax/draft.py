"""A document while it is being built, before its links are followed and its figures numbered."""

import re
from dataclasses import dataclass, field
from typing import Literal

from schemas.document import Part
from sources.openstax.cnxml import Element
from sources.openstax.repository import Module

Kind = Literal["text", "heading", "formula", "list", "table", "code", "figure"]

# Marks inside draft text. XML cannot hold these characters, so no book can forge one.
OPEN, CLOSE = "\x01", "\x02"
"""Around LaTeX, where the finished text has dollars."""
LINK = re.compile("\x03(\\d+)\x04")
"""An index into `Draft.links`."""
BREAK = "\x05"
"""A line break that the book asks for."""
MATHS = re.compile(f"{OPEN}([^{CLOSE}]*){CLOSE}")


@dataclass(eq=False, slots=True)
class Piece:
    """A block to be. For a figure, `text` is the caption."""

    kind: Kind
    text: str
    part: Part = "problem"
    anchor: Element | None = None
    """The figure, table or equation that the piece stands for, which links may lead to."""
    description: str = ""
    pictures: tuple[str, ...] = ()
    """Paths relative to the repository."""
    transcribed: bool = False
    """The text was written to describe a picture, not to be printed."""
    summarised: bool = False
    """It was written to describe a whole table."""


@dataclass(frozen=True)
class Link:
    element: Element
    module: Module
    text: str


@dataclass
class Draft:
    """What rendering collects on the side."""

    links: list[Link] = field(default_factory=list)
    holes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def link(self, link: Link) -> str:
        self.links.append(link)
        return f"\x03{len(self.links) - 1}\x04"


def finish(piece: Piece) -> str:
    if piece.kind == "formula":
        return f"$${piece.text[1:-1]}$$"
    return with_dollars(piece.text)


def with_dollars(text: str) -> str:
    return text.replace(OPEN, "$").replace(CLOSE, "$")
