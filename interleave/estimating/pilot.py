"""Takes a random sample of the run's own documents through the run's own stages."""

import asyncio
import pickle
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import time_ns

import numpy as np

from gates.gain.gate import InformationGain
from interleave.concurrency import task_group
from interleave.estimating.clocks import ModelClock, TimedChat, TimedJudge
from interleave.estimating.guesses import Figures
from interleave.estimating.projection import project
from interleave.estimating.survey import Shelf
from interleave.models.server.sizes import paced_tokens
from interleave.publishing.decisions import Decisions
from interleave.publishing.run_folder import claimed
from interleave.recipes.recipe import Recipe
from interleave.running.stages import Stages, open_stages
from interleave.storage.corpus import Corpus, rebuild_corpus
from interleave.storage.outcome_cache import OutcomeCache
from interleave.terminal.progress import RunProgress
from schemas.models import Continuation
from schemas.outcome import Outcome

Pick = tuple[str, int, bytes]
"""A source, a place and a pickled outcome."""
_FEWEST_OF_A_TASK = 3


class Pilot:
    def __init__(
        self, recipe: Recipe, stages: Stages, corpus: Corpus, progress: RunProgress
    ) -> None:
        self._recipe, self._stages, self._corpus, self._progress = recipe, stages, corpus, progress
        self._taken: set[tuple[str, int]] = set()
        self.spend = stages.calls.spend
        self.clock = ModelClock(stages.maker.chat.concurrency)
        self._vision_clock = ModelClock(recipe.vision.concurrency if recipe.vision else 1)
        self.judge = TimedJudge(stages.maker.judge)
        self.fresh = 0
        """Documents whose replies were new, so that their time counts."""
        self.lost: list[Outcome] = []

    async def run(self, shelves: dict[str, Shelf], size: int) -> None:
        self._progress.stage("Piloting", size)
        # Under a quota, the first half shows how far into the source the run will go.
        has_quota = any(self._recipe.quotas.of(source) for source in shelves)
        for count in (size // 2, size) if has_quota else (size,):
            picks = self._picks(shelves, count)
            while (
                waiting := await self._wave(shelves, picks)
            ) and await self._stages.calls.next_round():
                picks = [pick for pick, _ in waiting]
            self.lost += [outcome for _, outcome in waiting]

    def _picks(self, shelves: dict[str, Shelf], count: int) -> list[Pick]:
        """Each task of each source gets its share of the documents that the run will send."""
        queues: dict[tuple[str, str], list[Pick]] = {}
        shares = Counter[tuple[str, str]]()
        for source, shelf in shelves.items():
            sent = project(shelf, self._recipe.quotas.of(source), np.random.default_rng(0)).sent
            # What the run is least sure to need is left out, lest it be paid for in vain.
            end = int(np.quantile(sent, 0.25))
            shares.update((source, task) for task in shelf.tasks[:end])
            for _, place, pickled in sorted(shelf.candidates):
                if place < end and (source, place) not in self._taken:
                    queues.setdefault((source, shelf.tasks[place]), []).append(
                        (source, place, pickled)
                    )
        have = Counter((source, shelves[source].tasks[place]) for source, place in self._taken)
        picks: list[Pick] = []
        while len(self._taken) < count and (left := [group for group in queues if queues[group]]):
            group = min(left, key=lambda g: (min(have[g], _FEWEST_OF_A_TASK), have[g] / shares[g]))
            picks.append(pick := queues[group].pop())
            have[group] += 1
            self._taken.add(pick[:2])
        return picks

    async def _wave(
        self, shelves: dict[str, Shelf], picks: Sequence[Pick]
    ) -> list[tuple[Pick, Outcome]]:
        """Those that wait for a batch or for budget."""
        async with task_group() as group:
            made = [group.create_task(self._make(shelves, pick)) for pick in picks]
        outcomes = (task.result() for task in made)
        return [pair for pair in zip(picks, outcomes, strict=True) if pair[1].is_waiting]

    async def _make(self, shelves: dict[str, Shelf], pick: Pick) -> Outcome:
        (source, place, pickled), maker = pick, self._stages.maker
        vision = TimedChat(maker.vision, self._vision_clock) if maker.vision else None
        chat = TimedChat(maker.chat, self.clock)
        maker = replace(maker, chat=chat, vision=vision, judge=self.judge)
        made = await replace(self._stages, maker=maker).make(pickle.loads(pickled))
        if made.cause == "model/request":
            self.lost.append(made)
        elif not made.is_waiting:
            shelves[source].measured[place] = self._figures(made, chat, vision)
            self.fresh += not (chat.replies and all(reply.from_ledger for reply in chat.replies))
        self._progress.advance(made)
        return made

    def _figures(self, made: Outcome, chat: TimedChat, vision: TimedChat | None) -> Figures:
        cost, plans, looks = made.cost, chat.replies, vision.replies if vision else []
        for model, replies in (self._recipe.model, plans), (self._recipe.vision, looks):
            if model and model.batch != "off":
                cost -= model.batch_discount * sum(r.cost for r in replies if not r.batched)
        decisions = Decisions(self._corpus, self._recipe.shards.validation_share)
        decisions.offer(0, made)
        sides = decisions.summary()
        return Figures(
            requests=len(plans) + len(looks),
            prompt=made.prompt_tokens,
            completion=made.completion_tokens,
            cost=cost,
            paced=sum(paced_tokens(each, self._recipe.model) for each in chat.requests),
            draws=sides.could_draw,
            declines=sides.could_not_draw,
            accepted=made.status == "accepted",
            drawings=_new_drawings(made),
        )


def _new_drawings(made: Outcome) -> int:
    steps = made.chain.steps if made.chain and made.status == "accepted" else ()
    return sum(step.tag == "IMAGE" and not step.figure for step in steps)


@asynccontextmanager
async def open_pilot(recipe: Recipe, out: Path, progress: RunProgress) -> AsyncIterator[Pilot]:
    # A pilot should not take a day. Its replies serve the batched run all the same.
    direct = {
        name: model.model_copy(update={"batch": "off"})
        for name, model in (("model", recipe.model), ("vision", recipe.vision))
        if model and model.batch != "off" and model.base_url
    }
    with claimed(out):
        async with open_stages(recipe.model_copy(update=direct), out, progress) as stages:
            await asyncio.to_thread(_load_scorer, stages)
            with (
                TemporaryDirectory() as scratch,
                rebuild_corpus(Path(scratch)) as corpus,
                # The run's own would answer for the gates, and hide the replies.
                closing(OutcomeCache(Path(scratch), "")) as cache,
            ):
                yield Pilot(recipe, replace(stages, cache=cache), corpus, progress)


def _load_scorer(stages: Stages) -> None:
    """So that its loading is not taken for the gates' pace."""
    for gate in stages.maker.judge.step_gates:
        if isinstance(gate, InformationGain):
            gate.scorer.score([Continuation(context=f"{time_ns()} is", target=" a number.")])
