"""A block while it is being built. Its maths is between marks that no book can forge."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from schemas.chain import Part

Kind = Literal["text", "heading", "formula", "list", "table", "code", "figure"]

OPEN, CLOSE = "\x01", "\x02"
"""Around LaTeX, where the finished text has dollars. XML cannot hold these characters."""
MATHS = re.compile(f"{OPEN}([^{CLOSE}]*){CLOSE}")
LINK = re.compile("\x03(\\d+)\x04")
"""An index into the links of a document."""
MENTION = re.compile("\x06(\\d+)\x04")
"""Stands for a label until all are numbered: an index into the cited pieces."""


@dataclass(eq=False, slots=True)
class Piece:
    """A block to be. For a figure, `text` is the caption."""

    kind: Kind
    text: str
    part: Part = "problem"
    anchor: Any = None
    """The element of the figure, table or equation that the piece stands for."""
    description: str = ""
    credit: str = ""
    pictures: tuple[str, ...] = ()
    """Paths relative to the repository."""
    markup: str = ""
    """The text that draws it, where it has no file."""
    is_inline: bool = False
    """A picture in the run of the text, with no number or caption. It may be a line of working."""


def finish(piece: Piece) -> str:
    if piece.kind == "formula":
        return f"$${piece.text[1:-1]}$$"
    return with_dollars(piece.text)


def with_dollars(text: str) -> str:
    return text.replace(OPEN, "$").replace(CLOSE, "$")
