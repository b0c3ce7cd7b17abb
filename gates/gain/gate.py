"""Judges each image by its role."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gates.gain.score import assess
from gates.text.pictures import OPERATION
from gates.text.relations import relations, spelling
from gates.text.words import copied_share
from gates.verdicts import Fault, text_of, verdict, working
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document
from schemas.models import Scorer

_MAX_COPIED = 0.8


@dataclass(frozen=True)
class InformationGain:
    scorer: Scorer
    threshold: float

    def __call__(self, chain: Chain, document: Document) -> Iterator[Verdict]:
        scored = [step for step in chain.steps if step.role in ("reasoning", "answer", "evidence")]
        for image, found in zip(scored, assess(chain, scored, self.scorer), strict=True):
            fault = found.weakness if found.scores["score"] < self.threshold else None
            yield verdict("gain", fault, image, **found.scores)
        for image in chain.steps:
            if image.role == "derivation":
                fault = _idle_derivation(image, *chain.around(image))
                yield verdict("gain", fault, image, score=fault is None)


def _idle_derivation(image: Step, before: Sequence[Step], after: Sequence[Step]) -> Fault | None:
    """It shows a line that the text lacks, or the operations by which the text jumps ahead."""
    if not (following := working(after)):
        return Fault("unnecessary", "no text follows it")
    earlier = spelling(text_of(before, "TEXT", "IMAGE"))
    everything = earlier + spelling(text_of(following))
    if any(spelling(s) not in everything for each in relations(image.text) for s in each.sides):
        return None
    jumps = any(
        len(each.sides) == 2 and spelling(each.sides[1]) not in earlier
        for each in relations(following[0].text)
    )
    copied = copied_share(image.text, text_of([*before, *after], "TEXT", "IMAGE")) > _MAX_COPIED
    if jumps and OPERATION.search(image.text) and not copied:
        return None
    return Fault("restates", "it carries no step that the text lacks")
