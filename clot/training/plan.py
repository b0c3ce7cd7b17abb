"""Which examples each step holds. The plan does not depend on the number of processes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from math import ceil
from random import Random

from clot.model.thread import Thread, UnusableError
from clot.training.record import LeftOut
from clot.training.settings import TrainSettings, TuneSettings

Step = list[Thread]


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    examples: int = 0
    validation: list[Thread] = field(default_factory=list)
    left_out: dict[str, LeftOut] = field(default_factory=dict)

    def leave_out(self, where: str, error: UnusableError) -> None:
        before = self.left_out.get(error.cause, LeftOut(count=0, first=f"{where}: {error.detail}"))
        self.left_out[error.cause] = LeftOut(count=before.count + 1, first=before.first)


def example_steps(threads: Sequence[Thread], settings: TuneSettings) -> list[Step]:
    by_picture: dict[int, list[Thread]] = {}
    for index, thread in enumerate(threads):
        marks = thread.tokens[thread.tokens < 0]
        by_picture.setdefault(int(marks[0]) if len(marks) else index, []).append(thread)

    def epoch(random: Random) -> list[Step]:
        runs = [
            run
            for group in by_picture.values()
            for run in _cut(random.sample(group, len(group)), settings.together)
        ]
        random.shuffle(runs)
        return _cut(list(chain.from_iterable(runs)), settings.batch_size)

    return over_epochs(epoch, settings)


def over_epochs(epoch: Callable[[Random], list[Step]], settings: TrainSettings) -> list[Step]:
    random = Random(settings.seed)
    steps: list[Step] = []
    for done in range(ceil(settings.epochs)):
        more = epoch(random)
        steps += more[: ceil(len(more) * min(1, settings.epochs - done))]
        if settings.max_steps and len(steps) >= settings.max_steps:
            break
    return steps[: settings.max_steps]


def _cut(threads: list[Thread], size: int) -> list[Step]:
    return [threads[start : start + size] for start in range(0, len(threads), size)]
