"""Makes a document stand alone: what it points to is named readably and brought along."""

import re

from sources.pretext.parts import divided, items_in
from sources.pretext.projects import Element
from sources.pretext.render import DISPLAYS, EXAMPLES, ITEMS, Renderer
from sources.textbook.cited import Cited
from sources.textbook.piece import LINK, Piece
from sources.textbook.placement import Placement
from sources.textbook.pointers import (
    PICTURE_AFTER,
    PICTURE_BEFORE,
    earlier_phrases,
    leans_on_unseen,
)
from sources.texts import Refusal

DIVISIONS = "chapter", "appendix", "section", "worksheet"
_PLACES = {*DIVISIONS, "book", "part", "subsection", "subsubsection", "exercises", "paragraphs"}
_NOUNS = {"figure": "Figure", "table": "Table"}
_SHOWN = {"figure", "table", "image", "tabular", "sidebyside", "mrow", *DISPLAYS}
_MAX_CITED = 150
# Some books type the noun, and leave only the number to the link.
_OWN_NOUN = re.compile(
    r"\b(?:(?:[Tt]he|[Aa]n?) )?(?:Theorem|Corollary|Lemma|Proposition|Definition|Fact|Remark"
    r"|Example|Exercise|Question|Problem|Activity|Chapter|Section|Figure|Table|Equation)s? $"
)


def form_of(item: Element) -> str:
    return "example" if item.tag in EXAMPLES else "exercise"


