"""How well a score separates two groups."""

from collections.abc import Sequence

import numpy as np

_RESAMPLES = 1000


def auc(higher: Sequence[float], lower: Sequence[float]) -> float:
    """The chance that one of `higher` outscores one of `lower`. A tie counts as half."""
    ordered = np.sort(lower)
    beaten = ordered.searchsorted(higher, "left") + ordered.searchsorted(higher, "right")
    return float(beaten.mean() / 2 / len(lower))


def auc_interval(higher: Sequence[float], lower: Sequence[float]) -> tuple[float, float]:
    """A seeded 95% bootstrap interval."""
    random = np.random.default_rng(0)
    resampled = [
        auc(random.choice(higher, len(higher)).tolist(), random.choice(lower, len(lower)).tolist())
        for _ in range(_RESAMPLES)
    ]
    low, high = np.quantile(resampled, [0.025, 0.975])
    return float(low), float(high)


def threshold_for(fakes: Sequence[float], false_accept_rate: float) -> float:
    """The lowest threshold that at most this share of the fakes reach."""
    allowed = int(len(fakes) * false_accept_rate)
    return float(np.nextafter(sorted(fakes, reverse=True)[allowed], 2))


def share_reaching(scores: Sequence[float], threshold: float) -> float:
    return sum(score >= threshold for score in scores) / len(scores)
