"""A chain's images as reviewers mark them, and what their verdicts say of each."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

from interleave.rendering.store import image_steps
from interleave.storage.reviews import IMAGE_FAULTS, Panel, Review
from schemas.chain import Chain, Step, Verdict
from schemas.outcome import Outcome

CRITIC = "critic"
_IMAGE_GATES = ("figure", "gain", "direct")


class Markable(NamedTuple):
    key: str
    step: Step
    verdicts: list[Verdict]
    """The critic's and those with scores, or the one that pruned it."""

    @property
    def is_kept(self) -> bool:
        return self.key.isdigit()

    @property
    def score(self) -> float | None:
        """None unless the gain gate's threshold applies to it."""
        gains = (each.scores for each in self.verdicts if each.gate == "gain")
        return next((scores["score"] for scores in gains if "relevance" in scores), None)


def is_pruning(verdict: Verdict, chain: Chain | None) -> bool:
    """Whether it cut its step out or put other words back, as release 0.1.0 did."""
    if verdict.passed or verdict.step is None or (chain and not chain.is_pruned):
        return False
    steps = {step.id: step.text for step in chain.steps} if chain else {}
    return verdict.step not in steps or verdict.text not in (None, steps[verdict.step])


def markable_images(outcome: Outcome) -> list[Markable]:
    """The chain's images in order, then those that the gates pruned."""
    kept = image_steps(outcome)
    scored = [
        each
        for each in outcome.verdicts
        if each.gate == CRITIC or (each.scores and not is_pruning(each, outcome.chain))
    ]
    images = [
        Markable(str(number), step, [each for each in scored[::-1] if each.step == step.id])
        for number, step in enumerate(kept, start=1)
    ]
    figures = outcome.document.figures if outcome.document else ()
    pruned = {each.step: each for each in outcome.verdicts if is_pruning(each, outcome.chain)}
    for place, verdict in pruned.items():
        gone = all(step.id != place for step in kept)
        if gone and place is not None and verdict.text and verdict.gate in _IMAGE_GATES:
            # A verdict keeps only the words, so the figure is known by them.
            same = (f.id for f in figures if f.description and f.description in verdict.text)
            figure = next(same, None)
            step = Step(
                id=place,
                tag="IMAGE",
                text=verdict.text,
                author="source" if figure else "model",
                figure=figure,
            )
            key = f"p{sha256(verdict.text.encode()).hexdigest()[:8]}"
            images.append(Markable(key, step, [verdict]))
    return images


def labelled_images(outcome: Outcome, panel: Panel) -> Iterator[tuple[Markable, bool]]:
    """Each image that the reviews speak of, and whether nobody found it bad."""
    images = markable_images(outcome)
    suspects = [each for each in images if each.is_kept and each.step.role != "given"]
    for image in images:
        labels = {_label(image, review, suspects == [image]) for review in panel.values()} - {None}
        if labels:
            yield image, all(labels)


def judged_scores(reviewed: Iterable[tuple[Outcome, Panel]]) -> tuple[list[float], list[float]]:
    """The gain scores of the images found good, and of those found bad."""
    scores: dict[bool, list[float]] = {True: [], False: []}
    for outcome, panel in reviewed:
        for image, is_good in labelled_images(outcome, panel):
            if image.score is not None:
                scores[is_good].append(image.score)
    return scores[True], scores[False]


def _label(image: Markable, review: Review, is_only_suspect: bool) -> bool | None:
    if mark := review.images.get(image.key):
        return mark == "helpful"
    if review.accepts and image.is_kept:
        return True
    blames_an_image = review.verdict == "reject" and review.reason in IMAGE_FAULTS.values()
    names_none = IMAGE_FAULTS.keys().isdisjoint(review.images.values())
    return False if blames_an_image and names_none and is_only_suspect else None
