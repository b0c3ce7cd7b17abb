"""A document as the model sees it: the problem, then numbered sentences, formulas and figures."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gates.text.numbers import numbers
from gates.text.pictures import ASKS_FOR_PICTURE, LABEL
from gates.text.relations import relations
from gates.text.words import shared_share, without_opening
from schemas.document import Block, Document, Figure
from schemas.sentences import sentences

_POINTS_AT_GIVEN = re.compile(r"\bshown(?: below| here|[.,:])|\b(?:figure|diagram) below\b")


@dataclass(frozen=True)
class Unit:
    text: str
    block: Block
    figure: Figure | None = None

    @property
    def is_prose(self) -> bool:
        """Only prose may be rewritten, so that displayed maths and code are never retyped."""
        return self.block.kind in ("text", "heading", "list") and self.block.part != "problem"

    @property
    def is_movable_figure(self) -> bool:
        return self.figure is not None and self.block.part in ("solution", "commentary")

    @property
    def calculates(self) -> bool:
        """It works out a number, in a paragraph that needs no figure."""
        steps = (relation.sides for relation in relations(self.text))
        stands_alone = self.block.kind == "text" and not LABEL.search(self.block.text)
        return stands_alone and any(len(sides) > 2 and numbers(sides[-1]) for sides in steps)


@dataclass(frozen=True)
class Outline:
    problem: tuple[Unit, ...]
    """Opens every chain, word for word."""
    units: tuple[Unit, ...]
    narrative: bool = False
    background: tuple[str, ...] = ()

    @property
    def asks_for_picture(self) -> bool:
        # A given figure's description may open with "Graph of", which asks for nothing.
        worded = (unit for unit in (*self.problem, *self.units) if not unit.figure)
        asked = (unit for unit in worded if unit.block.part == "problem")
        return not self.narrative and any(ASKS_FOR_PICTURE.search(unit.text) for unit in asked)

    def cites(self, figure_id: str) -> bool:
        cited = LABEL.findall(" ".join(unit.text for unit in self.units if unit.is_prose))
        figures = (unit.figure for unit in self.units if unit.figure)
        return any(each.id == figure_id and each.label in cited for each in figures)

    def unsolved(self) -> "Outline":
        """The problem alone, for a model that must not see the answer."""
        return Outline(self.problem, units=())

    def replaceable(self) -> list[int]:
        """The numbers of the units that a plan may rewrite or drop."""
        figures = not self.asks_for_picture
        return [
            number
            for number, unit in enumerate(self.units, start=1)
            if unit.is_prose
            or unit.block.part == "commentary"
            or (figures and unit.is_movable_figure)
        ]

    def prompt(self) -> str:
        lines = ["BACKGROUND", *self.background] if self.background else []
        lines += ["TOPIC" if self.narrative else "PROBLEM", *map(_line, self.problem)]
        part = None
        for number, unit in enumerate(self.units, start=1):
            if unit.block.part != part:
                part = unit.block.part
                lines.append("PASSAGE" if self.narrative else part.upper())
            lines.append(f"{number}. {_line(unit)}")
        return "\n".join(lines)


def outline(document: Document) -> Outline:
    figures = {figure.id: figure for figure in document.figures}
    problem: list[Unit] = []
    units: list[Unit] = []
    blocks = [block for block in document.blocks if block.part != "background"]
    for block in blocks if document.is_narrative else _with_given_figure(blocks):
        given = block.part in ("context", "problem")
        target = problem if given and not units else units
        if block.figure:
            figure = figures[block.figure]
            target.append(Unit(_described(figure), block, figure))
        elif block.kind == "text" and not given:
            target.extend(Unit(sentence, block) for sentence in sentences(block.text))
        elif block.kind == "text":
            target.append(Unit(without_opening(block.text), block))
        else:
            target.append(Unit(block.text, block))
    background = (block.text for block in document.blocks if block.part == "background")
    return Outline(tuple(problem), tuple(units), document.is_narrative, tuple(background))


def _with_given_figure(blocks: Sequence[Block]) -> list[Block]:
    """A problem that says "as shown" and has no figure means the one printed after it."""
    problem = [block for block in blocks if block.part in ("context", "problem")]
    first = next((block for block in blocks if block.figure), None)
    points = any(_POINTS_AT_GIVEN.search(block.text) for block in problem)
    if not first or first.part in ("context", "problem") or not points:
        return list(blocks)
    rest = [block for block in blocks if block is not first]
    start = next((at for at, block in enumerate(rest) if block.part == "solution"), len(rest))
    return [*rest[:start], first.model_copy(update={"part": "problem"}), *rest[start:]]


def _described(figure: Figure) -> str:
    if not figure.caption or shared_share(figure.caption, figure.description) > 0.7:
        return figure.description or figure.caption
    return (
        f"{figure.description} Caption: {figure.caption}" if figure.description else figure.caption
    )


def _line(unit: Unit) -> str:
    if unit.figure:
        return f"({unit.figure.label}) {unit.text}"
    fixed = not unit.is_prose and unit.block.part == "solution"
    return f"(fixed) {unit.text}" if fixed else unit.text
