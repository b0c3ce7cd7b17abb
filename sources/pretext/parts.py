"""An example or exercise divided into what is asked, what is worked, and what is answered."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from schemas.chain import Part
from sources.pretext.projects import Element
from sources.pretext.render import ITEMS, Renderer, led, marker
from sources.textbook.piece import Piece

_AFTERWORDS = "conclusion", "postlude"
_SOLVED = ".//solution[* or text()] | .//answer[* or text()] | .//*[@correct]"


def is_solved(item: Element) -> bool:
    return bool(item.xpath(_SOLVED))


def items_in(division: Element) -> list[Element]:
    return [x for x in division.iter(*ITEMS) if next(x.iterancestors(*ITEMS), None) is None]


@dataclass
class Parts:
    asked: list[Piece] = field(default_factory=list)
    worked: list[Piece] = field(default_factory=list)
    answered: list[Piece] = field(default_factory=list)
    after: list[Piece] = field(default_factory=list)
    is_answered: bool = True
    """Every task that is solved has its short answer."""

    def pieces(self) -> list[Piece]:
        """A short answer follows the working, without the pictures that it repeats."""
        shown = {each.pictures or each.markup for each in self.worked if each.kind == "figure"}
        answered = [x for x in self.answered if (x.pictures or x.markup or None) not in shown]
        lead = [Piece("text", "Answer:")] if self.worked and answered else []
        solution = _as("solution", [*self.worked, *lead, *answered])
        return [*self.asked, *solution, *_as("commentary", self.after)]


def divided(item: Element, renderer: Renderer) -> Parts:
    """The directions of its group come first."""
    parts = Parts()
    for directions in item.xpath("parent::exercisegroup/introduction"):
        parts.asked += renderer.flow(directions)
    _divide(item, "", renderer, parts)
    return parts


def _divide(holder: Element, label: str, renderer: Renderer, parts: Parts) -> None:
    asked, worked, answered, tasks = list[Piece](), list[Piece](), list[Piece](), []
    for child in holder.xpath("*[not(self::webwork)] | webwork/*[not(self::stage)] | */stage/*"):
        if child.tag == "task" or child.tag in ITEMS:
            tasks.append(child)
        elif child.tag == "solution":
            worked += renderer.flow(child)
        elif child.tag == "answer":
            answered += renderer.flow(child)
        elif child.tag in _AFTERWORDS:
            parts.after += renderer.flow(child)
        else:
            asked += renderer.block(child)
    answered = answered or list(_marked_right(holder, renderer))
    if label and not is_solved(holder):  # Later tasks may rest on it, but it cannot be checked.
        asked = _as("context", led(f"{label} (Not asked here.)", asked))
    elif label:
        asked = led(label, asked)
    parts.asked += asked
    parts.worked += led(label, worked) if label and worked else worked
    parts.answered += led(label, answered) if label and answered else answered
    parts.is_answered &= bool(answered or not worked)
    for place, task in enumerate(tasks):
        _divide(task, f"{label}{marker(holder, place)}", renderer, parts)


def _marked_right(holder: Element, renderer: Renderer) -> Iterable[Piece]:
    """Of a question with choices, or one that is true or false."""
    for statement in holder.xpath("statement[@correct]"):
        yield Piece("text", str(statement.get("correct") == "yes"))
    for choices in holder.iterchildren("choices"):
        for place, choice in enumerate(choices.iterchildren("choice")):
            if choice.get("correct") == "yes":
                yield from led(marker(choices, place), renderer.flow(choice))


def _as(part: Part, pieces: list[Piece]) -> list[Piece]:
    for each in pieces:
        each.part = part
    return pieces
