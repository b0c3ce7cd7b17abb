"""When-to-draw samples: as many decisions for words alone as for a picture, alike in all else."""

import json
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from gates.duplicates import Duplicates
from gates.shingles import words
from gates.verdicts import text_of
from interleave.models.tokens import CountTokens
from interleave.recipes.recipe import Recipe
from interleave.storage.corpus import Corpus
from interleave.storage.shards import provenance, shard_files, split_of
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
_TASKS_FOR_EACH_SAMPLED = 2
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


class _Candidate(NamedTuple):
    length: int
    place: int
    step: int
    draws: bool
    reason: str


class Decisions:
    """Offer it every outcome, in order, before asking for anything."""

    def __init__(
        self, corpus: Corpus, recipe: Recipe, earlier: Callable[[], Collection[str]]
    ) -> None:
        """`earlier` gives the only samples that a pruned chain may have."""
        self._earlier = cache(earlier)
        self._corpus, self._quota = corpus, recipe.quotas.decisions
        self._validation_share = recipe.shards.validation_share
        self._duplicates = Duplicates(recipe.screen.duplicate_jaccard)
        self._groups: dict[tuple[object, ...], list[_Candidate]] = defaultdict(list)
        self._uses = Counter[tuple[int, ...]]()
        self._offered = Counter[bool]()

    def offer(self, place: int, outcome: Outcome) -> None:
        # A generated task is a new instance, though its reasons are its family's.
        is_task = bool(outcome.chain and outcome.chain.family)
        is_pruned = bool(outcome.chain and outcome.chain.is_pruned)
        if is_task and lot(outcome.id)[0] % _TASKS_FOR_EACH_SAMPLED:
            return
        for step, before, draws, steps in samples_of(outcome):
            name = f"{outcome.id}#{step.id}"
            if is_pruned:
                is_wanted = name in self._earlier()
            else:
                is_wanted = is_task or self._is_fresh(name, step.text, steps)
            if is_wanted:
                self._offered[draws] += 1
                candidate = _Candidate(len(steps[0].text), place, step.id, draws, step.text)
                self._groups[_stratum(outcome, before, self._validation_share)].append(candidate)

    def _is_fresh(self, name: str, reason: str, steps: Sequence[Step]) -> bool:
        phrase = words(reason)
        self._uses[phrase] += 1
        is_worn = self._uses[phrase] > _MOST_USES_OF_A_REASON
        return not is_worn and self._duplicates.offer(name, to_tagged(steps)).passed

    @cached_property
    def _chosen(self) -> list[_Candidate]:
        pairs = [pair for group in self._groups.values() for pair in _paired(group)]
        if self._quota:
            pairs.sort(key=lambda pair: lot(f"{pair[0].reason} {pair[0].length}"))
            del pairs[self._quota // 2 :]
        chosen = (each for pair in pairs for each in pair)
        return sorted(chosen, key=lambda each: (each.place, each.step))

    def rows(self, count_tokens: CountTokens) -> Iterator[dict[str, Any]]:
        for chosen in self._chosen:
            outcome = self._corpus.at(chosen.place)
            assert outcome.chain and outcome.document, "a candidate comes from a chain"
            (sample,) = (each for each in samples_of(outcome) if each.decision.id == chosen.step)
            text = defused(to_tagged(sample.steps))
            yield {
                "id": f"{outcome.id}#{chosen.step}",
                "text": text,
                "tokens": count_tokens(text),
                "draws": chosen.draws,
                **provenance(outcome),
            }

    def summary(self) -> DecisionSummary:
        chosen = self._chosen
        lengths = [[each.length for each in chosen if each.draws == side] for side in (True, False)]
        reasons = [words(each.reason) for each in chosen]
        trigrams = [each[at : at + 3] for each in reasons for at in range(len(each) - 2)]
        openings = Counter(each[:3] for each in reasons)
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


def _stratum(outcome: Outcome, before: Sequence[Step], share: float) -> tuple[object, ...]:
    document, chain = outcome.document, outcome.chain
    assert document and chain, "a candidate comes from a chain"
    return (
        document.attribution,
        licence_class(document.licence),
        split_of(document.section, share),
        chain.solved,
        chain.language,
        chain.family,
        any(step.tag == "IMAGE" for step in before),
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
