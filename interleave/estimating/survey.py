"""Reads and screens the sources as a run would, and keeps a few numbers for each document."""

import asyncio
import pickle
from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from hashlib import sha256
from heapq import heappush, heapreplace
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
_CRITIQUES = 50


@dataclass
class Shelf:
    """The documents of one kind of source. Places count the eligible ones, in the run's order."""

    documents: int = 0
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


@dataclass
class Survey:
    shelves: dict[str, Shelf]
    seconds: float
    left_out: Counter[str]
    loads: dict[ModelSettings, Figures] = field(default_factory=dict)


async def survey(recipe: Recipe, screen: Screen, progress: RunProgress, pilot: int) -> Survey:
    shelves: dict[str, Shelf] = {source.kind: Shelf() for source in recipe.sources}
    guesser, started, left_out = Guesser(recipe), monotonic(), Counter[str]()

    def has_enough(source: str) -> bool:
        quota = recipe.quotas.of(source)
        tasks = shelves[source].tasks
        reserve = 1 if tasks[-1:] == [FINISHED.name] else READ_FOR_A_QUOTA
        return quota is not None and len(tasks) >= reserve * quota

    progress.stage("Reading sources")
    for item in run_documents(recipe, has_enough):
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
    return Survey(shelves, monotonic() - started, left_out, guesser.loads)
