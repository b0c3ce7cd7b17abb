"""Chooses which paragraphs and figures of a long document go together."""

from collections.abc import Iterator, Sequence

from interleave.restructure.paragraphs import Paragraph
from schemas.document import Document

_MOST_FIGURES = 4
_NEIGHBOURS = 3


class Cutter:
    """A group is a set of places in `pieces`. `obstacles` says why a figure is in none."""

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
