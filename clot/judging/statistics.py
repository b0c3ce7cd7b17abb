"""Means with 95% intervals. The bootstrap draws prompts, since a prompt's questions go together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clot.data.quiz import CHOICES, Quiz
from clot.judging import ALL, FEWEST_PROMPTS
from clot.judging.metrics import by_chance, earned
from schemas.base import Frozen

_RESAMPLES = 2000
_METRICS = (*CHOICES, "choice", "ndcg", "top1", "clouds", "distance")

Order = tuple[int, ...] | None
"""The options' indexes, the preferred one first. None stands for an unreadable reply."""


class Estimate(Frozen):
    mean: float
    low: float | None
    """None where there are too few prompts."""
    high: float | None


class Score(Frozen):
    metric: str
    """`choice` is the mean of the accuracies on 2T1, 3T1, 4T1 and 5T2."""
    task: str
    language: str
    value: Estimate
    chance: float
    prompts: int
    questions: int
    unreadable: int
    """Each counts as a blind guess, so that learning the format of a reply earns nothing."""
    gain: Estimate | None
    """Over the reference's answers to the same questions."""


class _Mark(NamedTuple):
    group: str
    part: str
    value: float
    chance: float
    reference: float
    unreadable: bool


def scores(
    quizzes: Sequence[Quiz], orders: Sequence[Order], reference: Sequence[Order] | None
) -> list[Score]:
    """Each metric over everything, by task, by language, and by both."""
    cells = defaultdict[tuple[str, str, str], list[_Mark]](list)
    for quiz, order, other in zip(quizzes, orders, reference or orders, strict=True):
        chance = by_chance(quiz)
        values, others = (earned(quiz, each) if each else chance for each in (order, other))
        for part, value in values.items():
            mark = _Mark(quiz.group, part, value, chance[part], others[part], order is None)
            for cell in _cells(quiz, part):
                cells[cell].append(mark)
    ordered = sorted(cells, key=lambda c: (c[1] != ALL, c[1], c[2], _METRICS.index(c[0])))
    return [_score(*cell, cells[cell], reference is not None) for cell in ordered]


def _cells(quiz: Quiz, part: str) -> Iterator[tuple[str, str, str]]:
    for metric in (part, "choice") if part in CHOICES else (part,):
        for task in (ALL, quiz.task):
            for language in (ALL, quiz.language):
                yield metric, task, language


def _score(metric: str, task: str, language: str, marks: list[_Mark], paired: bool) -> Score:
    groups, parts = _numbered(m.group for m in marks), _numbered(m.part for m in marks)
    # By prompt and part: the count, then the sums of the value, the gain and the chance level.
    sums = np.zeros((len(groups), len(parts), 4))
    for mark in marks:
        row = 1, mark.value, mark.value - mark.reference, mark.chance
        sums[groups[mark.group], parts[mark.part]] += row
    value, gain, chance = _means(sums.sum(0))
    size = len(groups)
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES)
    bounds = np.percentile(_means(np.tensordot(draws, sums, 1)), [2.5, 97.5], axis=0)

    def estimate(mean: float, column: int) -> Estimate:
        low, high = bounds[:, column] if size >= FEWEST_PROMPTS else (None, None)
        return Estimate(mean=mean, low=low, high=high)

    return Score(
        metric=metric,
        task=task,
        language=language,
        value=estimate(value, 0),
        chance=chance,
        prompts=size,
        questions=len(marks),
        unreadable=sum(mark.unreadable for mark in marks),
        gain=estimate(gain, 1) if paired else None,
    )


def _means(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each part that has questions weighs the same, however many it has."""
    counts = sums[..., :1]
    means: NDArray[np.float64] = (sums[..., 1:] / np.maximum(counts, 1)).sum(-2)
    means /= (counts > 0).sum(-2)
    return means


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}