class Linker:
    def __init__(self, renderer: Renderer, item: Element, pieces: list[Piece]) -> None:
        self._renderer, self._item = renderer, item
        self.placement = Placement(pieces)
        self.cited: list[tuple[str, Piece]] = []
        self._names: dict[Element, str] = {}
        self._quotes_problem = False

    def follow_all(self) -> None:
        placement, holes = self.placement, self._renderer.holes
        for piece in [each for each in placement.own if each.part == "problem"]:
            self._follow_words(piece)
        while placement.waiting:
            if len(self._names) + len(self.cited) > _MAX_CITED:
                raise Refusal("its links lead on and on")
            piece, citer = placement.waiting.popleft()
            links = [self._renderer.links[int(each)] for each in LINK.findall(piece.text)]
            for link in links:
                start, _, end = LINK.split(piece.text, maxsplit=1)
                said = self._resolve(link, piece, citer)
                if said.startswith(("the ", "an ", "this ", "another ", "\x06")):
                    start = _OWN_NOUN.sub("", start)
                is_opening = not start or start.endswith((". ", "? "))
                piece.text = start + (said[:1].upper() + said[1:] if is_opening else said) + end
        posed = [each for each in placement.pieces if each.part in ("context", "problem")]
        if not any(each.kind in ("figure", "table") for each in posed):
            for piece in (each for each in posed if each.part == "problem"):
                meant = PICTURE_BEFORE.search(piece.text) or PICTURE_AFTER.search(piece.text)
                if meant and not (meant.groupdict().get("vague") and piece is not posed[-1]):
                    holes.append(f"it says {meant[0]!r}, but no picture goes with it")
        if self._quotes_problem:
            placement.context.append(Piece("text", "The problem to solve now:", "context"))
        elif phrase := leans_on_unseen(placement.own):
            holes.append(f"it relies on {phrase!r}, which is not brought along")

    def _follow_words(self, piece: Piece) -> None:
        """Such as `the previous example`."""
        for phrase, count in earlier_phrases(piece.text):
            items = items_in(next(self._item.iterancestors(*DIVISIONS, "book", "article")))
            form = "example" if "example" in phrase.lower() else form_of(self._item)
            before = [x for x in items[: items.index(self._item)] if form_of(x) == form]
            if len(before) < count:
                self._renderer.holes.append(f"it refers to the {phrase}, which cannot be found")
            for target in before[-count:]:
                self._earlier(target, piece, is_aside=False)

    def _resolve(self, link: Element, piece: Piece, citer: Piece) -> str:
        renderer = self._renderer
        names = (link.get("ref") or link.get("first") or "").replace(",", " ").split()
        targets = [renderer.book.by_id.get(name) for name in names]
        own_words = renderer.line(link) if link.get("text") == "custom" else ""
        if not targets or any(each is None for each in targets):
            faults = renderer.holes if citer.part == "problem" else renderer.warnings
            faults.append(f"a link leads nowhere: {' '.join(names)}")
            return own_words or "an earlier passage"
        if link.get("last") and citer.part == "problem":
            renderer.holes.append("it cites a range of the book, which is not brought along")
        if link.xpath("ancestor::introduction/parent::exercisegroup") and all(
            x is not None and x.getparent() is self._item.getparent() for x in targets
        ):
            return "an exercise of this group"
        is_aside = piece.kind == "figure" or citer.part == "commentary"
        said = " and ".join(self._named(x, citer, is_aside) for x in targets if x is not None)
        return f"{own_words} ({said})" if own_words and "\x06" in said else own_words or said

    def _named(self, target: Element, citer: Piece, is_aside: bool) -> str:
        renderer, tag = self._renderer, str(target.tag)
        if tag in _SHOWN:
            return self._shown(target, citer, is_aside)
        owner = next((x for x in [target, *target.iterancestors()][::-1] if x.tag in ITEMS), None)
        if owner is self._item:
            return f"this {form_of(owner)}" if target is owner else "an earlier part"
        if owner is not None:
            return self._earlier(owner, citer, is_aside)
        heading = LINK.sub("", renderer.line(target.find("title")))
        if tag in _PLACES or tag in ("biblio", "exercisegroup"):
            return f"the section “{heading}”" if heading else "another part of the book"
        noun = {"assemblage": "rule", "li": "item", "p": "passage"}.get(tag, tag)
        name = f"the {noun} “{heading}”" if heading else f"the {noun} quoted above"
        if is_aside:
            return name if heading else f"an earlier {noun}"
        if target not in self._names:
            self._names[target] = name
            stated = renderer.flow(next(target.iterchildren("statement"), target))
            opening = Piece("text", f"For reference, the {noun}{heading and f' “{heading}”'}:")
            self.placement.bring([opening, *self._without_links(stated)], citer)
        return name

    def _shown(self, target: Element, citer: Piece, is_aside: bool) -> str:
        anchors = target.xpath("ancestor-or-self::*[self::figure or self::table][last()]")
        if target.tag == "mrow" or target.tag in DISPLAYS:
            anchors = target.xpath("self::mrow/parent::*")
        anchor = anchors[0] if anchors else target
        if (first := self.placement.holding(anchor)) is not None:
            if first.kind == "figure":
                self.placement.bring_forward(first, citer)
        elif is_aside:
            return "another part of the book"
        elif brought := self._renderer.block(anchor):
            first = next((each for each in brought if each.anchor is anchor), brought[0])
            first.anchor = anchor
            self.placement.bring(brought, citer)
        else:
            self._renderer.holes.append("a link leads to something empty")
            return "[missing reference]"
        self.cited.append(
            (_NOUNS.get(first.kind, "Equation" if first.kind == "formula" else "Table"), first)
        )
        return f"\x06{len(self.cited) - 1}\x04"

    def _earlier(self, target: Element, citer: Piece, is_aside: bool) -> str:
        """Brings the givens of another example or exercise, and its work if that is asked for."""
        if target in self._names:
            return self._names[target]
        renderer = Renderer(self._renderer.book, self._renderer.links)
        pieces = divided(target, renderer).pieces()
        earlier = Cited(form_of(target), renderer.line(target.find("title")), pieces)
        if is_aside or (citer.part == "solution" and not earlier.lends_values(self.placement.own)):
            return earlier.name("an")
        name = earlier.name("the")
        name += f" ({len(self._names) + 1})" if name in self._names.values() else ""
        self._names[target] = name
        brought = [*earlier.givens(self.placement.pieces), *earlier.work(citer)]
        self._renderer.holes += renderer.holes
        if target.xpath("webwork[@source or @copy]"):
            self._renderer.holes.append("it cites a WeBWorK problem that is not in the book")
        self.placement.bring([Piece("text", f"For reference only, {name} read:"), *brought], citer)
        self._quotes_problem = True
        return name

    @staticmethod
    def _without_links(pieces: list[Piece]) -> list[Piece]:
        """Or a theorem would bring half the book."""
        for each in pieces:
            each.text = LINK.sub("an earlier passage", each.text)
        return pieces
