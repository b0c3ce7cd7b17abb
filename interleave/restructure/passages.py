"""Cuts a paper or a design into passages, a few figures and the text that argues from them."""

from collections.abc import Iterator, Sequence
from statistics import mode

from interleave.restructure.graph import figure_graph
from interleave.restructure.paragraphs import (
    NUMBERED,
    Paragraph,
    paragraphs,
    reading_order,
    without_asides,
)
from schemas.document import Block, Document, Figure
from schemas.humour import with_game

_MOST_FIGURES = 4
_NEIGHBOURS = 3
# A shorter description is a title, which shows a reader of the text nothing.
_SHORTEST_BYTES = 70
_SUMMARY_CHARACTERS = 700
_LISTED = 5


def passages(document: Document, characters: int, can_see: bool) -> list[Document]:
    """Never empty: a document that gives no passage comes back with a hole that says why."""
    if document.game and not can_see and not all(each.description for each in document.figures):
        reason = "its picture needs a [vision] model, or a description column"
        return [with_game(document, document.game.without_answers("undescribed", reason))]
    if not document.is_narrative or document.holes:
        return [document]
    unfit = {each.id: why for each in document.figures if (why := _unfit(each, document, can_see))}
    blocks = reading_order(document)
    pieces = paragraphs(document, blocks, {each.id for each in document.figures} - unfit.keys())
    whole = document.model_copy(update={"graph": figure_graph(blocks, document.figures)})
    cutter = _Cutter(whole, pieces, characters)
    chosen = list(cutter.groups())
    taken = {at for group in chosen for at in group}
    shown = {pieces[at].blocks[0].figure for at in taken}
    reasons = [
        f"{each.label} {unfit.get(each.id) or cutter.obstacles.get(each.label, 'has no place')}"
        for each in document.figures
        if each.id not in shown
    ]
    left_out = "; ".join(reasons[:_LISTED]) + "; …" * (len(reasons) > _LISTED)
    if not chosen:
        hole = f"no figure can make a chain: {left_out or 'it has none'}"
        return [document.model_copy(update={"holes": (hole,)})]
    note = (
        f"{len(chosen)} passages hold {len(taken)} of its {len(pieces)} paragraphs and figures"
        + (f"; {len(reasons)} figures are left out: {left_out}" if reasons else "")
    )
    made = [_passage(whole, [pieces[at] for at in group], n) for n, group in enumerate(chosen, 1)]
    return [made[0].model_copy(update={"warnings": (*document.warnings, note)}), *made[1:]]


def _unfit(figure: Figure, document: Document, can_see: bool) -> str | None:
    if not figure.files and (document.form == "paper" or not figure.markup):
        return "has no picture file"
    described = len(max(figure.caption, figure.description, key=len).encode()) >= _SHORTEST_BYTES
    if not described and not (can_see and figure.files):
        return "has no description" + " (a [vision] model would write one)" * bool(figure.files)
    return None


