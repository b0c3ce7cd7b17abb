"""Brings in the definitions that a document names or links, where only one can be meant."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from schemas.licence import licence_class
from sources.design.credentials import holds_credentials
from sources.design.definitions import Definition, definitions_of
from sources.design.grammars import SUFFIXES
from sources.design.header import spdx_header
from sources.design.pieces import Link, Piece, Refusal
from sources.design.repository import Repository

MAX_LINES = 60
MAX_CHARACTERS = 4000
MAX_DEFINITIONS = 12
_NAME = re.compile(r"[*&]?(?P<path>[A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(?P<call>\(.*\))?")
_SPAN = re.compile(r"`([^`]+)`")
_COMPOUND = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d]_[A-Za-z]")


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
            for definition in self._meant(pieces[index], words):
                if not _is_shown(definition, quoted) and (code := self._code(definition)):
                    after.setdefault(place, []).append(code)
        return [each for i, piece in enumerate(pieces) for each in (piece, *after.get(i, ()))]

    def _meant(self, piece: Piece, words: set[str]) -> Iterator[Definition]:
        if not piece.is_prose:
            return
        for link in piece.links:
            yield from self._linked(link)
        # A name that links to another project means that project's definition.
        foreign = {each.text for each in piece.links if not self.repository.address(each.target)}
        for span in _SPAN.finditer(piece.text):
            if span[0] not in foreign and (name := _NAME.fullmatch(span[1])):
                *qualifiers, last = re.split(r"\.|::|#", name["path"])
                if not (qualifiers or name["call"] or last[0].isupper() or _COMPOUND.search(last)):
                    continue
                named = definitions_of(self.repository).named(last)
                found = [each for each in named if _answers_to(each, qualifiers)]
                if len(found) == 1 and (qualifiers or _is_clear(found[0], name["call"], words)):
                    yield found[0]

    def _linked(self, link: Link) -> list[Definition]:
        address = self.repository.address(link.target)
        if address is None or Path(address.path).suffix not in SUFFIXES:
            return []
        try:
            file = self.repository.find(address.path, self.document)
        except Refusal:
            return []
        if file.suffix not in SUFFIXES:
            return []
        defined = definitions_of(self.repository).in_file(self.repository.relative(file))
        name = _NAME.fullmatch(link.text.strip("`"))
        last = re.split(r"\.|::|#", name["path"])[-1] if name else ""
        line = re.search(r"#L(\d{1,7})", link.target)
        found = [each for each in defined if each.name == last]
        # Line numbers hold only for the commit that they were written against.
        is_current = not address.revision or (self.repository.commit or "-").startswith(
            address.revision
        )
        if len(found) != 1 and line and is_current:
            found = [each for each in defined if each.first <= int(line[1]) <= each.last][-1:]
        elif not found and not line:
            found = [each for each in defined if not each.owner]
        return found if len(found) == 1 else []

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
        licence = (
            spdx_header(source)
            or self.repository.licence(file.parent)
            or self.declared
            or "unknown"
        )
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


def _answers_to(definition: Definition, qualifiers: list[str]) -> bool:
    """`Order.pay` names its type, and `orders.create` its file or folder."""
    if not qualifiers:
        return True
    if definition.owner:
        return qualifiers[-1] == definition.owner
    return qualifiers[-1] in Path(definition.path).with_suffix("").parts[-2:]


def _is_clear(definition: Definition, call: str | None, words: set[str]) -> bool:
    """A bare word may as well be a state, a field or a setting that shares a function's name."""
    is_compound = _COMPOUND.search(definition.name) is not None
    if definition.owner:
        return definition.owner in words and bool(call or is_compound)
    return definition.is_type or is_compound or bool(call)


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
