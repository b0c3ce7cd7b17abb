"""Holds a chain's short answer to the source's, and to a blind solution's."""

import re

from gates.equivalence import Comparison, compare
from gates.verdicts import Fault, problem_text, text_of, verdict
from schemas.chain import Chain, Verdict
from schemas.document import Document

_CHOICE = re.compile(r"^\(([A-Z])\) (.+)", re.MULTILINE)
_LETTERED = re.compile(r"\(?([A-Z])(?:[.):]\s*|$)(.*)")


def against_source(chain: Chain, document: Document) -> Comparison:
    if not (document.answer and chain.answer):
        return "unverified"
    if document.source == "table" and (right := _CHOICE.fullmatch(document.answer)):
        return _as_choice(chain.answer, right[1], right[2], problem_text(document))
    return compare(document.answer, chain.answer, problem_text(document))


def _as_choice(answer: str, letter: str, text: str, problem: str) -> Comparison:
    """A solver may give the letter, the text, or both."""
    choices = dict(_CHOICE.findall(problem))
    if answer.strip() != text and (lettered := _LETTERED.fullmatch(answer.strip())):
        if lettered[1] in choices and lettered[1] != letter:
            return "different"
        if lettered[1] == letter and not lettered[2]:
            return "equal"
        answer = lettered[2] if lettered[1] == letter else answer
    named = [key for key, each in choices.items() if each.casefold() == answer.strip().casefold()]
    if named:
        return "equal" if letter in named else "different"
    return compare(text, answer, problem)


def solved_correctly(chain: Chain, document: Document) -> Verdict:
    """For an exercise. The reason goes back to the writer, so it must not tell the answer."""
    result = against_source(chain, document)
    fault = Fault("wrong", f"the answer {chain.answer} is not the book's")
    return verdict("solution", fault if result == "different" else None, verified=result == "equal")


def agreement(chain: Chain, other_answer: str) -> Comparison:
    question = text_of(step for step in chain.steps if step.part == "problem")
    return same_answer(other_answer, chain.answer or "", question)


def same_answer(first: str, second: str, question: str) -> Comparison:
    """Neither is the book's, so either may be the finer one."""
    results = {compare(first, second, question), compare(second, first, question)}
    if "equal" in results:
        return "equal"
    return "different" if results == {"different"} else "unverified"
