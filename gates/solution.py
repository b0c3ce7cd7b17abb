"""A chain that the model solved is held to the book's answer and to its own arithmetic."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from gates.equivalence import compare, false_equality
from gates.text.numbers import numbers, points, rounds_to, spelled_numbers
from gates.text.pictures import ASKS_FOR_PICTURE
from gates.text.relations import spelling
from gates.text.words import MATHS, terms
from gates.verdicts import Fault, problem_text, text_of, verdict
from schemas.chain import ANSWER_LEAD, Chain, Verdict
from schemas.document import Document

_MIN_TELLING_LENGTH = 4
_YES_OR_NO = re.compile(r"(?:yes|no|true|false)\.?", re.IGNORECASE)
_POWER_OF_TEN = re.compile(r"(?<![\d.])10(?=\^)")


@dataclass(frozen=True)
class SolvedCorrectly:
    keep_unverified: bool

    def __call__(self, chain: Chain, document: Document) -> Iterator[Verdict]:
        if not chain.solved:
            return
        given = chain.steps[-1].text.removeprefix(ANSWER_LEAD)
        fault: Fault | None
        match compare(document.answer or "", given, problem_text(document)):
            case "different":
                fault = Fault("wrong", f"it answers {given}; the book has {document.answer}")
                yield verdict("solution", fault)
            case "unverified" if not self.keep_unverified:
                fault = Fault("unverified", f"{given} cannot be compared with {document.answer}")
                yield verdict("solution", fault)
            case result:
                fault = (
                    _false_working(chain)
                    or _unreached(chain, given)
                    or _given_away(chain, given, document)
                )
                yield verdict("solution", fault, verified=result == "equal")


def _false_working(chain: Chain) -> Fault | None:
    for step in chain.steps:
        if step.author == "model" and (false := false_equality(step.text)):
            return Fault("false-equality", f"{false} does not hold")
    return None


def _unreached(chain: Chain, given: str) -> Fault | None:
    """A number of the answer may be a given or be read off a picture, but not all of them may."""
    steps = [step for step in chain.steps[:-1] if step.tag != "DECISION"]
    working = text_of(
        step
        for step in steps
        if step.author == "model" and (step.tag == "TEXT" or step.role == "derivation")
    )
    claimed, worked, seen = _numbers(given), _numbers(working), _numbers(text_of(steps))
    if missing := [number for number in claimed - {0, 1} if not _among(number, seen)]:
        return Fault("unreached", f"the working never arrives at {min(missing)}")
    if claimed - {0}:
        reached = any(_among(number, worked) for number in claimed)
    else:
        # Words and letters have too many spellings to be sought: there must only be working.
        has_working = worked or MATHS.search(working) or terms(given) & terms(working)
        reached = bool(has_working or _YES_OR_NO.fullmatch(given))
    return None if reached else Fault("unreached", f"the working never arrives at {given}")


def _given_away(chain: Chain, given: str, document: Document) -> Fault | None:
    """The leak gate follows new numbers, and an answer such as `πa²` has none."""
    answer = spelling(given)
    if len(answer) < _MIN_TELLING_LENGTH:
        return None
    # Where the exercise asks for a graph, a point is meant to be read off it.
    is_read_off = points(given) and ASKS_FOR_PICTURE.search(problem_text(document))
    tags = ("DECISION",) if is_read_off else ("DECISION", "IMAGE")
    states = re.compile(rf"(?<![\d.]){re.escape(answer)}(?!\.?\d)").search
    first = next(
        step for step in chain.steps if step is chain.steps[-1] or states(spelling(step.text))
    )
    if first.author == "model" and first.tag in tags and first.role != "derivation":
        return Fault("given-away", "a picture or a reason states the answer before the working")
    return None


def _numbers(text: str) -> frozenset[Decimal]:
    text = _POWER_OF_TEN.sub(" ", text)
    return numbers(text) | spelled_numbers(text)


def _among(number: Decimal, found: frozenset[Decimal]) -> bool:
    """1704 nm may be restated as 1.70 μm. A single digit says too little to be moved."""
    if any(rounds_to(float(each), number) for each in found):
        return True
    moved = (each.scaleb(number.adjusted() - each.adjusted()) for each in found)
    return len(number.normalize().as_tuple().digits) > 1 and any(
        rounds_to(float(each), number) for each in moved
    )
