"""An image stays only if it is new, used by what follows, and about this problem.

The gain in likelihood of the following text cannot decide this: a description that leaks the
next step wins it. So likelihood measures only relevance, and the other tests come first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gates.text.numbers import numbers
from gates.text.pictures import LABEL, LAYOUT, POINTER
from gates.text.relations import relations, spelling
from gates.text.words import copied_share, shared_share, terms, words
from gates.verdicts import Fault, text_of, verdict, working
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document
from schemas.models import Continuation, Scorer

RELEVANCE_THRESHOLDS = {"HuggingFaceTB/SmolLM2-135M-Instruct": 0.2}
"""Nats per token, by scorer. `bench/gain.py` measures them."""

_MIN_WORDS = 8
_MIN_NOVELTY = 0.35
_MIN_LAYOUT_WORDS = 3
_STEPS_THAT_USE = 3
_CONTEXT_CHARACTERS = 1500


@dataclass(frozen=True)
class InformationGain:
    scorer: Scorer
    min_relevance: float

    def __call__(self, chain: Chain, document: Document) -> Iterator[Verdict]:
        for image in chain.steps:
            if image.tag == "IMAGE" and image.role != "given":
                yield self._judge(image, chain)

    def _judge(self, image: Step, chain: Chain) -> Verdict:
        before, after = chain.around(image)
        following = working(after)[:_STEPS_THAT_USE]
        scores = {"novelty": novelty(image, before, after), "use": use(image, before, following)}
        fault = _needless(image, before, after, **scores)
        if not fault and image.role == "reasoning":
            scores["relevance"] = relevance(self.scorer, image.text, before, following)
            if scores["relevance"] < self.min_relevance:
                fault = Fault("unrelated", "the text around it does not make it more likely")
        return verdict("gain", fault, image, **scores)


def novelty(image: Step, before: Sequence[Step], after: Sequence[Step]) -> float:
    """The share of the description that is copied from neither the text nor an earlier image."""
    seen = text_of([*before, *after], "TEXT")
    if not image.figure:
        # A book's progressive figures repeat each other's words, and add one element.
        seen += f"\n{text_of(before, 'IMAGE')}"
    return 1 - copied_share(image.text, seen)


def use(image: Step, before: Sequence[Step], following: Sequence[Step]) -> float:
    """How many terms the image brings in that the next steps take up. Reading it counts as one."""
    taken_up = terms(image.text) & terms(text_of(following))
    nearby = text_of([*working(before)[-1:], *following[:1]])
    is_read = len(taken_up) >= 2 and bool(POINTER.search(nearby) or LABEL.search(nearby))
    return len(taken_up - terms(text_of(before, "TEXT", "IMAGE"))) + is_read


def relevance(
    scorer: Scorer, description: str, before: Sequence[Step], following: Sequence[Step]
) -> float:
    """Nats per token that the description gains from the text around it."""
    # A window keeps the cost of a score level, however long the chain is.
    earlier = text_of(before, "TEXT")[-_CONTEXT_CHARACTERS:]
    context = f"{earlier}\n{text_of(following)[: _CONTEXT_CHARACTERS // 2]}"
    informed, blind = scorer.score(
        [
            Continuation(context=f"{text}\n\nDescription of the figure:", target=f" {description}")
            for text in (context, "A worked example from a textbook.")
        ]
    )
    return (informed.log_probability - blind.log_probability) / informed.tokens


def _needless(
    image: Step, before: Sequence[Step], after: Sequence[Step], novelty: float, use: float
) -> Fault | None:
    if len(words(image.text)) < _MIN_WORDS:
        return Fault("vague", "the description is too short to stand for a picture")
    if image.role == "answer":
        return None
    if any(_repeats(image, other) for other in before if other.tag == "IMAGE"):
        return Fault("repeat", "it repeats an earlier image")
    if image.role == "derivation":
        return _idle_derivation(image, before, after)
    if novelty < _MIN_NOVELTY:
        return Fault("restates", "it restates the text")
    if not image.figure and len(set(LAYOUT.findall(image.text.lower()))) < _MIN_LAYOUT_WORDS:
        return Fault("no-layout", "it does not say what is drawn where")
    if not use:
        return Fault("unused", "the text after it takes nothing from it")
    return None


def _repeats(image: Step, other: Step) -> bool:
    if image.figure and other.figure:
        return terms(image.text) <= terms(other.text)
    return numbers(image.text) <= numbers(other.text) and shared_share(image.text, other.text) > 0.8


def _idle_derivation(image: Step, before: Sequence[Step], after: Sequence[Step]) -> Fault | None:
    text = spelling(text_of([*before, *after], "TEXT"))
    sides = [side for relation in relations(image.text) for side in relation.sides]
    if all(spelling(side) in text for side in sides):
        return Fault("restates", "it carries no step that the text lacks")
    return None if working(after) else Fault("unused", "no text follows it")
