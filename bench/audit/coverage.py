"""How often the acceptance rate's interval holds the truth, beside the textbook interval."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from interleave.audit.batches import allocate
from interleave.audit.intervals import Stratum, stratified

MIXES = {
    "one source": [115_000],
    "four sources": [50_000, 30_000, 20_000, 15_000],
    "one giant, four tiny": [100_000, 300, 40, 12, 3],
    "a small run": [150, 80, 20],
}
RATES = 0.5, 0.8, 0.9, 0.95, 0.98, 0.995, 1.0

_stratified = cache(stratified)


def coverage(
    populations: Sequence[int], rates: Sequence[float], size: int, trials: int
) -> tuple[float, float, float]:
    """Ours, the mean width of ours, and the normal approximation's."""
    random, everyone = np.random.default_rng(0), np.array(populations)
    drawn = np.array(list(allocate(dict(enumerate(populations)), size).values()))
    good = np.round(everyone * rates).astype(int)
    truth, weights = good.sum() / everyone.sum(), everyone / everyone.sum()
    ours = width = normal = 0
    for accepted in random.hypergeometric(good, everyone - good, drawn, (trials, len(drawn))):
        found = _stratified(tuple(map(Stratum, populations, drawn.tolist(), accepted.tolist())))
        ours += found.low - 1e-9 <= truth <= found.high + 1e-9
        width += found.high - found.low
        shares = accepted / drawn
        variances = (1 - drawn / everyone) * shares * (1 - shares) / np.maximum(drawn - 1, 1)
        normal += abs(found.value - truth) <= 1.96 * (weights**2 @ variances) ** 0.5 + 1e-9
    return ours / trials, width / trials, normal / trials


def main() -> None:
    random = np.random.default_rng(0)
    for name, populations in MIXES.items():
        even = [[rate] * len(populations) for rate in RATES]
        uneven = random.choice(RATES, (20 * (len(populations) > 1), len(populations))).tolist()
        for size in 30, 200:
            ours, width, normal = np.transpose(
                [coverage(populations, rates, size, 10_000) for rates in even + uneven]
            )
            print(
                f"{name}, {size} judged, {len(ours)} cases: lowest {ours.min():.1%}, mean "
                f"{ours.mean():.1%}, {width.mean():.1%} wide; normal: lowest {normal.min():.1%}"
            )


if __name__ == "__main__":
    main()
