"""Reads and screens the sources as a run would, and keeps a few numbers for each document."""

import asyncio
import pickle
from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from hashlib import sha256
from heapq import heappush, heapreplace
from math import ceil, inf
from time import monotonic

from interleave.estimating.guesses import Figures, Guesser, task_of
from interleave.models.settings import ModelSettings
from interleave.recipes.recipe import Recipe
from interleave.running.screening import Admitted, Screen
from interleave.running.selection import run_documents
from interleave.terminal.progress import RunProgress
from interleave.writing.kinds import FINISHED
from schemas.document import Document

READ_FOR_A_QUOTA = 10
"""Eligible documents for each chain wanted. Reading more may mean downloading for nothing."""
_SPARE, _MARGIN = 3, 1.01
_CRITIQUES = 50
_TASKS_MADE = 2000
"""Any prefix of the generated tasks is an even mix, so this many stand for the rest."""


@dataclass
class Shelf:
    """The documents of one kind of source. Places count the eligible ones, in the run's order."""

    documents: int = 0
    tokens: float = 0
    tasks: list[str] = field(default_factory=list)
    guesses: "array[float]" = field(default_factory=lambda: array("d"))
    """Each document's `Figures`, end to end."""
    measured: dict[int, Figures] = field(default_factory=dict)
    critiques: list[Figures] = field(default_factory=list)
    """Some requests to the critic, guessed or measured, to price the planted faults by."""
    candidates: list[tuple[int, int, bytes]] = field(default_factory=list)
    """For the pilot: a rank, a place and a pickled document. It draws the highest ranks."""
    _ranks: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def add(self, document: Document, task: str, guess: Figures, pilot: int) -> None:
        # What was once among the highest is kept, as a quota may end the run at any place.
        rank = int.from_bytes(sha256(f"pilot {document.id}".encode()).digest()[:8])
        highest = self._ranks[task]
        if pilot and task != FINISHED.name and (len(highest) < pilot or rank > highest[0]):
            (heappush if len(highest) < pilot else heapreplace)(highest, rank)
            self.candidates.append((rank, len(self.tasks), pickle.dumps(document)))
        self.tasks.append(task)
        self.guesses.extend(guess)
        self.tokens += guess.corpus

    def repeat(self, documents: int) -> None:
        times, size = ceil(documents / len(self.tasks)), len(Figures._fields)
        self.tasks, self.guesses = (self.tasks * times)[:documents], self.guesses * times
        self.documents = documents
        del self.guesses[documents * size :]


@dataclass
class Survey:
    shelves: dict[str, Shelf]
    seconds: float
    left_out: Counter[str]
    loads: dict[ModelSettings, Figures] = field(default_factory=dict)
    variant: Figures | None = None
    """One attempt, if the recipe poses any."""


async def survey(recipe: Recipe, screen: Screen, progress: RunProgress, pilot: int) -> Survey:
    shelves: dict[str, Shelf] = {source.kind: Shelf() for source in recipe.sources}
    guesser, started, left_out = Guesser(recipe), monotonic(), Counter[str]()

    generated = [each for each in recipe.admitting() if each.is_generated]
    is_sampled = len(generated) == 1 and (not recipe.limit or len(recipe.sources) == 1)
    made = _TASKS_MADE if is_sampled else inf

    def has_enough(source: str) -> bool:
        shelf, quota = shelves[source], recipe.quotas.of(source) or inf
        tokens = recipe.quotas.tokens.get(source, inf)
        if source == "tasks":
            return len(shelf.tasks) >= min(quota, made) or shelf.tokens >= tokens
        return len(shelf.tasks) >= READ_FOR_A_QUOTA * quota or shelf.tokens >= _SPARE * tokens

    progress.stage("Reading sources")
    spent, clock = defaultdict[str, float](float), started
    for item in run_documents(recipe, has_enough):
        before, clock = clock, monotonic()
        spent[item.source] += clock - before
        shelf = shelves.setdefault(item.source, Shelf())
        if has_enough(item.source):
            continue
        shelf.documents += 1
        if isinstance(screened := screen.before_model(item), Admitted):
            document = screened.document
            shelf.add(document, task_of(document), guesser.guess(document), pilot)
            if len(shelf.critiques) < _CRITIQUES:
                shelf.critiques.append(guesser.critique(document))
        else:
            left_out[screened.cause] += 1
        progress.advance()
        await asyncio.sleep(0)  # Lets Ctrl-C in.
    seconds = monotonic() - started
    if is_sampled and len((shelf := shelves["tasks"]).tasks) == _TASKS_MADE:
        enough = recipe.quotas.tokens.get("tasks", inf) / shelf.tokens * _TASKS_MADE * _MARGIN
        shelf.repeat(int(min(generated[0].recipe_limit or _TASKS_MADE, enough)))
        seconds += spent["tasks"] * (shelf.documents / _TASKS_MADE - 1)
    poses = recipe.variants.per_chain and recipe.model.is_named
    return Survey(shelves, seconds, left_out, guesser.loads, guesser.variant() if poses else None)
