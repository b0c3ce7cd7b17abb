"""A document on its way from markup to blocks."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Link:
    text: str
    target: str


@dataclass(frozen=True)
class Piece:
    kind: Literal["text", "heading", "formula", "list", "table", "code", "picture", "gap"]
    """A `gap` stands where something was left out, and its text says why."""
    text: str = ""
    """For a picture, its alt text."""
    level: int = 0
    links: tuple[Link, ...] = ()
    language: str = ""
    caption: str = ""
    target: str = ""
    """A picture's address, as written."""
    file: str = ""
    markup: str = ""
    description: str = ""
    origin: str | None = None
    in_summary: bool = False

    @property
    def is_prose(self) -> bool:
        return self.kind in ("text", "list", "table")


@dataclass(frozen=True)
class Page:
    """Every format is turned into HTML, because Markdown may hold any of it anyway."""

    html: str
    fields: dict[str, str] = field(default_factory=dict)
    """Front matter, with keys in lower case."""
