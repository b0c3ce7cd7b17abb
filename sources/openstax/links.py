"""Makes a document stand alone: what it points to is named readably and brought along."""

import re

from sources.openstax.cnxml import CNXML, Element, is_example, is_practice, name_of, title
from sources.openstax.draft import Draft, Link
from sources.openstax.earlier import Earlier
from sources.openstax.inline import split_stop
from sources.openstax.items import Item, owner
from sources.openstax.mathml import is_display
from sources.openstax.parts import PRACTICE_TITLE
from sources.openstax.render import Renderer
from sources.openstax.repository import FileError, Module, Repository
from sources.openstax.unlinked import earlier_problems, picture_meant
from sources.textbook.piece import LINK, MATHS, Piece
from sources.textbook.placement import Placement
from sources.textbook.pointers import PRINTED_NUMBER, leans_on_unseen

# Beyond this, an equation is easier to read by number than in mid-sentence.
_INLINE_EQUATION = 120
# Far more than any real document cites. It ends chains of examples that cite one another.
_MAX_CITED = 150
_PANEL = re.compile(r"\([a-z]\)")
_NUMBERED = {"figure": "Figure", "media": "Figure", "table": "Table", "equation": "Equation"}


class Linker:
    def __init__(
        self, draft: Draft, repository: Repository, module: Module, item: Item, pieces: list[Piece]
    ) -> None:
        self.draft = draft
        self.repository = repository
        self.module = module
        self.item = item
        self.placement = Placement(pieces)
        self.cited: list[tuple[str, Piece]] = []
        """The noun and the piece behind each mention."""
        self._quotes_problem = False
        self._names: dict[Element, str] = {}
        self._modules = {module.id: module}

    def follow_all(self) -> None:
        self._follow_unlinked(self.item, self.module, self.placement.own, None)
        self._follow_waiting()
        self._find_unlinked_picture()
        self._follow_waiting()
        if self._quotes_problem:
            self.placement.context.append(Piece("text", "The problem to solve now:", "context"))
        elif self.item.form == "exercise" and (phrase := leans_on_unseen(self.placement.own)):
            self.draft.holes.append(f"it relies on {phrase!r}, which is not brought along")

    def _follow_waiting(self) -> None:
        while self.placement.waiting:
            if len(self._names) + len(self.cited) > _MAX_CITED:
                raise ValueError("its links lead on and on")
            self._follow(*self.placement.waiting.popleft())

    def _follow(self, piece: Piece, citer: Piece) -> None:
        def resolve(match: re.Match[str]) -> str:
            words = self._resolve(self.draft.links[int(match[1])], piece, citer)
            opens = re.search(r"(^|[.?!] |^\(\w\) )$", piece.text[: match.start()])
            return words[:1].upper() + words[1:] if opens else words

        text = LINK.sub(resolve, piece.text)
        if text != piece.text:
            piece.text = re.sub(r"\b([Tt]he|[Aa]n?) (?:the|an?) ", r"\1 ", text)

    def _resolve(self, link: Link, piece: Piece, citer: Piece) -> str:
        """The words that stand for a link."""
        module_id = link.element.get("document") or link.module.id
        target_id = link.element.get("target-id")
        if link.text and not target_id:
            return link.text
        try:
            # Kept for the whole document: its pieces are told apart by their elements' identity.
            module = self._modules.get(module_id) or self.repository.module(module_id)
        except FileError as error:
            return self._lost(link, str(error))
        self._modules[module_id] = module
        target = module.element(target_id) if target_id else module.root
        if target is None:
            return self._lost(link, f"{module.path} has no {target_id} for students")
        target = _whole(target)
        kind = name_of(target)
        # A caption's or a closing remark's aside is not needed to follow the work.
        aside = piece.kind == "figure" or citer.part == "commentary"
        text = "" if PRINTED_NUMBER.fullmatch(link.text) else link.text
        if kind in _NUMBERED:
            label = self._numbered(target, module, piece, citer)
            if _PANEL.fullmatch(text):
                return f"{label}{text}"
            return f"{text} ({label})" if text else label
        if target is self.item.element and (self.item.form == "example" or not self.item.body):
            return f"this {self.item.form}"
        if is_example(target) or kind == "exercise":
            words = self._earlier(target, module, citer, aside=aside)
            return words if not text else "exercise" if PRACTICE_TITLE.fullmatch(text) else text
        heading = Renderer(self.draft, module).inline.line(title(target))
        heading = LINK.sub("", heading)
        if kind in ("document", "section"):
            return link.text or (f"the section “{heading}”" if heading else "an earlier section")
        words = f"“{heading}”" if heading else "the statement quoted above"
        if link.text or self.item.element in target.iterancestors():
            return link.text or "the text above"
        if aside:
            return words if heading else "an earlier statement"
        if target not in self._names:
            self._names[target] = words
            self.placement.bring(Renderer(self.draft, module).block(target), citer)
        return words

    def _lost(self, link: Link, reason: str) -> str:
        faults = self.draft.warnings if link.text else self.draft.holes
        faults.append(f"a link leads nowhere: {reason}")
        return link.text or "[missing reference]"

    def _numbered(self, target: Element, module: Module, piece: Piece, citer: Piece) -> str:
        noun = _NUMBERED[name_of(target)]
        found = self.placement.holding(target)
        if found is None and piece.kind == "figure" and noun != "Equation":
            return f"another {noun.lower()} in the book"
        brought = [found] if found else Renderer(self.draft, module).block(target)
        if not brought:
            self.draft.holes.append(f"a link leads to an empty {noun.lower()} in {module.path}")
            return "[missing reference]"
        first = brought[0]
        if noun == "Equation" and len(brought) == 1 and _fits_a_sentence(first):
            return split_stop(first.text)[0]
        if first.kind == "figure" and first.anchor is not None:
            # The link may lead to a wrapper around a picture that is already here.
            found = self.placement.holding(first.anchor)
            first = found or first
        if found is None:
            first.anchor = first.anchor if first.kind == "figure" else target
            self.placement.bring(brought, citer)
        elif first.kind == "figure":
            self.placement.bring_forward(first, citer)
        if noun == "Figure" and first.kind != "figure":
            noun = "Table"  # A figure may wrap a table, and hold no picture.
        self.cited.append((noun, first))
        return f"\x06{len(self.cited) - 1}\x04"

    def _earlier(self, target: Element, module: Module, citer: Piece, aside: bool) -> str:
        """Brings the givens of another example or exercise, and its work if that is asked for."""
        if target in self._names:
            return self._names[target]
        earlier = Earlier(target, module, self.draft)
        if aside or (citer.part == "solution" and not earlier.lends_values(self.placement.own)):
            return earlier.name("an")
        words = earlier.name("the")
        if words in self._names.values():
            words = f"{words} ({len(self._names) + 1})"
        self._names[target] = words
        givens, work = earlier.givens(self.placement.pieces), earlier.work(citer)
        self.draft.holes += earlier.holes(with_work=bool(work))
        self._follow_unlinked(earlier.item, module, givens, citer)
        opening = Piece("text", f"For reference only, {words} read:")
        self.placement.bring([opening, *givens, *work], citer)
        self._quotes_problem = True
        return words

    def _follow_unlinked(
        self, item: Item, module: Module, pieces: list[Piece], citer: Piece | None
    ) -> None:
        for piece in [each for each in pieces if each.part == "problem" and each.kind != "figure"]:
            for phrase, targets in earlier_problems(piece.text, item, module):
                if not targets:
                    self.draft.holes.append(f"it refers to the {phrase}, which cannot be found")
                for target in targets:
                    self._earlier(target, module, citer or piece, aside=False)

    def _find_unlinked_picture(self) -> None:
        """A problem may point to a picture that only the page's layout puts next to it."""
        problem = [each for each in self.placement.pieces if each.part in ("context", "problem")]
        if any(each.kind in ("figure", "table") for each in problem):
            return
        for piece in problem:
            phrase, picture = picture_meant(piece, piece is problem[-1], self.item)
            if not phrase or piece.part != "problem":
                continue
            if picture is None:
                self.draft.holes.append(f"it says {phrase!r}, but no picture goes with it")
            else:
                self.placement.bring(Renderer(self.draft, self.module).block(picture), piece)
            return


def _whole(target: Element) -> Element:
    """What a link means when it points at a part of something, or at the box around it."""
    kind = name_of(target)
    if kind in ("media", "image", "subfigure"):
        return next(target.iterancestors(CNXML + "figure"), target)
    if kind in ("problem", "solution", "exercise"):
        parent = owner(target)
        return target if parent is None else _whole(parent)
    if is_practice(target):
        return next(target.iter(CNXML + "exercise"))
    if (
        kind == "note"
        and title(target) is None
        and [name_of(each) for each in target] == ["equation"]
    ):
        return target[0]
    return target


def _fits_a_sentence(piece: Piece) -> bool:
    maths = MATHS.fullmatch(piece.text)
    return maths is not None and len(maths[1]) <= _INLINE_EQUATION and not is_display(maths[1])
