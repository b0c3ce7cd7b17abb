"""No result appears before the steps that derive it, and no later text is copied forward."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from gates.text.arithmetic import symbol
from gates.text.numbers import numbers, points, spelled_numbers
from gates.text.relations import relations, spelling
from gates.text.words import copied_share, flatten
from gates.verdicts import Fault, step_gate, text_of, verdict, working
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document

_MAX_COPIED = 0.6
_MIN_RESULT_LENGTH = 6
_CONSTANTS = frozenset({Decimal(1), Decimal(2)})
_FEW_NUMBERS, _SCALE_MARKS = 4, 6
_INTERVAL = re.compile(r"[(\[] ?-?(?:∞|[\d.]+), ?-?(?:∞|[\d.]+) ?[)\]]")
_SOLUTION_SET = re.compile(r"\bshad(?:ed|ing)\b|\bbracket|\binterval notation", re.IGNORECASE)


def leak(chain: Chain, document: Document) -> Iterator[Verdict]:
    for step in chain.steps:
        is_solving = chain.solved and step.tag == "TEXT"
        # A paper's figure is where its results come from.
        if (
            step.role != "evidence"
            and not is_solving
            and (step.author == "model" or step.home or step.role in ("reasoning", "derivation"))
        ):
            yield verdict("leak", leak_in(step, chain), step)


@step_gate("leak")
def shaded_solution(step: Step, chain: Chain, document: Document) -> Fault | None:
    """A sign chart that comes with its solution shaded has no new number, yet tells the answer."""
    if step.role != "reasoning" or "number line" not in step.text.lower():
        return None
    before, after = chain.around(step)
    later = working(after)
    answer = document.answer or text_of(later[-1:])
    intervals = set(_INTERVAL.findall(flatten(answer)))
    ends = numbers(" ".join(intervals))
    if not (ends and ends <= numbers(step.text) and _SOLUTION_SET.search(step.text)):
        return None
    # An image may make the very next step.
    reached = spelling(text_of([*working(before), *later[:1]]))
    if all(spelling(each) in reached for each in intervals):
        return None
    return Fault("result", "it shades the solution before the steps that derive it")


def leak_in(step: Step, chain: Chain) -> Fault | None:
    before, after = chain.around(step)
    known = text_of(before)
    if step.tag == "TEXT" or (step.role == "answer" and not step.home):
        known += f"\n{step.original or ''}"
    # The source's own words tell where each result is first reached.
    later = [other.text if chain.solved else _source_words(other) for other in working(after)]
    later = [text for text in later if text]
    if step.role in ("reasoning", "derivation") or (step.tag == "TEXT" and step.needs is not None):
        known += f"\n{_made_by_image(step, later)}"
    rest = "\n".join(later)
    if early := _early_result(step, known, rest):
        return Fault("result", f"it gives {early} before the steps that derive it")
    copied = copied_share(step.text, rest, 5) > _MAX_COPIED > copied_share(step.text, known, 5)
    if copied and step.tag != "TEXT" and not step.figure:
        return Fault("copy", "it copies the text that follows")
    return None


def _source_words(step: Step) -> str:
    return step.text if step.author == "source" else step.original or ""


def _made_by_image(step: Step, later: Sequence[str]) -> str:
    """An image may make the next step: what is read off it, but not what is calculated there."""
    if not later:
        return ""
    if step.role == "derivation":
        return later[0]
    calculated = {
        number
        for relation in relations(later[0])
        if len(relation.sides) > 2 or (numbers(relation.sides[0]) and not symbol(relation.sides[0]))
        for number in numbers(relation.sides[-1]) - numbers(" ".join(relation.sides[:-1]))
    }
    shown = numbers(step.text) | spelled_numbers(step.text)
    return "" if calculated & shown else later[0]


def _early_result(step: Step, known: str, rest: str) -> str | None:
    stated = numbers(step.text)
    # A full description of a graph holds small whole numbers that meet later ones by chance.
    crowded = step.tag == "IMAGE" and (step.figure is not None or len(stated) > _FEW_NUMBERS)
    ending = rest.rpartition("\n")[2]
    if early_points := (points(step.text) & points(ending if crowded else rest)) - points(known):
        return "({}, {})".format(*min(early_points))
    stated |= spelled_numbers(step.text) & numbers(ending[-80:])
    early = (stated & numbers(rest)) - numbers(known) - spelled_numbers(known) - {Decimal(0)}
    early -= _CONSTANTS if step.tag == "IMAGE" else _CONSTANTS - numbers(ending[-25:])
    if crowded:
        is_scale = len(stated) > _SCALE_MARKS
        early = frozenset(n for n in early if n % 1 or (n > 20 and (n % 5 or not is_scale)))
    if early:
        return str(min(early))
    return None if step.figure else _early_formula(step.text, known, rest)


def _early_formula(text: str, known: str, rest: str) -> str | None:
    own, seen = spelling(text), spelling(known)
    for relation in relations(rest)[-3:]:
        name, result = spelling(relation.sides[0]), spelling(relation.sides[-1])
        claim = result if len(result) >= _MIN_RESULT_LENGTH else f"{name}={result}"
        if symbol(relation.sides[0]) and claim in own and claim not in seen:
            return f"{relation.sides[0]} = {relation.sides[-1]}"
    return None
