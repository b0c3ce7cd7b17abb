"""Attention over a prefix tree of sequences, so that each shared token is computed once.

Sorted sequences walk the tree depth first. Each one keeps the keys and values of the start that it
shares with the one before and overwrites the rest, so memory is that of the longest sequence.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from os.path import commonprefix
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AttentionInterface

from interleave.models.embedded.attention import weigh

NAME = "interleave_tree"

# A mask saves no work, so a CPU takes a few queries at a time and only the keys before them.
_CPU_QUERIES = 256


class Branch(NamedTuple):
    """Tokens that follow the first `start` tokens of the walk's current path."""

    start: int
    tokens: list[int]

    @property
    def end(self) -> int:
        return self.start + len(self.tokens)


@dataclass
class Trail:
    """Each layer's keys and values along the current path."""

    longest: int
    layers: dict[int, Tensor] = field(default_factory=dict)


def walk(sequences: Sequence[list[int]], share: bool) -> tuple[list[Branch], list[list[int]]]:
    """The branches in order, and for each sequence its tokens' places among theirs."""
    branches: list[Branch] = []
    paths: list[list[int]] = [[] for _ in sequences]
    previous: list[int] = []
    path: list[int] = []
    count = 0
    for index in sorted(range(len(sequences)), key=sequences.__getitem__):
        tokens = sequences[index]
        shared = len(commonprefix([previous, tokens])) if share else 0  # noqa: RUF071
        if new := tokens[shared:]:
            branches.append(Branch(shared, new))
        paths[index] = path = [*path[:shared], *range(count, count + len(new))]
        previous, count = tokens, count + len(new)
    return branches, paths


def pack(branches: list[Branch], size: int) -> Iterator[list[Branch]]:
    """Full batches of `size` tokens, without padding. A branch goes on in the next one."""
    batch: list[Branch] = []
    room = size
    for start, tokens in branches:
        while tokens:
            batch.append(piece := Branch(start, tokens[:room]))
            start, tokens, room = piece.end, tokens[room:], room - len(piece.tokens)
            if not room:
                yield batch
                batch, room = [], size
    if batch:
        yield batch


def forward(model: Any, batch: list[Branch], trail: Trail, keep: Tensor) -> Tensor:
    """The logits at the batch's places in `keep`."""

    @cache
    def bias(start: int, end: int, window: int | None) -> Tensor:
        places = torch.arange(end, device=model.device)
        distance = places[start:, None] - places
        hidden = (distance < 0) | (distance >= (window or end))
        return torch.where(hidden, -torch.inf, 0.0).to(model.dtype)

    tokens = [token for branch in batch for token in branch.tokens]
    positions = [place for branch in batch for place in range(branch.start, branch.end)]
    logits: Tensor = model(
        input_ids=torch.tensor([tokens], device=model.device),
        position_ids=torch.tensor([positions], device=model.device),
        logits_to_keep=keep,
        use_cache=False,
        branches=batch,
        trail=trail,
        bias=bias,
    ).logits
    return logits[0]


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    branches: list[Branch],
    trail: Trail,
    bias: Any,
    scaling: float,
    sliding_window: int | None = None,
    softcap: float | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    if module.layer_idx not in trail.layers:
        shape = (2, 1, key.shape[1], trail.longest, key.shape[3])
        trail.layers[module.layer_idx] = key.new_empty(shape)
    keys, values = trail.layers[module.layer_idx]
    sizes = [len(branch.tokens) for branch in branches]
    pieces = (each.split_with_sizes(sizes, 2) for each in (query, key, value))
    outputs = []
    for branch, queries, own_keys, own_values in zip(branches, *pieces, strict=True):
        keys[:, :, branch.start : branch.end] = own_keys
        values[:, :, branch.start : branch.end] = own_values
        end = branch.start
        for tile in queries.split(_CPU_QUERIES if query.is_cpu else query.shape[2], 2):
            start, end = end, end + tile.shape[2]
            seen = keys[:, :, :end], values[:, :, :end]
            output = _read(tile, *seen, bias(start, end, sliding_window), scaling, softcap)
            outputs.append(output.transpose(1, 2))
    return torch.cat(outputs, 1), None


def _read(
    queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, scale: float, cap: float | None
) -> Tensor:
    if not cap:
        return torch.nn.functional.scaled_dot_product_attention(
            queries, keys, values, bias, scale=scale, enable_gqa=True
        )
    # The fused kernel cannot cap its scores.
    grouped = (queries * scale).reshape(keys.shape[1], -1, *queries.shape[2:])
    weights = weigh(grouped @ keys.transpose(0, 1).mT, bias, cap)
    return (weights @ values.transpose(0, 1)).view(queries.shape)


AttentionInterface.register(NAME, _attend)
