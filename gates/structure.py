"""A written chain has its parts, in their order, and one language."""

from collections.abc import Iterator

from gates.verdicts import Fault, chain_gate, step_gate, verdict
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document
from schemas.language import unspaced_language, word_counts

MAX_ANSWER_BYTES = 600
_WORDS_OF_A_SENTENCE = 6
_ASSOCIATIONS = 3, 4


def draws(chain: Chain) -> bool:
    return any(step.tag == "IMAGE" and step.role != "given" for step in chain.steps)


def structure(chain: Chain, document: Document) -> Iterator[Verdict]:
    yield verdict("structure", _missing_part(chain))
    for before, step, after in zip(
        (None, *chain.steps), chain.steps, (*chain.steps[1:], None), strict=False
    ):
        if step.tag == "IMAGE" and step.role != "given":
            if not before or before.tag != "DECISION":
                yield verdict("structure", Fault("no-reason", "no [DECISION] is before it"), step)
            if not after or after.tag != "TEXT":
                yield verdict("structure", Fault("unread", "no [TEXT] reads it"), step)


def _missing_part(chain: Chain) -> Fault | None:
    solution = [step.tag for step in chain.steps if step.part != "problem"]
    if solution[-1:] != ["TEXT"]:
        return Fault("no-conclusion", "the chain must end with a [TEXT] that concludes")
    if "DECISION" not in solution:
        return Fault("no-decision", "no [DECISION] says why to draw, or why words are enough")
    if not chain.answer:
        return Fault("no-answer", "the chain has no [ANSWER]")
    if len(chain.answer.encode()) > MAX_ANSWER_BYTES:
        return Fault("long-answer", "the [ANSWER] must be short: the results, in a line or two")
    return None


@chain_gate("structure")
def leaps(chain: Chain, document: Document) -> Fault | None:
    thoughts = [step.tag for step in chain.steps[:-1] if step.part != "problem"]
    if thoughts not in [["TEXT"] * count + ["DECISION"] for count in _ASSOCIATIONS]:
        return Fault("no-leap", "a joke takes three or four [TEXT] and then one [DECISION]")
    if {step.figure for step in chain.steps} < {None, *(each.id for each in document.figures)}:
        return Fault("undescribed", "the picture needs its [GIVEN Figure 1]")
    return None


@step_gate("language")
def one_language(step: Step, chain: Chain, document: Document) -> Fault | None:
    """By script alone, which is exact. The critic tells French from English."""
    if step.tag == "CODE" or step.author == "source" or not chain.language:
        return None
    characters, words = word_counts(step.text)
    if chain.language in ("zh", "ja"):
        is_foreign = not characters and words >= _WORDS_OF_A_SENTENCE
    else:
        is_foreign = bool(unspaced_language(step.text))
    return Fault("mixed", f"it is not in the language {chain.language}") if is_foreign else None


@chain_gate("interleaved")
def interleaved(chain: Chain, document: Document) -> Fault | None:
    return None if draws(chain) else Fault("no-image", "it has no image but the problem's own")
