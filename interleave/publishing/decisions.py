"""When-to-draw samples: as many decisions for words alone as for a picture, alike in all else."""

import json
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gates.duplicates import Duplicates, fingerprint_of
from gates.shingles import words
from gates.verdicts import text_of
from interleave.models.tokens import CountTokens
from interleave.recipes.recipe import Recipe
from interleave.storage.corpus import Corpus
from interleave.storage.shards import provenance, shard_files, split_of
from interleave.storage.stamps import stamp_of
from schemas.base import Frozen
from schemas.chain import Chain, Step
from schemas.files import write_lines
from schemas.licence import licence_class
from schemas.outcome import Outcome
from schemas.statistics import auc
from schemas.tagged import defused, to_tagged
from sources.lots import lot

OVER_SHARE = "words/over-share"
"""Ends a sound chain that does not draw, when there are enough. It still gives samples."""
_CHOICES = {
    "en": ("Words are enough here. ", "Draw here. "),
    "zh": ("这里用文字就够了。", "这里要画图。"),
    "ja": ("ここは言葉で十分だ。", "ここで図を描く。"),
}
_PICTURE = {"en": "(Picture: {})", "zh": "（图：{}）", "ja": "（図：{}）"}
EARLIER_FILE = "decisions-0.1.0.json"
_CONTINUED_STEPS = 2
_LENGTH_TOLERANCE = 0.25
_MOST_USES_OF_A_REASON = 3
TASKS_FOR_EACH_SAMPLED = 2
"""Tasks decide so often that all their samples would outweigh their chains."""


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


class Sample(NamedTuple):
    decision: Step
    before: Sequence[Step]
    draws: bool
    steps: list[Step]


class Offer(NamedTuple):
    """What choosing takes from one sample."""

    name: str
    step: int
    draws: bool
    length: int
    lot: int
    stratum: tuple[object, ...]
    section: str
    maker: Literal["writer", "task", "0.1.0"]
    reason: str
    """A stamp of its words."""
    fingerprint: bytes


class _Candidate(NamedTuple):
    length: int
    place: int
    step: int
    draws: bool
    lot: int


def offers_of(outcome: Outcome) -> Iterator[Offer]:
    chain, document = outcome.chain, outcome.document
    if not (chain and document) or (chain.family and lot(outcome.id)[0] % TASKS_FOR_EACH_SAMPLED):
        return
    for step, before, draws, steps in samples_of(outcome):
        length, terms = len(steps[0].text), (document.attribution, licence_class(document.licence))
        has_image = any(each.tag == "IMAGE" for each in before)
        # A generated task is a new instance, though its reasons are its family's.
        is_written = not (chain.family or chain.is_pruned)
        yield Offer(
            *(f"{outcome.id}#{step.id}", step.id, draws, length),
            # Under a quota, the writers' samples come first, since tasks repeat their reasons.
            int.from_bytes(bytes([bool(chain.family)]) + lot(f"{step.text} {length}")[:6]),
            (*terms, chain.solved, chain.language, chain.family, has_image),
            document.section,
            "writer" if is_written else "task" if chain.family else "0.1.0",
            stamp_of(words(step.text)) if is_written else "",
            fingerprint_of(to_tagged(steps)) if is_written else b"",
        )


