"""When-to-draw samples: as many decisions for words alone as for a picture, alike in all else."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from hashlib import sha256
from itertools import takewhile
from typing import Any, NamedTuple

from gates.text.pictures import LAYOUT, POINTER
from gates.text.words import ngrams, words
from gates.verdicts import text_of
from interleave.models.tokens import CountTokens
from interleave.storage.corpus import Corpus
from interleave.storage.shards import provenance, split_of
from schemas.base import Frozen
from schemas.chain import Chain, Step
from schemas.licence import licence_class
from schemas.outcome import Outcome
from schemas.statistics import auc
from schemas.tagged import to_tagged

_CONTINUED_STEPS = 2
_LENGTH_TOLERANCE = 0.25
_MOST_USES_OF_A_REASON = 3


class DecisionSummary(Frozen):
    pairs: int
    """Each pair is one sample that draws and one that does not."""
    could_draw: int
    could_not_draw: int
    """The candidates on each side, before pairing."""
    length_auc: float | None
    """How well the context's length alone predicts the label. 0.5 is not at all."""
    distinct_trigrams: float | None
    commonest_opening: float | None
    """The share of reasons that start with the commonest first three words."""


class _Candidate(NamedTuple):
    length: int
    place: int
    step: int
    draws: bool
    reason: str


class Decisions:
    """Offer it every outcome, in order, before asking for anything."""

    def __init__(self, corpus: Corpus, validation_share: float, quota: int | None = None) -> None:
        self._corpus, self._validation_share, self._quota = corpus, validation_share, quota
        self._groups: dict[tuple[object, ...], list[_Candidate]] = defaultdict(list)
        self._uses = Counter[str]()
        self._offered = Counter[bool]()

    def offer(self, place: int, outcome: Outcome) -> None:
        for step, before in _evidenced(outcome):
            phrase = " ".join(word for word in words(step.text) if word.isalpha())
            self._uses[phrase] += 1
            if self._uses[phrase] <= _MOST_USES_OF_A_REASON:
                draws = step.needs is not None
                self._offered[draws] += 1
                candidate = _Candidate(len(_context(before)), place, step.id, draws, step.text)
                self._groups[_stratum(outcome, before, self._validation_share)].append(candidate)

    @cached_property
    def _chosen(self) -> list[_Candidate]:
        pairs = [pair for group in self._groups.values() for pair in _paired(group)]
        if self._quota:
            pairs.sort(key=lambda pair: sha256(pair[0].reason.encode()).digest())
            del pairs[self._quota // 2 :]
        chosen = (each for pair in pairs for each in pair)
        return sorted(chosen, key=lambda each: (each.place, each.step))

    def rows(self, count_tokens: CountTokens) -> Iterator[dict[str, Any]]:
        for chosen in self._chosen:
            outcome = self._corpus.at(chosen.place)
            assert outcome.chain and outcome.document, "a candidate comes from a chain"
            text = to_tagged(_sample(outcome.chain, chosen.step))
            yield {
                "id": f"{outcome.id}#{chosen.step}",
                "text": text,
                "tokens": count_tokens(text),
                "draws": chosen.draws,
                **provenance(outcome.document),
            }

    def summary(self) -> DecisionSummary:
        chosen = self._chosen
        lengths = [[each.length for each in chosen if each.draws == side] for side in (True, False)]
        trigrams = [gram for each in chosen for gram in ngrams(each.reason, 3)]
        openings = Counter(words(each.reason)[:3] for each in chosen)
        return DecisionSummary(
            pairs=len(chosen) // 2,
            could_draw=self._offered[True],
            could_not_draw=self._offered[False],
            length_auc=round(auc(*lengths), 3) if chosen else None,
            distinct_trigrams=round(len(set(trigrams)) / len(trigrams), 3) if trigrams else None,
            commonest_opening=round(max(openings.values()) / len(chosen), 3) if chosen else None,
        )


def _evidenced(outcome: Outcome) -> Iterator[tuple[Step, Sequence[Step]]]:
    """A pruned image alone is no evidence that words are enough: it may just be a bad one."""
    if not outcome.chain or outcome.cause not in ("", "interleaved/no-image"):
        return
    tested = {each.step for each in outcome.verdicts if each.code == "adds-nothing"}
    for step in outcome.chain.steps:
        before, after = outcome.chain.around(step)
        if step.tag != "DECISION" or not _continuation(after):
            continue
        if step.needs is None:
            if step.id in tested or _words_suffice(outcome, _continuation(after)):
                yield step, before
        elif after[0].role == "reasoning":
            yield step, before


def _words_suffice(outcome: Outcome, following: Sequence[Step]) -> bool:
    """The second signal: the book draws nothing in this solution, and the steps are not spatial."""
    assert outcome.document, "a chain has its document"
    text = text_of(following)
    drawn = any(block.figure and block.part == "solution" for block in outcome.document.blocks)
    return not (drawn or LAYOUT.search(text.replace("\\", "_")) or POINTER.search(text))


def _continuation(after: Sequence[Step]) -> list[Step]:
    rest = after[1:] if after and after[0].tag == "IMAGE" else after
    return list(takewhile(lambda step: step.tag == "TEXT", rest[:_CONTINUED_STEPS]))


def _context(before: Sequence[Step]) -> str:
    """Earlier decisions stay out, since they would hint at this one."""
    return "\n".join(
        f"(Picture: {step.text})" if step.tag == "IMAGE" else step.text
        for step in before
        if step.tag != "DECISION"
    )


def _stratum(outcome: Outcome, before: Sequence[Step], share: float) -> tuple[object, ...]:
    document, chain = outcome.document, outcome.chain
    assert document and chain, "a candidate comes from a chain"
    return (
        document.attribution,
        licence_class(document.licence),
        split_of(document.section, share),
        chain.solved,
        any(step.tag == "IMAGE" for step in before),
    )


def _paired(group: Sequence[_Candidate]) -> Iterator[tuple[_Candidate, _Candidate]]:
    """Gives each sample that draws the nearest in length of those that do not."""
    free = sorted(each for each in group if not each.draws)
    for drawing in sorted(each for each in group if each.draws):
        at = bisect_left(free, drawing)
        nearby = range(max(0, at - 1), min(len(free), at + 1))
        gaps = [(abs(free[index].length - drawing.length), index) for index in nearby]
        if gaps and min(gaps)[0] <= _LENGTH_TOLERANCE * drawing.length:
            yield drawing, free.pop(min(gaps)[1])


def _sample(chain: Chain, decision_id: int) -> list[Step]:
    (decision,) = (step for step in chain.steps if step.id == decision_id)
    before, after = chain.around(decision)
    choice = "Words are enough here." if decision.needs is None else "Draw here."
    following = _continuation(after)
    return [
        decision.model_copy(update={"tag": "CONTEXT", "text": _context(before)}),
        decision.model_copy(update={"text": f"{choice} {decision.text}"}),
        *(step for step in after[:1] if step.tag == "IMAGE"),
        following[0].model_copy(update={"tag": "CONTINUE", "text": text_of(following)}),
    ]
