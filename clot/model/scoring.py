"""The log-probabilities of many samples, in passes of bounded size."""

from collections.abc import Sequence

import torch
from torch import Tensor

from clot.model.network import Network
from clot.model.sample import Sample


@torch.no_grad()
def score(network: Network, samples: Sequence[Sample]) -> list[Tensor]:
    """For each sample, one number for each scored token."""
    if not samples:
        return []
    scores: dict[int, Tensor] = {}
    for group in network.passes(samples):
        chosen = [samples[index] for index in group]
        sizes = [int(sample.scored.sum()) for sample in chosen]
        found = network.log_probabilities(chosen).cpu().split_with_sizes(sizes)
        scores.update(zip(group, found, strict=True))
    return [scores[index] for index in range(len(samples))]