class Decisions:
    """Give it every outcome's offers, in order, then take the rows, and last the summary."""

    def __init__(
        self, corpus: Corpus, recipe: Recipe, earlier: Callable[[], Collection[str]]
    ) -> None:
        """`earlier` gives the only samples that a pruned chain may have."""
        self._earlier = cache(earlier)
        self._corpus, self._quota = corpus, recipe.quotas.decisions
        self._validation_share = recipe.shards.validation_share
        self._duplicates = Duplicates(recipe.screen.duplicate_jaccard)
        self._groups: dict[tuple[object, ...], list[_Candidate]] = defaultdict(list)
        self._uses = Counter[str]()
        self._offered = Counter[bool]()
        self._reasons: list[str] = []

    def offer(self, place: int, offer: Offer) -> None:
        if self._is_wanted(offer):
            self._offered[offer.draws] += 1
            group = self._groups[*offer.stratum, split_of(offer.section, self._validation_share)]
            group.append(_Candidate(offer.length, place, offer.step, offer.draws, offer.lot))

    def _is_wanted(self, offer: Offer) -> bool:
        if offer.maker != "writer":
            return offer.maker == "task" or offer.name in self._earlier()
        self._uses[offer.reason] += 1
        if self._uses[offer.reason] > _MOST_USES_OF_A_REASON:
            return False
        return self._duplicates.offer_fingerprint(offer.name, offer.fingerprint).passed

    @cached_property
    def _chosen(self) -> list[_Candidate]:
        pairs = [pair for group in self._groups.values() for pair in _paired(group)]
        if self._quota:
            pairs.sort(key=lambda pair: pair[0].lot)
            del pairs[self._quota // 2 :]
        chosen = (each for pair in pairs for each in pair)
        return sorted(chosen, key=lambda each: (each.place, each.step))

    def rows(self, count_tokens: CountTokens) -> Iterator[dict[str, Any]]:
        for place, of_one in groupby(self._chosen, lambda each: each.place):
            outcome, steps = self._corpus.at(place), {each.step for each in of_one}
            assert outcome.document, "a candidate comes from a chain"
            for sample in (each for each in samples_of(outcome) if each.decision.id in steps):
                self._reasons.append(sample.decision.text)
                text = defused(to_tagged(sample.steps))
                yield {
                    "id": f"{outcome.id}#{sample.decision.id}",
                    "text": text,
                    "tokens": count_tokens(text),
                    "draws": sample.draws,
                    **provenance(outcome),
                }

    def summary(self) -> DecisionSummary:
        chosen = self._chosen
        lengths = [[each.length for each in chosen if each.draws == side] for side in (True, False)]
        trigrams, openings = list[int](), Counter[tuple[int, ...]]()
        for reason in map(words, self._reasons):
            trigrams += (hash(reason[at : at + 3]) for at in range(len(reason) - 2))
            openings[reason[:3]] += 1
        return DecisionSummary(
            pairs=len(chosen) // 2,
            could_draw=self._offered[True],
            could_not_draw=self._offered[False],
            length_auc=round(auc(*lengths), 3) if chosen else None,
            distinct_trigrams=round(len(set(trigrams)) / len(trigrams), 3) if trigrams else None,
            commonest_opening=round(max(openings.values()) / len(chosen), 3) if chosen else None,
        )


def earlier_samples(folder: Path) -> set[str]:
    """Those that 0.1.0 chose, by checks that are gone. Noted, since a rejection can be undone."""
    if not (noted := folder / EARLIER_FILE).is_file():
        shards = shard_files(folder / "decisions")
        names = [json.loads(row)["id"] for it in shards for row in it.read_bytes().splitlines()]
        write_lines(noted, [json.dumps(names)])
    return set(json.loads(noted.read_bytes()))


def samples_of(outcome: Outcome) -> Iterator[Sample]:
    """Each decision on whether to draw, in a chain that passed its checks."""
    chain, document = outcome.chain, outcome.document
    if not (chain and document) or document.game:
        return
    sound = "", ("interleaved/no-image" if chain.is_pruned else OVER_SHARE)
    for at, step in enumerate(chain.steps if outcome.cause in sound else ()):
        before, after = chain.steps[:at], chain.steps[at + 1 :]
        if step.tag != "DECISION" or not (following := _continuation(after)):
            continue
        if not (draws := after[0].tag == "IMAGE") or after[0].role == "reasoning":
            choice = _CHOICES.get(chain.language or "en", ("", ""))[draws]
            steps = [
                step.model_copy(update={"tag": "CONTEXT", "text": _context(before, chain)}),
                step.model_copy(update={"text": choice + step.text}),
                *after[:draws],
                step.model_copy(update={"tag": "CONTINUE", "text": text_of(following)}),
            ]
            yield Sample(step, before, draws, steps)


def _continuation(after: Sequence[Step]) -> list[Step]:
    rest = after[1:] if after and after[0].tag == "IMAGE" else after
    return list(takewhile(lambda step: step.tag == "TEXT", rest[:_CONTINUED_STEPS]))


def _context(before: Sequence[Step], chain: Chain) -> str:
    """Earlier decisions stay out, since they would hint at this one."""
    picture = _PICTURE.get(chain.language or "en", "({})")
    return "\n".join(
        picture.format(step.text) if step.tag == "IMAGE" else step.text
        for step in before
        if step.tag != "DECISION"
    )


def _paired(group: Sequence[_Candidate]) -> Iterator[tuple[_Candidate, _Candidate]]:
    """Gives each sample of the rarer side the nearest in length of the other."""
    sides = (sorted(each for each in group if each.draws == side) for side in (True, False))
    rarer, free = sorted(sides, key=len)
    for sample in rarer:
        at = bisect_left(free, sample)
        nearby = range(max(0, at - 1), min(len(free), at + 1))
        gaps = [(abs(free[index].length - sample.length), index) for index in nearby]
        if gaps and min(gaps)[0] <= _LENGTH_TOLERANCE * sample.length:
            yield sample, free.pop(min(gaps)[1])
