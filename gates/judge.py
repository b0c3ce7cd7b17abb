"""Runs the gates: first those that prune steps, then those that judge what is left."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from pydantic import Field

from gates.answer import answer, rewrites
from gates.coherence import givens, interleaved, references
from gates.grounding import grounding
from gates.information_gain import RELEVANCE_THRESHOLDS, InformationGain
from gates.leak import leak
from gates.pruning import drop_asides, prune
from gates.verdicts import Fault, Gate, verdict
from gates.wording import Wording
from schemas.base import Frozen
from schemas.chain import Chain, Verdict
from schemas.document import Document
from schemas.errors import InterleaveError
from schemas.licence import LicenceClass
from schemas.models import Scorer

CHAIN_GATES: Sequence[Gate] = (interleaved, references, givens, answer)


class GateSettings(Frozen):
    licences: tuple[LicenceClass, ...] = Field(
        default=("open", "share-alike", "non-commercial"),
        description='Licence classes to process. "restricted" is no-derivatives or unknown.',
    )
    duplicate_jaccard: Annotated[float, Field(ge=0.7, le=1)] = Field(
        default=0.8, description="Texts at least this alike are duplicates."
    )
    min_relevance: float | None = Field(
        default=None,
        description="Nats per token that an image must gain from its text. "
        "Required with a scorer other than the default.",
    )


class Judgement(NamedTuple):
    chain: Chain
    verdicts: tuple[Verdict, ...]


def step_gates(settings: GateSettings, scorer: Scorer, prompt: str = "") -> Sequence[Gate]:
    """Cheap gates come first, so the scorer sees only what they leave."""
    threshold = settings.min_relevance
    if threshold is None:
        threshold = RELEVANCE_THRESHOLDS.get(scorer.identity)
    if threshold is None:
        raise InterleaveError(
            f"no relevance threshold is known for the scorer {scorer.identity}: "
            "set gates.min_relevance"
        )
    return Wording(prompt), grounding, rewrites, leak, InformationGain(scorer, threshold)


def judge(draft: Chain, document: Document, gates: Sequence[Gate]) -> Judgement:
    chain = draft
    latest: dict[tuple[str, int | None, str | None], Verdict] = {}
    # Pruning changes what other steps rest on, so the gates start again until none prunes.
    pending = list(gates)
    while pending:
        found = list(pending.pop(0)(chain, document))
        latest.update(((each.gate, each.step, each.text), each) for each in found)
        if failed := {each.step for each in found if not each.passed and each.step is not None}:
            chain, pending = prune(chain, failed), list(gates)
    chain = drop_asides(chain, document)
    verdicts = [*latest.values(), *(each for gate in CHAIN_GATES for each in gate(chain, document))]
    kept = {step.id for step in chain.steps}
    if any(step.role == "answer" and step.id not in kept for step in draft.steps):
        verdicts.append(verdict("answer", Fault("picture", "the picture asked for was pruned")))
    return Judgement(chain, tuple(verdicts))


def rejection(verdicts: Sequence[Verdict]) -> Verdict | None:
    return next((each for each in verdicts if not each.passed and each.step is None), None)
