"""Many sequences in one row, without padding. A prefix that they share is there once.

The row lists a prefix tree depth first. So a token is seen by exactly the tokens from its own
place to the end of its subtree.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clot.model.sample import Tokens

Places = NDArray[np.int64]

# A shorter prefix saves less than the attention mask costs that sharing it needs.
_LEAST_SHARED = 8


class Tree(NamedTuple):
    tokens: Tokens
    paths: list[Places]
    """For each sequence, its tokens' places in the row."""
    depths: Places
    ends: Places
    """Where each token's subtree ends."""
    branches: list[int]
    """Where each run of new tokens starts."""

    def seen_by(self, run: Places) -> Places:
        """The ancestors of a run of places, and the run itself."""
        return np.concatenate([np.flatnonzero(self.ends[: run[0]] > run[0]), run])


def grow(sequences: Sequence[Tokens], least_shared: int = _LEAST_SHARED) -> Tree:
    order, shares = _walk(sequences, least_shared)
    size = sum(map(len, sequences)) - sum(shares)
    tokens, depths, ends = np.empty(size, np.int32), np.empty(size, int), np.empty(size, int)
    path = np.empty(0, int)
    paths = [path] * len(sequences)
    branches = []
    count = 0
    for index, shared in zip(order, shares, strict=True):
        new = sequences[index][shared:]
        if len(new):
            branches.append(count)
        paths[index] = path = np.concatenate([path[:shared], count + np.arange(len(new))])
        count += len(new)
        tokens[path], depths[path], ends[path] = sequences[index], np.arange(len(path)), count
    return Tree(tokens, paths, depths, ends, branches)


def divide(sequences: Sequence[Tokens], size: int, multiple: int = 1) -> list[list[int]]:
    """Even groups of about `size` tokens, neighbours in the tree together.

    Where it can be, their number is a multiple of `multiple`.
    """
    order, shares = _walk(sequences, _LEAST_SHARED)
    costs = np.array([len(sequences[index]) for index in order]) - shares
    total = int(costs.sum())
    count = -(-total // (size * multiple)) * multiple
    middles = costs.cumsum() - costs / 2
    cuts = [0, *np.searchsorted(middles, np.arange(1, count) * total / count), len(order)]
    groups: list[list[int]] = []
    held = 0
    for start, end in pairwise(cuts):
        if start < end:
            cost, shared = int(costs[start:end].sum()), shares[start]
            # A prefix that fills a pass is not read again for a few short branches.
            if 2 * shared < max(size, held + cost) or not groups:
                groups.append([])
                held = shared
            groups[-1] += order[start:end]
            held += cost
    return groups


def _walk(sequences: Sequence[Tokens], least_shared: int) -> tuple[list[int], list[int]]:
    """The sequences in depth-first order, and what each shares with the one before it."""
    order = sorted(range(len(sequences)), key=lambda index: sequences[index].tobytes())
    shares = (_shared(sequences[a], sequences[b]) for a, b in pairwise(order))
    return order, [0, *(shared if shared >= least_shared else 0 for shared in shares)]


def _shared(first: Tokens, second: Tokens) -> int:
    length = min(len(first), len(second))
    differences = np.flatnonzero(first[:length] != second[:length])
    return int(differences[0]) if len(differences) else length
