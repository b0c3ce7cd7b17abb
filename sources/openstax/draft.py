"""What rendering collects on the side, before a document's links are followed."""

from dataclasses import dataclass, field

from sources.openstax.cnxml import Element
from sources.openstax.repository import Module

SUMMARISED = "a table's summary stands in for its missing pictures"
BREAK = "\x05"
"""A line break that the book asks for."""


@dataclass(frozen=True)
class Link:
    element: Element
    module: Module
    text: str


@dataclass
class Draft:
    links: list[Link] = field(default_factory=list)
    holes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def link(self, link: Link) -> str:
        self.links.append(link)
        return f"\x03{len(self.links) - 1}\x04"
