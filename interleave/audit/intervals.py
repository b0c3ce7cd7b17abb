"""A rate from a stratified sample, with a 95% interval."""

from collections.abc import Sequence
from math import ceil, floor, hypot
from typing import NamedTuple

from schemas.base import Frozen

_TAIL = 0.025


class Stratum(NamedTuple):
    population: int
    judged: int
    accepted: int


class Estimate(Frozen):
    value: float
    low: float
    high: float


def binomial(successes: float, trials: float) -> Estimate:
    """Clopper and Pearson's interval, which keeps its width at 0% and 100%."""
    from scipy.special import betaincinv  # type: ignore[import-untyped]  # It is slow to load.

    failures = trials - successes
    return Estimate(
        value=successes / trials,
        low=betaincinv(successes, failures + 1, _TAIL) if successes > 0 else 0,
        high=betaincinv(successes + 1, failures, 1 - _TAIL) if failures > 0 else 1,
    )


def stratified(strata: Sequence[Stratum]) -> Estimate | None:
    """Each stratum counts by its population. None if nothing is judged.

    Judged chains are known, so only the others widen the interval. A stratum of which nothing is
    judged may hold anything.
    """
    seen = [each for each in strata if each.judged]
    if not seen:
        return None
    total = sum(each.population for each in strata)
    reached = sum(each.population for each in seen)
    value = sum(each.population * each.accepted / each.judged for each in seen) / reached
    low = high = sum(each.accepted for each in seen)
    if partial := [each for each in seen if each.judged < each.population]:
        rest = _unjudged_share(partial)
        unjudged = sum(each.population - each.judged for each in partial)
        # Out to whole chains, which matters when only a few are unjudged.
        low, high = low + floor(rest.low * unjudged), high + ceil(rest.high * unjudged)
    return Estimate(value=value, low=low / total, high=(high + total - reached) / total)


def _unjudged_share(strata: Sequence[Stratum]) -> Estimate:
    """The binomial interval at the design's effective size, after Korn and Graubard."""
    unjudged = [each.population - each.judged for each in strata]
    weights = [count / sum(unjudged) for count in unjudged]
    share = sum(w * each.accepted / each.judged for w, each in zip(weights, strata, strict=True))
    # To predict the rest is to err twice: in the sample, and in the rest itself.
    spreads = [
        weight**2 * (1 / each.judged + 1 / count)
        for weight, each, count in zip(weights, strata, unjudged, strict=True)
    ]
    # Smoothed, as a few chains that all passed do not show that a stratum has no variance.
    rates = [(each.accepted + 0.5) / (each.judged + 1) for each in strata]
    pooled = sum(weight * rate for weight, rate in zip(weights, rates, strict=True))
    variance = sum(s * rate * (1 - rate) for s, rate in zip(spreads, rates, strict=True))
    size = min(1 / sum(spreads), pooled * (1 - pooled) / variance)
    return binomial(min(share, 1) * size, size)


def difference(after: Estimate, before: Estimate) -> Estimate:
    """Newcombe's way of combining two intervals. Shared documents only make it cautious."""
    change = after.value - before.value
    return Estimate(
        value=change,
        low=change - hypot(after.value - after.low, before.high - before.value),
        high=change + hypot(after.high - after.value, before.value - before.low),
    )
