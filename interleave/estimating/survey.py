"""Reads and screens the sources as a run would, and keeps a few numbers for their documents."""

import asyncio
import pickle
from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from hashlib import sha256
from heapq import heappush, heapreplace
from math import ceil, inf
from time import monotonic

import sources
from interleave.estimating.guesses import Figures, Guesser, task_of
from interleave.estimating.stand_ins import stand_ins
from interleave.models.settings import ModelSettings
from interleave.recipes.recipe import Recipe
from interleave.recipes.selection import QuotaSettings
from interleave.running.screening import Admitted, Screen
from interleave.running.selection import run_documents
from interleave.terminal.progress import RunProgress
from interleave.writing.kinds import FINISHED
from schemas.document import Document, Item
from sources.tasks.reader import DEFAULT_COUNT

READ_FOR_A_QUOTA = 10
"""Eligible documents for each chain wanted. Reading more may mean downloading for nothing."""
_SPARE = 3
_CRITIQUES = 50
_GUESSED = 2000
"""After so many documents of a task, ever fewer are guessed, and each stands for the next ones."""
_TASKS_MADE = 600
"""Any prefix of the generated tasks is an even mix, so this many stand for the rest."""
_SECONDS_A_TASK = 0.0025


@dataclass
class Shelf:
    """The eligible documents of one kind of source, as rows in the run's order."""

    documents: int = 0
    eligible: int = 0
    tokens: float = 0
    tasks: list[str] = field(default_factory=list)
    guesses: "array[float]" = field(default_factory=lambda: array("d"))
    """The `Figures` of each row's document, end to end."""
    weights: list[int] = field(default_factory=list)
    """How many documents each row stands for."""
    measured: dict[int, Figures] = field(default_factory=dict)
    critiques: list[Figures] = field(default_factory=list)
    """Some requests to the critic, guessed or measured, to price the planted faults by."""
    candidates: list[tuple[int, int, bytes]] = field(default_factory=list)
    """For the pilot: a rank, a row and a pickled document. It draws the highest ranks."""
    _ranks: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    _seen: Counter[str] = field(default_factory=Counter)
    _last: dict[str, tuple[int, Figures]] = field(default_factory=dict)

    def add(self, task: str, guess: Figures, weight: int = 1) -> None:
        self._last[task] = len(self.tasks), guess
        self.tasks.append(task)
        self.guesses.extend(guess)
        self.weights.append(0)
        self._repeat(task, weight)

    def offer(self, document: Document, guesser: Guesser, pilot: int) -> None:
        task = task_of(document)
        is_candidate = pilot and task != FINISHED.name and self._enters(document, task, pilot)
        if is_candidate or self._seen[task] % (self._seen[task] // _GUESSED + 1) == 0:
            self.stand(document, guesser, 1)
        else:
            self._repeat(task, 1)

    def stand(self, document: Document, guesser: Guesser, weight: int) -> None:
        """One document for `weight` that are like it."""
        self.add(task_of(document), guesser.guess(document), weight)
        if len(self.critiques) < _CRITIQUES:
            self.critiques.append(guesser.critique(document))

    def _repeat(self, task: str, times: int) -> None:
        row, guess = self._last[task]
        self.weights[row] += times
        self._seen[task] += times
        self.eligible += times
        self.tokens += times * guess.corpus

    def _enters(self, document: Document, task: str, pilot: int) -> bool:
        """What was once among the highest is kept, as a quota may end the run at any place."""
        rank = int.from_bytes(sha256(f"pilot {document.id}".encode()).digest()[:8])
        highest = self._ranks[task]
        if len(highest) == pilot and rank <= highest[0]:
            return False
        (heappush if len(highest) < pilot else heapreplace)(highest, rank)
        self.candidates.append((rank, len(self.tasks), pickle.dumps(document)))
        return True


@dataclass
class Survey:
    shelves: dict[str, Shelf]
    seconds: float
    left_out: Counter[str]
    loads: dict[ModelSettings, Figures] = field(default_factory=dict)
    variant: Figures | None = None
    """One attempt, if the recipe poses any."""
    unfetched: int = 0
    """The sources that typical documents stand in for."""


async def survey(recipe: Recipe, screen: Screen, progress: RunProgress, pilot: int) -> Survey:
    shelves: dict[str, Shelf] = {source.kind: Shelf() for source in recipe.sources}
    guesser, started, left_out = Guesser(recipe), monotonic(), Counter[str]()
    fetched, typical = (recipe.sources, []) if pilot else stand_ins(recipe)

    def has_enough(source: str) -> bool:
        if source == "tasks":
            return True
        shelf, quota = shelves[source], recipe.quotas.of(source) or inf
        tokens = recipe.quotas.tokens.get(source, inf)
        return shelf.eligible >= READ_FOR_A_QUOTA * quota or shelf.tokens >= _SPARE * tokens

    def screened(item: Item) -> Document | None:
        progress.advance()
        if isinstance(found := screen.before_model(item), Admitted):
            return found.document
        left_out[found.cause] += 1
        return None

    progress.stage("Reading sources")
    read = 0
    for item in run_documents(recipe.model_copy(update={"sources": fetched}), has_enough):
        shelf = shelves.setdefault(item.source, Shelf())
        read += isinstance(item, Document)
        if not has_enough(item.source):
            shelf.documents += 1
            if document := screened(item):
                shelf.offer(document, guesser, pilot)
        await asyncio.sleep(0)  # Lets Ctrl-C in.
    seconds = monotonic() - started
    for kind, document, count in typical:
        shelves[kind].documents += count
        shelves[kind].stand(document, guesser, count)
    generated = [each for each in recipe.admitting() if each.is_generated]
    for source in generated:
        shelf, wanted = shelves["tasks"], source.recipe_limit or DEFAULT_COUNT
        if recipe.limit:
            wanted = min(wanted, ceil((recipe.limit - read) / len(generated)))
        sample = source.model_copy(update={"recipe_limit": min(wanted, _TASKS_MADE)})
        items = list(sources.read(sample)) if wanted else []
        guesses = [guesser.guess(each) for each in map(screened, items) if each]
        # With fewer than were asked for, the families have run out.
        times = wanted / _TASKS_MADE if len(items) >= _TASKS_MADE else 1
        shelf.documents += round((len(items) - len(guesses)) * times)
        _add_tasks(shelf, guesses, round(len(guesses) * times), recipe.quotas)
    seconds += _SECONDS_A_TASK * shelves.get("tasks", Shelf()).eligible
    poses = recipe.variants.per_chain and recipe.model.is_named
    variant = guesser.variant() if poses else None
    unfetched = len(recipe.sources) - len(fetched)
    return Survey(shelves, seconds, left_out, guesser.loads, variant, unfetched)


def _add_tasks(shelf: Shelf, guesses: list[Figures], count: int, quotas: QuotaSettings) -> None:
    """Those that were made, and then their mean, for as long as a run would go on."""
    if not guesses:
        return
    mean = Figures(*(sum(column) / len(guesses) for column in zip(*guesses, strict=True)))
    for guess, most in (*((each, 1) for each in guesses), (mean, count - len(guesses))):
        by_tokens = (quotas.tokens.get("tasks", inf) - shelf.tokens) / guess.corpus
        if (made := ceil(min(most, (quotas.tasks or inf) - shelf.eligible, by_tokens))) > 0:
            shelf.documents += made
            shelf.add(FINISHED.name, guess, made)
