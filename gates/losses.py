"""What a chain cannot do without, among the steps and figures that it lost."""

from collections.abc import Iterator

from gates.text.pictures import POINTER
from gates.text.symbols import orphaned_symbol
from gates.verdicts import Fault, text_of, verdict
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document


def losses(draft: Chain, chain: Chain, document: Document) -> Iterator[Verdict]:
    kept = {step.id for step in chain.steps}
    lost = [step for step in draft.steps if step.id not in kept]
    for step in lost:
        if step.role == "answer" or (draft.solved and step.tag == "TEXT"):
            reason = f"the chain cannot do without a pruned step: {step.text[:80]}"
            yield verdict("answer", Fault("lost-step", reason))
    for step in lost:
        # The `references` gate knows more of a source's own figures.
        if step.tag == "IMAGE" and not step.figure and (words := _pointer_to(step, chain)):
            fault = Fault("missing-figure", f'"{words}" points to an image that was pruned')
            yield verdict("references", fault)
    if document.is_narrative:  # A passage takes its symbols from all over its paper.
        return
    shown = {step.figure for step in chain.steps}
    unseen = [f"{f.description} {f.caption}" for f in document.figures if f.id not in shown]
    if symbol := orphaned_symbol("\n".join([text_of(lost, "IMAGE"), *unseen]), chain):
        reason = f"only a picture that is not shown says what {symbol} is"
        yield verdict("givens", Fault("lost-symbol", reason))


def _pointer_to(image: Step, chain: Chain) -> str | None:
    """Words beside the image's place that speak of a picture, where no other could be meant."""
    before = [step for step in chain.steps if step.id < image.id]
    after = [step for step in chain.steps if step.id > image.id]
    if text_of([*before, *after[:2]], "IMAGE"):
        return None
    beside = (step for step in (*before[-1:], *after[:1]) if step.part != "problem")
    pointer = POINTER.search(text_of(beside, "TEXT"))
    return pointer[0] if pointer else None
