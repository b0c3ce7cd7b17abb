"""Holds a chain's short answer to the source's, and to a blind solution's."""

from gates.equivalence import Comparison, compare
from gates.verdicts import Fault, problem_text, text_of, verdict
from schemas.chain import Chain, Verdict
from schemas.document import Document


def against_source(chain: Chain, document: Document) -> Comparison:
    if not (document.answer and chain.answer):
        return "unverified"
    return compare(document.answer, chain.answer, problem_text(document))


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
