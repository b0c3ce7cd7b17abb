"""Every formula parses, and no step states a calculation that is false."""

from gates.equivalence import broken_latex, false_equality
from gates.verdicts import Fault, step_gate
from schemas.chain import Chain, Step
from schemas.document import Document


@step_gate("latex")
def latex(step: Step, chain: Chain, document: Document) -> Fault | None:
    text = f"{step.text}\n{chain.answer or ''}" if step is chain.steps[-1] else step.text
    # A joke's dollar signs are a person's own, and stay as typed.
    reason = None if step.tag == "CODE" or document.game else broken_latex(text)
    return Fault("broken", reason) if reason else None


@step_gate("arithmetic")
def arithmetic(step: Step, chain: Chain, document: Document) -> Fault | None:
    # A question may ask whether something false is true, and a joke may rest on it.
    if step.tag == "CODE" or step.part == "problem" or document.game:
        return None
    false = false_equality(step.text)
    return Fault("false-equality", f"{false} does not hold") if false else None
