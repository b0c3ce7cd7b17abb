"""Takes a random sample of the run's own documents through the run's own stages."""

import pickle
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from interleave.concurrency import together
from interleave.estimating.clocks import ModelClock, TimedChat
from interleave.estimating.guesses import Figures
from interleave.estimating.projection import project
from interleave.estimating.survey import Shelf
from interleave.models.server.sizes import paced_tokens
from interleave.models.settings import ModelSettings
from interleave.publishing.decisions import samples_of
from interleave.publishing.run_folder import claimed
from interleave.recipes.recipe import Recipe
from interleave.running.opening import open_stages
from interleave.running.screening import Admitted, Screen
from interleave.running.stages import Stages, models_of
from interleave.storage.outcome_cache import OutcomeCache
from interleave.terminal.progress import RunProgress
from interleave.writing.kinds import kind_of
from interleave.writing.triage import GROUP
from interleave.writing.variants import is_seed
from schemas.document import REDRAWN, Document
from schemas.models import ChatRequest, Reply
from schemas.outcome import Outcome

MODEL_TABLES = "model", "critic", "vision"
_FEWEST_OF_A_TASK = 3


class Pick(NamedTuple):
    source: str
    place: int
    pickled: bytes


class _Made(NamedTuple):
    outcome: Outcome
    taken: Figures
    critiques: list[Figures]


