"""Which examples each step holds. The plan does not depend on the number of processes."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from math import ceil
from random import Random
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from clot.model.sample import Sample, UnusableError
from clot.training.record import LeftOut
from clot.training.settings import MidtrainSettings, TrainSettings, TuneSettings
from schemas.mixture import Portion

T = TypeVar("T")
Step = list[Sample]


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    examples: int = 0
    validation: list[Sample] = field(default_factory=list)
    sources: tuple[Portion, ...] = ()
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, LeftOut] = field(default_factory=dict)

    @property
    def longest(self) -> int:
        return max(len(sample.tokens) for step in self.steps for sample in step)

    def count_examples(self, examples: int, steps: Sequence[Step]) -> None:
        self.examples = examples
        if 0 < (used := len({id(sample) for step in steps for sample in step})) < examples:
            self.notes.append(f"the steps reach only {used:,} of the {examples:,} rows")

    def leave_out(self, where: str, error: UnusableError) -> None:
        before = self.left_out.get(error.cause, LeftOut(count=0, first=f"{where}: {error.detail}"))
        self.left_out[error.cause] = LeftOut(count=before.count + 1, first=before.first)


def example_steps(samples: Sequence[Sample], settings: TuneSettings) -> list[Step]:
    by_picture: dict[int, list[Sample]] = {}
    for index, sample in enumerate(samples):
        marks = sample.tokens[sample.tokens < 0]
        by_picture.setdefault(int(marks[0]) if len(marks) else index, []).append(sample)

    def epoch(random: Random) -> list[Step]:
        runs = [
            run
            for group in by_picture.values()
            for run in _cut(random.sample(group, len(group)), settings.together)
        ]
        random.shuffle(runs)
        return _cut(list(chain.from_iterable(runs)), settings.batch_size)

    return _over_epochs(epoch, settings)


def document_steps(samples: Sequence[Sample], settings: MidtrainSettings) -> list[Step]:
    def epoch(random: Random) -> list[Step]:
        order = random.sample(samples, len(samples))
        total = sum(len(sample.tokens) for sample in order)
        count = ceil(total / settings.batch_tokens)
        steps: list[Step] = [[] for _ in range(count)]
        before = 0
        for sample in order:
            steps[before * count // total].append(sample)
            before += len(sample.tokens)
        return [step for step in steps if step]

    return _over_epochs(epoch, settings)


def reading(items: Collection[T], console: Console) -> Iterable[T]:
    return track(items, "Reading", console=console, transient=True, disable=not console.is_terminal)


def _over_epochs(epoch: Callable[[Random], list[Step]], settings: TrainSettings) -> list[Step]:
    random = Random(settings.seed)
    steps: list[Step] = []
    for done in range(ceil(settings.epochs)):
        more = epoch(random)
        steps += more[: ceil(len(more) * min(1, settings.epochs - done))]
        if settings.max_steps and len(steps) >= settings.max_steps:
            break
    return steps[: settings.max_steps]


def _cut(samples: list[Sample], size: int) -> list[Step]:
    return [samples[start : start + size] for start in range(0, len(samples), size)]
