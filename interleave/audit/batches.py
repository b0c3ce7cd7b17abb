"""Drawing a stratified sample.

Each document has a lot, made of the seed and its id, and each stratum's lowest lots are taken. So
a batch needs no storing, is always a fair sample of the corpus as it now stands, and takes the
same documents after a rerun, or in another run, as far as it can.
"""

from collections.abc import Callable, Iterable, Mapping
from heapq import nsmallest
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from interleave.storage.corpus import Summary

_FEWEST = 10


class Batch(NamedTuple):
    chains: list[Summary]
    """In an order of which every beginning is a stratified sample too."""
    strata: dict[str, list[Summary]]
    populations: dict[str, int]


def draw(
    chains: Iterable[Summary], stratum_of: Callable[[Summary], str], size: int, seed: int
) -> Batch:
    groups: dict[str, list[Summary]] = {}
    for chain in chains:
        groups.setdefault(stratum_of(chain), []).append(chain)
    populations = {name: len(groups[name]) for name in sorted(groups)}

    def lot(chain: Summary) -> int:
        return xxh3_64_intdigest(f"{seed}:{chain.id}".encode())

    strata = {
        name: nsmallest(count, groups[name], key=lot)
        for name, count in allocate(populations, size).items()
    }
    ranked = (
        (rank / len(members), lot(chain), chain)
        for members in strata.values()
        for rank, chain in enumerate(members)
    )
    return Batch([chain for *_, chain in sorted(ranked)], strata, populations)


def allocate(populations: Mapping[str, int], size: int) -> dict[str, int]:
    """In proportion, once each stratum has enough for a rate of its own."""
    counts = dict.fromkeys(populations, 0)

    def claim(name: str) -> tuple[int, float]:
        return -min(counts[name], _FEWEST), populations[name] / (counts[name] + 0.5)

    for _ in range(min(size, sum(populations.values()))):
        counts[max((name for name in counts if counts[name] < populations[name]), key=claim)] += 1
    return counts
