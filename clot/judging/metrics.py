"""What an answer earns, and what a blind guess would."""

from collections.abc import Sequence
from math import comb, log2
from statistics import fmean

from clot.data.quiz import Quiz


def earned(quiz: Quiz, order: Sequence[int]) -> dict[str, float]:
    """`order` holds the options' indexes, the preferred one first."""
    gains = [quiz.gains[index] for index in order]
    if quiz.kind == "ranking":
        return {
            "ndcg": _discounted(gains) / _ideal(quiz),
            "top1": float(gains[0] == max(quiz.gains)),
        }
    if quiz.kind == "divergence":
        return {"distance": gains[0]}
    return {quiz.kind: float(all(gains[: quiz.picks]))}


def by_chance(quiz: Quiz) -> dict[str, float]:
    """The exact mean of `earned` over every order."""
    gains = quiz.gains
    if quiz.kind == "ranking":
        return {
            "ndcg": _discounted([fmean(gains)] * len(gains)) / _ideal(quiz),
            "top1": gains.count(max(gains)) / len(gains),
        }
    if quiz.kind == "divergence":
        return {"distance": fmean(gains)}
    return {quiz.kind: 1 / comb(len(gains), quiz.picks)}


def _ideal(quiz: Quiz) -> float:
    return _discounted(sorted(quiz.gains, reverse=True))


def _discounted(gains: Sequence[float]) -> float:
    return sum(gain / log2(place + 2) for place, gain in enumerate(gains))
