"""Where each worked example starts, turns to its solution, and ends."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from sources.pdf.layout import Illustration
from sources.pdf.lines import Line
from sources.pdf.maths import is_formula
from sources.pdf.passages import Passage
from sources.pdf.signposts import WITHIN_SOLUTION

Element = Passage | Illustration

# In em, beyond the book's usual space between paragraphs.
_EXTRA_SPACE = 0.55
_ASKS = re.compile(
    r"\?|(^|[.:,)] )(Find|Compute|Calculate|Determine|Show|Prove|Evaluate|Solve|Estimate|Derive)\b"
)


@dataclass
class Example:
    opening: Line
    section: str
    problem: list[Element] = field(default_factory=list)
    solution: list[Element] = field(default_factory=list)
    marked: bool = True
    """The book says where the solution starts."""


def find_examples(elements: Sequence[Element]) -> Iterator[Example]:
    """Only those that have a solution."""
    section, wide = "", _usual_space(elements) + _EXTRA_SPACE
    for place, element in enumerate(elements):
        if isinstance(element, Passage):
            if element.first.lead == "example":
                example = _follow(
                    Example(element.first, section, [element]), elements[place + 1 :], wide
                )
                if example.solution:
                    yield example
            elif element.kind == "heading" and not WITHIN_SOLUTION.match(element.words):
                section = element.words if _is_section(element) or not section else section


def _is_section(heading: Passage) -> bool:
    return heading.first.large or bool(re.match(r"(Chapter |Section )?\d", heading.words))


def _follow(example: Example, following: Sequence[Element], wide: float) -> Example:
    before = example.problem[0]
    for element in following:
        if isinstance(before, Passage) and before.lines[-1].last:
            break
        if isinstance(element, Passage):
            lead, solving = element.first.lead, bool(example.solution)
            if lead == "example" or (lead == "other" and (solving or not _is_aside(element))):
                break
            inner = WITHIN_SOLUTION.match(element.words)
            if element.kind == "heading" and not inner and (solving or _is_section(element)):
                break
            if solving and not (lead or inner) and _space(before, element) > wide:
                break
        starts = isinstance(element, Passage) and element.first.lead == "solution"
        (example.solution if starts or example.solution else example.problem).append(element)
        before = element
    return example if example.solution else _split_unmarked(example, wide)


def _is_aside(passage: Passage) -> bool:
    """It may stand between a problem and its solution."""
    return passage.first.name in ("Question", "Questions", "Note", "Caution", "Warning")


def _split_unmarked(example: Example, wide: float) -> Example:
    """An example that asks something in its first paragraphs, and then calculates."""
    elements = example.problem
    spaces = [_space(*pair) for pair in pairwise(elements)]
    end = next((place + 1 for place, space in enumerate(spaces) if space > wide), len(elements))
    passages = [each for each in elements[:end] if isinstance(each, Passage)]
    asking = [each for each in passages if _ASKS.search(each.words)]
    if "xample" not in example.opening.name or not asking or asking[-1] not in passages[:3]:
        return example
    start = elements.index(asking[-1]) + 1
    working = [each.words for each in passages[passages.index(asking[-1]) + 1 :]]
    if asking[-1].words.endswith((".", "?")) and any("=" in words for words in working):
        return Example(
            example.opening, example.section, elements[:start], elements[start:end], False
        )
    return example


def _space(before: Element, after: Element) -> float:
    """In em, between a finished paragraph and the next. Zero wherever that does not apply."""
    if not (isinstance(before, Passage) and isinstance(after, Passage)):
        return 0
    last, first = before.lines[-1], after.first
    same = (last.page, last.column) == (first.page, first.column)
    prose = _is_prose(last) and _is_prose(first) and not first.item
    if not (same and prose and last.words.endswith((".", ")"))):
        return 0
    return min(first.baseline - last.baseline, last.box.down(first.box) + last.size) / last.size


def _is_prose(line: Line) -> bool:
    """Formulas and captions have more space around them, which ends nothing."""
    return line.kind == "text" and line.indent < 2.5 and not is_formula(line.tokens)


def _usual_space(elements: Sequence[Element]) -> float:
    spaces = [
        _space(before, after)
        for before, after in pairwise(elements)
        if isinstance(after, Passage) and not after.first.lead
    ]
    return median([space for space in spaces if space] or [2])
