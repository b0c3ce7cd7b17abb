"""A chain that its source brings whole, from a table. It is judged, and never rewritten."""

from collections.abc import Iterator

from gates.verdicts import Fault, verdict
from schemas.chain import Chain, Verdict
from schemas.document import Document

NOTE = (
    "This chain was written elsewhere, and has no worked source: check its steps and its answer "
    "yourself. It needs no [DECISION]."
)


def described(chain: Chain, document: Document) -> Chain:
    """Each image in its figure's words, since shards carry no pixels."""
    words = {each.id: each.description for each in document.figures}
    return chain.with_steps(
        step.model_copy(update={"text": words[step.figure]}) if step.figure else step
        for step in chain.steps
    )


def whole_images(chain: Chain, document: Document) -> Iterator[Verdict]:
    real = {each.id for each in document.figures if each.sha256}
    for step in (each for each in chain.steps if each.figure):
        if step.figure not in real:
            yield verdict("figure", Fault("bad-file", "; ".join(document.warnings)), step)
        elif not step.text:
            reason = "this picture has no description; name a model that sees, or a [vision] model"
            yield verdict("figure", Fault("undescribed", reason), step)