class Pilot:
    def __init__(self, recipe: Recipe, stages: Stages, progress: RunProgress) -> None:
        self._recipe, self._stages, self._progress = recipe, stages, progress
        self._models = models_of(recipe)
        self._taken: set[tuple[str, int]] = set()
        self._critiques: dict[str, list[Figures]] = {}
        self.screen, self.spend = Screen(recipe), stages.calls.spend
        self.clocks = {
            self._models[job]: ModelClock(chat.concurrency) for job, chat in stages.chats.items()
        }
        self.lost: list[Outcome] = []

    async def run(self, shelves: dict[str, Shelf], size: int) -> None:
        self._progress.stage("Piloting", size)
        # Under a quota, the first half shows how far into the source the run will go.
        has_quota = any(self._recipe.quotas.caps(source) for source in shelves)
        for count in (size // 2, size) if has_quota else (size,):
            picks = self._picks(shelves, count)
            made = await self._wave(picks)
            while any(each.outcome.is_waiting for each in made):
                if not await self._stages.calls.next_round():
                    break
                made = await self._wave(picks)
            for pick, each in zip(picks, made, strict=True):
                self._record(shelves[pick.source], pick, each)

    def _picks(self, shelves: dict[str, Shelf], count: int) -> list[Pick]:
        """Each task of each source gets its share of the documents that the run will send."""
        queues: dict[tuple[str, str], list[Pick]] = {}
        shares = Counter[tuple[str, str]]()
        for source, shelf in shelves.items():
            sent = project(shelf, source, self._recipe.quotas, np.random.default_rng(0)).sent
            # What the run is least sure to need is left out, lest it be paid for in vain.
            end = int(np.searchsorted(np.cumsum(shelf.weights), np.quantile(sent, 0.25), "right"))
            for task, weight in zip(shelf.tasks[:end], shelf.weights, strict=False):
                shares[source, task] += weight
            for _, place, pickled in sorted(shelf.candidates):
                if place < end and (source, place) not in self._taken:
                    queues.setdefault((source, shelf.tasks[place]), []).append(
                        Pick(source, place, pickled)
                    )
        have = Counter((source, shelves[source].tasks[place]) for source, place in self._taken)
        picks: list[Pick] = []
        while len(self._taken) < count and (left := [group for group in queues if queues[group]]):
            group = min(left, key=lambda g: (min(have[g], _FEWEST_OF_A_TASK), have[g] / shares[g]))
            picks.append(pick := queues[group].pop())
            have[group] += 1
            self._taken.add(pick[:2])
        return sorted(picks)

    async def _wave(self, picks: Sequence[Pick]) -> list[_Made]:
        """Each source's documents are triaged in groups, as in a run."""
        documents: list[Document] = [pickle.loads(each.pickled) for each in picks]
        groups: list[list[Document]] = []
        for _, some in groupby(filter(self._stages.is_triaged, documents), lambda it: it.source):
            listed = list(some)
            groups += (listed[start : start + GROUP] for start in range(0, len(listed), GROUP))
        triaged: dict[str, Admitted | Outcome] = {}
        sortings = await together(map(self._stages.triage, groups))
        for group, sorting in zip(groups, sortings, strict=True):
            triaged |= {each.id: sent for each, sent in zip(group, sorting, strict=True)}
        return await together(self._make(it, triaged.get(it.id)) for it in documents)

    async def _make(self, document: Document, triaged: Admitted | Outcome | None) -> _Made:
        stages, sent = self._stages, triaged or Admitted(document)
        chats = {
            job: TimedChat(chat, self.clocks[self._models[job]])
            for job, chat in stages.chats.items()
        }
        made = await replace(stages, chats=chats).make(sent) if isinstance(sent, Admitted) else sent
        # The outcome has all the tokens, also those of triage, safety and a run with no model.
        taken = Figures(bool(triaged) / GROUP, made.prompt_tokens, made.completion_tokens)
        rest, critiques = made.cost, []
        critic = stages.prompts.opening(*kind_of(document).critic)
        for job, chat in chats.items():
            for request, reply in chat.exchanges:
                one, rest = _figures(self._models[job], request, reply), rest - reply.cost
                taken = taken.plus(one._replace(prompt=0, completion=0))
                critiques += [one] * (request.messages[:-1] == critic)
        self._progress.advance(made)
        rest *= _batched_share(self._recipe.model)
        return _Made(made, taken.plus(Figures(cost=rest)), critiques)

    def _record(self, shelf: Shelf, pick: Pick, made: _Made) -> None:
        outcome = made.outcome
        if outcome.is_waiting or outcome.cause == "model/request":
            self.lost.append(outcome)
            return
        if outcome.status == "accepted":
            outcome = self.screen.after_model(outcome)
        sides = [each.draws for each in samples_of(outcome)]
        shelf.measured[pick.place] = made.taken._replace(
            draws=sum(sides),
            declines=sides.count(False),
            accepted=outcome.status == "accepted",
            drawings=_new_drawings(outcome),
            corpus=outcome.tokens,
            seeds=outcome.status == "accepted" and is_seed(outcome),
        )
        if made.critiques:
            shelf.critiques = self._critiques.setdefault(pick.source, [])
            shelf.critiques += made.critiques


def _figures(model: ModelSettings, request: ChatRequest, reply: Reply) -> Figures:
    cost = reply.cost * (1 if reply.batched else _batched_share(model))
    paced = paced_tokens(request, model)
    return Figures(1, reply.prompt_tokens, reply.completion_tokens, cost, paced)


def _batched_share(model: ModelSettings) -> float:
    """What the run will pay, of what the pilot pays for a request that it sends directly."""
    return 1 - model.batch_discount * _is_sent_directly(model)


def _is_sent_directly(model: ModelSettings) -> bool:
    """A pilot should not take a day. Its replies serve the batched run all the same."""
    return model.batch != "off" and bool(model.base_url)


def _new_drawings(made: Outcome) -> int:
    steps = made.chain.steps if made.chain and made.status == "accepted" else ()
    figures = made.document.figures if made.document else ()
    redrawn = {None, *(each.id for each in figures if each.markup.startswith(REDRAWN))}
    return sum(step.tag == "IMAGE" and step.figure in redrawn for step in steps)


@asynccontextmanager
async def open_pilot(recipe: Recipe, out: Path, progress: RunProgress) -> AsyncIterator[Pilot]:
    direct = {
        name: model.model_copy(update={"batch": "off"})
        for name in MODEL_TABLES
        if (model := getattr(recipe, name)) and _is_sent_directly(model)
    }
    with claimed(out):
        async with open_stages(recipe.model_copy(update=direct), out, progress) as stages:
            # The run's own cache would answer for whole documents, and hide their replies.
            with TemporaryDirectory() as scratch, closing(OutcomeCache(Path(scratch), "")) as cache:
                yield Pilot(recipe, replace(stages, cache=cache), progress)
