"""The chain reaches the source's answer by the source's steps, in their order."""

import re
from collections.abc import Iterator

from gates.text.numbers import numbers, spelled_numbers
from gates.text.pictures import ASKS_FOR_PICTURE, STAGING
from gates.text.relations import relations, spelling
from gates.text.spoken import in_symbols
from gates.text.symbols import orphaned_symbol
from gates.text.words import MATHS, shared_share, terms
from gates.verdicts import Fault, chain_gate, text_of, verdict, working
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document

_MIN_KEPT_TERMS = 0.3
_MIN_TERMS_ELSEWHERE = 0.6
_INFINITY = re.compile(r"infinity|\\infty|∞")


def rewrites(chain: Chain, document: Document) -> Iterator[Verdict]:
    """A rewrite that loses what its original established gives way to that original."""
    for step in chain.steps:
        if step.original is not None:
            yield verdict("rewrite", _loss(step, step.original, chain, document), step)


def _loss(step: Step, original: str, chain: Chain, document: Document) -> Fault | None:
    before, after = chain.around(step)
    said = f"{text_of(before)}\n{step.text}"
    if step.tag == "IMAGE":
        later = text_of(after[:3], "TEXT")
        needed = numbers(original) if step.role == "answer" else numbers(original) & numbers(later)
    else:
        needed = numbers(original)
        # A diary may leave out detail, but not its maths or a number that it goes on to use.
        if document.is_narrative and not MATHS.search(original):
            needed &= numbers(text_of(after, "TEXT"))
    if lost := needed - numbers(said) - spelled_numbers(said):
        return Fault("lost-number", f"it drops {min(lost)}")
    if step.tag == "IMAGE" and (symbol := orphaned_symbol(original, chain)):
        return Fault("lost-symbol", f"it drops {symbol}, which the working uses")
    if step.tag == "TEXT":
        spelled = spelling(said) + spelling(in_symbols(said))
        for relation in relations(original):
            if any(spelling(side) not in spelled for side in relation.sides):
                return Fault("lost-step", f"it drops {relation}")
        for answer in _answers(document):
            overlaps = answer in original or original in answer
            if overlaps and not _states(step.text, min(answer, original, key=len)):
                return Fault("lost-answer", "it does not state the answer as the source does")
    if document.is_narrative and step.tag == "TEXT" and not MATHS.search(original):
        kept = not step.text or shared_share(step.text, original) >= _MIN_KEPT_TERMS
        return None if kept else Fault("lost-meaning", "it is not about what it replaces")
    return _lost_meaning(step, original, chain)


def _lost_meaning(step: Step, original: str, chain: Chain) -> Fault | None:
    # The book's remarks about its pictures give way to the chain's own decisions.
    substance = " ".join(
        sentence for sentence in original.split(". ") if step.figure or not STAGING.search(sentence)
    )
    if (
        not terms(substance)
        or shared_share(substance, step.text) >= _MIN_KEPT_TERMS
        or (not step.text and shared_share(substance, text_of(chain.steps)) >= _MIN_TERMS_ELSEWHERE)
    ):
        return None
    return Fault("lost-meaning", "it keeps too little of what it replaces")


def _answers(document: Document) -> list[str]:
    """A problem in several parts has a line for each."""
    return [line for line in (document.answer or "").split("\n") if line.strip()]


def _states(text: str, answer: str) -> bool:
    """An answer with maths is its maths; one in words must stand word for word."""
    spelled = spelling(text)
    claims = MATHS.findall(answer) or [answer]
    return numbers(answer) <= numbers(text) and all(
        spelling(claim).strip(".,") in spelled for claim in claims
    )


@chain_gate("answer")
def answer(chain: Chain, document: Document) -> Fault | None:
    return _missing_answer(chain, document) or _disorder(chain, document)


@chain_gate("drawing")
def asked_picture(chain: Chain, document: Document) -> Fault | None:
    """To "graph this formula", a description without a number or an equation is no answer."""
    problem = text_of((step for step in chain.steps if step.part == "problem"), "TEXT")
    drawn = in_symbols(text_of((step for step in chain.steps if step.role != "given"), "IMAGE"))
    is_asked = ASKS_FOR_PICTURE.search(problem) and MATHS.search(problem)
    if not (drawn and is_asked) or document.is_narrative:
        return None
    if numbers(drawn) or spelled_numbers(drawn) or relations(drawn) or _INFINITY.search(drawn):
        return None
    return Fault("vague", "the picture that is asked for is described without a number or formula")


def _missing_answer(chain: Chain, document: Document) -> Fault | None:
    solution = [step for step in chain.steps if step.part == "solution"]
    if chain.solved:
        return None
    for answer in _answers(document):
        if not _states(text_of(solution, "TEXT"), answer):
            return Fault("missing", f"the chain does not reach the answer: {answer[:80]}")
    return None


def _disorder(chain: Chain, document: Document) -> Fault | None:
    spelled, place = spelling(text_of(working(chain.steps))), 0
    for block in document.blocks:
        if block.kind == "formula" and block.part == "solution" and not chain.solved:
            place = spelled.find(spelling(block.text), place)
            if place < 0:
                return Fault("order", f"a step is lost or out of order: {block.text[:80]}")
    return None
