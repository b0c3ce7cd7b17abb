"""The log-probabilities of many threads, in passes of bounded size."""

from collections.abc import Sequence

import torch
from torch import Tensor

from clot.model.network import Network
from clot.model.thread import Thread


@torch.no_grad()
def score(network: Network, threads: Sequence[Thread]) -> list[Tensor]:
    """For each thread, one number for each scored token."""
    if not threads:
        return []
    scores: dict[int, Tensor] = {}
    for group in network.passes(threads):
        chosen = [threads[index] for index in group]
        sizes = [int(thread.scored.sum()) for thread in chosen]
        found = network.log_probabilities(chosen).cpu().split_with_sizes(sizes)
        scores.update(zip(group, found, strict=True))
    return [scores[index] for index in range(len(threads))]
