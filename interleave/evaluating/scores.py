"""Accuracies and paired differences, with 95% intervals."""

from collections.abc import Iterator, Mapping, Sequence
from math import sqrt
from typing import Literal, NamedTuple

from interleave.audit.intervals import Estimate, binomial
from schemas.base import Frozen

Ablation = Literal["forbidden", "blanked", "swapped"]
OWN = "own"
ALL = "all"


class Mark(NamedTuple):
    """Of one problem."""

    id: str
    family: str
    difficulty: int | None
    right: Mapping[str, bool]
    """By the vote, under `OWN` and each ablation."""
    drew: float
    """The share of its samples that chose to draw."""


class Paired(Frozen):
    accuracy: Estimate
    loss: Estimate
    """The accuracy that it is compared with, less this one, on the same problems."""


class Score(Frozen):
    family: str
    difficulty: int | None
    """None for all."""
    problems: int
    accuracy: Estimate
    drew: Estimate
    ablations: dict[str, Paired]


def paired(reference: Sequence[bool], other: Sequence[bool]) -> Paired:
    """Agresti and Min's interval, which keeps a width where the two always agree."""
    count, pairs = len(other), list(zip(reference, other, strict=True))
    lost, won = pairs.count((True, False)), pairs.count((False, True))
    middle = (lost - won) / (count + 2)
    half = 1.96 * sqrt(lost + won + 1 - (lost - won) * middle) / (count + 2)
    value = (lost - won) / count
    low, high = max(-1, min(value, middle - half)), min(1, max(value, middle + half))
    return Paired(
        accuracy=binomial(sum(other), count), loss=Estimate(value=value, low=low, high=high)
    )


def groups(marks: Sequence[Mark]) -> Iterator[tuple[str, int | None, list[Mark]]]:
    """The whole first. Each family then, and each of their difficulties."""
    families = sorted({mark.family for mark in marks})
    for family in [ALL, *families] if families[1:] else families:
        own = [mark for mark in marks if family in (ALL, mark.family)]
        yield family, None, own
        for level in sorted({mark.difficulty for mark in own if mark.difficulty}):
            yield family, level, [mark for mark in own if mark.difficulty == level]


def scores(marks: Sequence[Mark]) -> Iterator[Score]:
    for family, level, own in groups(marks):
        right = {name: [mark.right[name] for mark in own] for name in own[0].right}
        reference = right.pop(OWN)
        yield Score(
            family=family,
            difficulty=level,
            problems=len(own),
            accuracy=binomial(sum(reference), len(own)),
            drew=binomial(sum(mark.drew for mark in own), len(own)),
            ablations={name: paired(reference, other) for name, other in right.items()},
        )


def percent(estimate: Estimate, sign: str = "") -> str:
    value, low, high = (f"{round(100 * it):{sign}}" for it in dict(estimate).values())
    return f"{value} ({low} to {high})"


def table(rows: Sequence[Score]) -> list[list[str]]:
    """In percent, with a header."""
    header = ["Family", "Level", "Problems", "Right", "Drew"]
    return [[*header, *(f"Lost if {name}" for name in rows[0].ablations)]] + [
        [it.family, str(it.difficulty or ALL), str(it.problems), percent(it.accuracy)]
        + [f"{100 * it.drew.value:.0f}"]
        + [percent(each.loss, "+") for each in it.ablations.values()]
        for it in rows
    ]