class _Cutter:
    def __init__(self, document: Document, pieces: Sequence[Paragraph], characters: int) -> None:
        self._pieces = pieces
        self._characters = characters
        self._linked = {(e.earlier, e.later) for e in document.graph if e.by == "reference"}
        self._where = {name: at for at, each in enumerate(pieces) for name in each.defines}
        self._used: set[int] = set()
        self.obstacles: dict[str, str] = {}

    def groups(self) -> Iterator[list[int]]:
        # Every figure claims its own paragraphs before any passage grows into its neighbours.
        for group in list(self._cores()):
            yield sorted(self._grown(group))

    def _cores(self) -> Iterator[set[int]]:
        group: set[int] = set()
        for at, piece in enumerate(self._pieces):
            if (
                piece.is_figure
                and piece.usable
                and at not in self._used
                and (core := self._core(at))
            ):
                (label,) = piece.defines
                follows = any(
                    (earlier, label) in self._linked or self._same_section(self._where[earlier], at)
                    for earlier in self._labels(group)
                )
                if group and not (follows and self._fits(group | core, 2 / 3)):
                    yield group
                    group = set()
                group |= core
                self._used |= core
        if group:
            yield group

    def _core(self, figure: int) -> set[int] | None:
        """The figure, and the nearest paragraph that speaks of it with all that this cites."""
        (label,) = self._pieces[figure].defines
        self.obstacles[label] = "has no text of its own"
        beside = [at for at in (figure - 1, figure + 1) if self._same_section(at, figure)]
        for at in self._citing(label, figure) or beside:
            if at in self._used or self._pieces[at].is_figure:
                continue
            core = self._with_citations(set(), figure, at)
            if core and self._fits(core):
                return core
            self.obstacles[label] = (
                "needs more text than plan.passage_characters allows"
                if core
                else "is discussed together with something that cannot be shown"
            )
        return None

    def _citing(self, label: str, figure: int) -> list[int]:
        pieces = enumerate(self._pieces)
        citing = (at for at, each in pieces if label in each.cites and not each.is_figure)
        return sorted(citing, key=lambda at: abs(at - figure))

    def _with_citations(self, group: set[int], *added: int) -> set[int] | None:
        """None if the paragraph points at something that no chain can show."""
        grown, waiting = set(group), list(added)
        while waiting:
            if (at := waiting.pop()) not in grown:
                piece = self._pieces[at]
                if not piece.usable or not piece.cites <= self._where.keys():
                    return None
                grown.add(at)
                waiting += [self._where[name] for name in piece.cites]
        return grown

    def _grown(self, group: set[int]) -> set[int]:
        for label in self._labels(group):
            for at in self._citing(label, self._where[label]):
                if self._pieces[at].headings[:1] == self._pieces[self._where[label]].headings[:1]:
                    group = self._taking(group, at) or group
            for name in sorted(self._pieces[self._where[label]].wants & self._where.keys()):
                group = self._taking(group, self._where[name]) or group
        edges = [(at, step) for at in sorted(group) for step in (1, -1)]
        for distance in range(1, _NEIGHBOURS + 1):
            for at, step in list(edges):
                near = at + step * distance
                if self._is_neighbour(near, at, step) and (grown := self._taking(group, near)):
                    group = grown
                else:
                    edges.remove((at, step))
        return group

    def _taking(self, group: set[int], at: int) -> set[int] | None:
        grown = None if at in self._used else self._with_citations(group, at)
        if not grown or not self._fits(grown) or self._labels(grown) != self._labels(group):
            return None
        self._used |= grown
        return grown

    def _is_neighbour(self, near: int, at: int, step: int) -> bool:
        """A numbered table floats, and comes along only with the text that cites it."""
        if not self._same_section(near, at):
            return False
        piece = self._pieces[near]
        return piece.blocks[0].kind != "table" and not piece.leans_on(step)

    def _same_section(self, at: int, other: int) -> bool:
        pieces = self._pieces
        return 0 <= at < len(pieces) and pieces[at].headings == pieces[other].headings

    def _labels(self, group: set[int]) -> list[str]:
        pieces = (self._pieces[at] for at in sorted(group))
        return [label for piece in pieces if piece.is_figure for label in piece.defines]

    def _fits(self, group: set[int], share: float = 1) -> bool:
        size = sum(self._pieces[at].size for at in group)
        return size <= share * self._characters and len(self._labels(group)) <= _MOST_FIGURES


def _passage(document: Document, pieces: Sequence[Paragraph], number: int) -> Document:
    blocks = _opening(document, mode(piece.headings for piece in reversed(pieces)))
    for previous, piece in zip([pieces[0], *pieces], pieces, strict=False):
        if document.form == "design" and piece.headings != previous.headings:
            blocks += [
                Block(kind="heading", text=f"{each}:", part="solution")
                for each in piece.headings[-1:]
            ]
        blocks += piece.blocks
    shown = {block.figure for block in blocks}
    figures = [_placed(each, blocks) for each in document.figures if each.id in shown]
    changed = {"blocks": tuple(blocks), "figures": tuple(figures), "warnings": ()}
    return document.model_copy(update=changed | {"id": f"{document.id}#{number}"})


def _placed(figure: Figure, blocks: Sequence[Block]) -> Figure:
    prose = ((at, block.text) for at, block in enumerate(blocks) if not block.figure)
    cited_by = tuple(at for at, text in prose if figure.label in NUMBERED.findall(text))
    caption = without_asides(figure.caption)
    return figure.model_copy(update={"cited_by": cited_by, "caption": caption})


def _opening(document: Document, headings: Sequence[str]) -> list[Block]:
    """An abstract gives the results away, so only the model reads it."""
    topic = " › ".join(dict.fromkeys(each for each in (document.title, *headings[-2:]) if each))
    summary = [b for b in document.blocks if b.part == "problem" and b.kind in ("text", "list")]
    opens = document.form == "design" and summary and len(summary[0].text) <= _SUMMARY_CHARACTERS
    stated = summary[:1] if opens and not summary[0].text.endswith((":", "：")) else []
    return [
        *(each.model_copy(update={"part": "background"}) for each in summary[len(stated) : 3]),
        Block(kind="text", text=topic or document.id, part="problem"),
        *stated,
    ]
