"""Brings in the definitions that a document names or links, within bounds."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from schemas.licence import licence_class
from sources.credentials import holds_credentials
from sources.design.definitions import Definition
from sources.design.mentions import meant
from sources.design.pieces import Piece
from sources.design.repository import Repository
from sources.design.terms import licence_of_code

MAX_LINES = 60
MAX_CHARACTERS = 4000
MAX_DEFINITIONS = 12


@dataclass
class Accompaniment:
    """The code for one document."""

    repository: Repository
    document: Path
    licence: str
    declared: str | None
    warnings: list[str] = field(default_factory=list)
    licences: set[str] = field(default_factory=set)
    """Of the code that was brought in."""
    _seen: set[Definition] = field(default_factory=set)
    _brought: list[Definition] = field(default_factory=list)

    def added_to(self, pieces: list[Piece]) -> list[Piece]:
        """Code follows the first paragraph of the body that names it, or else the summary."""
        quoted = "\n".join(piece.text for piece in pieces if piece.kind == "code")
        words = set(re.findall(r"\w+", " ".join(piece.text for piece in pieces)))
        summary_end = max((i for i, piece in enumerate(pieces) if piece.in_summary), default=0)
        after: dict[int, list[Piece]] = {}
        for index in sorted(range(len(pieces)), key=lambda index: pieces[index].in_summary):
            place = summary_end if pieces[index].in_summary else _place_after(index, pieces)
            for definition in meant(pieces[index], self.repository, self.document, words):
                if not _is_shown(definition, quoted) and (code := self._code(definition)):
                    after.setdefault(place, []).append(code)
        return [each for i, piece in enumerate(pieces) for each in (piece, *after.get(i, ()))]

    def _code(self, definition: Definition) -> Piece | None:
        path, first, last = definition.path, definition.first, definition.last
        if definition in self._seen or any(
            each.path == path and each.first <= last and first <= each.last
            for each in self._brought
        ):
            return None
        self._seen.add(definition)
        file = self.repository.root / path
        source = self.repository.text(file)
        text = "\n".join(source.split("\n")[first - 1 : last])
        inherited = self.repository.terms(file.parent, self.declared).licence or "unknown"
        licence = licence_of_code(source, inherited)
        if holds_credentials(text):
            cause = "it holds credentials"
        elif last - first >= MAX_LINES or len(text) > MAX_CHARACTERS:
            cause = f"it is over {MAX_LINES} lines or {MAX_CHARACTERS:,} characters"
        elif licence != self.licence and licence_class(licence) != "open":
            cause = f"its licence, {licence}, is not the document's"
        elif len(self._brought) >= MAX_DEFINITIONS:
            cause = f"the document has {MAX_DEFINITIONS} definitions already"
        else:
            self._brought.append(definition)
            self.licences.add(licence)
            origin = f"{path}:{first}-{last}@{self.repository.version(path)}"
            return Piece("code", text, origin=origin)
        self.warnings.append(f"The code of {definition.name} in {path} is left out: {cause}.")
        return None


def _is_shown(definition: Definition, quoted: str) -> bool:
    """The document's own listing is what its text describes, even if the code has moved on."""
    keyword = r"class|struct|enum|interface|trait|type|def|fn|function|func(?: \(.{0,80}\))?"
    return re.search(rf"\b(?:{keyword}) {definition.name}\b", quoted) is not None


def _place_after(index: int, pieces: list[Piece]) -> int:
    """Nothing comes between a paragraph that ends in a colon and what it announces."""
    while (
        pieces[index].text.endswith((":", "："))
        and index + 1 < len(pieces)
        and pieces[index + 1].kind != "heading"
    ):
        index += 1
    return index
