"""No step states a calculation that is plainly false, even if the book itself printed it."""

from gates.equivalence import false_equality
from gates.verdicts import Fault, chain_gate
from schemas.chain import Chain
from schemas.document import Document


@chain_gate("arithmetic")
def arithmetic(chain: Chain, document: Document) -> Fault | None:
    # `solution` checks a solved chain, and a paper's notation is too free to be valued.
    if chain.solved or document.is_narrative:
        return None
    # A problem may well ask whether something false is true.
    steps = (step for step in chain.steps if step.part != "problem" and step.tag != "CODE")
    false = next(filter(None, (false_equality(step.text) for step in steps)), None)
    return Fault("false-equality", f"{false} does not hold") if false else None
