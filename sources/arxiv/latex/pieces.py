"""What rendered text holds besides words.

The renderer returns strings. Whatever must wait for the whole paper, such as a reference, or
stand apart, such as a figure, is kept in `Pieces` and stands in the string as a mark. So any
piece can be nested in any markup.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeVar

PARAGRAPH, LINE, ITEM = "\ue000", "\ue001", "\ue002"
MARK = re.compile("\ue003(\\d+)\ue004")
REFERENCE = "\ue005(\\d+)\ue006"
CITATION = "\ue007"
"""Stands before a citation, so that another paper's figure can be told from this one's."""


@dataclass(eq=False)
class Target:
    """Something that a label can name."""

    kind: str
    number: str = ""
    whole: "Target | None" = None
    """The figure or table of which this is a panel. The number is then a letter."""


@dataclass
class Reference:
    label: str
    command: str


@dataclass
class Picture:
    name: str | None
    """None for a drawing made in TeX."""


@dataclass
class Caption:
    target: Target
    text: str


@dataclass
class Panel:
    target: Target
    caption: str
    content: str


@dataclass
class Float:
    target: Target
    caption: str
    content: str


@dataclass
class Heading:
    depth: int
    text: str


@dataclass
class Display:
    rows: list[tuple[str, Target | None]]
    layout: str
    """The environment that holds several rows together."""


@dataclass
class Verbatim:
    kind: Literal["code", "table"]
    text: str


@dataclass
class Division:
    name: Literal["abstract", "body", "appendix"]


Piece = Picture | Caption | Panel | Float | Heading | Display | Verbatim | Division
_P = TypeVar("_P", bound=Piece)


@dataclass
class Pieces:
    items: list[Piece] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    labels: dict[str, Target] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)

    def mark(self, piece: Piece) -> str:
        self.items.append(piece)
        return f"\ue003{len(self.items) - 1}\ue004"

    def refer(self, label: str, command: str) -> str:
        self.references.append(Reference(label, command))
        return f"\ue005{len(self.references) - 1}\ue006"

    def next_number(self, counter: str) -> str:
        self.counts[counter] += 1
        return str(self.counts[counter])

    def parts(self, text: str) -> list[str | Piece]:
        parts = MARK.split(text)
        return [self.items[int(each)] if i % 2 else each for i, each in enumerate(parts) if each]

    def find(self, text: str, kind: type[_P]) -> list[_P]:
        return [part for part in self.parts(text) if isinstance(part, kind)]

    def join(self, parts: Iterable[str | Piece]) -> str:
        return "".join(part if isinstance(part, str) else self.mark(part) for part in parts)

    def extract(self, text: str, kind: type[_P]) -> tuple[list[_P], str]:
        """The pieces of one kind, and the text without them."""
        rest = (part for part in self.parts(text) if not isinstance(part, kind))
        return self.find(text, kind), self.join(rest)

    def flatten(self, text: str) -> str:
        """One line, for a caption or a cell. Pictures and floats keep their marks."""

        def inline(mark: re.Match[str]) -> str:
            match self.items[int(mark[1])]:
                case Display(rows):
                    return " " + " ".join(f"${row.replace('&', '')}$" for row, _ in rows) + " "
                case Verbatim(_, words) | Heading(_, words) | Caption(_, words):
                    return f" {words} "
            return mark[0]

        return one_line(MARK.sub(inline, text))


def one_line(text: str) -> str:
    return " ".join(text.replace(PARAGRAPH, " ").replace(LINE, " ").replace(ITEM, " ").split())


def words_of(text: str) -> str:
    return one_line(MARK.sub(" ", text))
