"""Attention over a row that holds a prefix tree, for training, scoring and generating."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from clot.model.tree import Places, Tree

NAME = "clot_tree"

# Short branches are read together: a call for each would cost more than the masked-out scores.
_LEAST_QUERIES = 64
# On a CPU, plain products over a few queries at a time beat the fused kernel, but they keep their
# scores for the backward pass, which long sequences cannot afford.
_PLAIN_QUERIES = 128
_PLAIN_LENGTH = 1536


class Tile(NamedTuple):
    """A run of queries, and the keys that they may see."""

    distances: NDArray[np.int64]
    """How many tokens each key lies before each query. Negative where it is hidden."""
    causal: bool = False
    """The run is one whole sequence, which needs no mask."""


@dataclass
class Memory:
    """Each layer's keys and values, kept while replies are generated."""

    room: int
    used: int = 0
    layers: dict[int, Tensor] = field(default_factory=dict)

    def extend(self, layer: int, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        if layer not in self.layers:
            self.layers[layer] = key.new_empty((2, 1, key.shape[1], self.room, key.shape[3]))
        end = self.used + key.shape[2]
        keys, values = self.layers[layer][:, :, :, :end]
        keys[:, :, self.used :], values[:, :, self.used :] = key, value
        return keys, values


@dataclass
class Layout:
    tiles: list[Tile]
    fused: bool
    gathered: Tensor | None = None
    """The places of each tile's keys, one tile after another. None if they are in that order."""
    memory: Memory | None = None
    _masks: dict[int | None, list[Tensor | None]] = field(default_factory=dict)

    def masks(self, window: int | None, like: Tensor) -> list[Tensor | None]:
        if window not in self._masks:
            self._masks[window] = [self._mask(tile, window, like) for tile in self.tiles]
        return self._masks[window]

    def _mask(self, tile: Tile, window: int | None, like: Tensor) -> Tensor | None:
        if self.fused and tile.causal and len(tile.distances) <= (window or np.inf):
            return None
        visible = (tile.distances >= 0) & (tile.distances < (window or np.inf))
        return torch.where(torch.from_numpy(visible), 0.0, -torch.inf).to(like)


def lay_out(tree: Tree, device: torch.device, memory: Memory | None = None) -> Layout:
    fused = device.type != "cpu" or tree.depths.max() >= _PLAIN_LENGTH
    size = len(tree.tokens)
    tiles: list[Tile] = []
    keys: list[Places] = []
    for own in _runs(tree, size if fused else _PLAIN_QUERIES):
        seen = np.concatenate([np.flatnonzero(tree.ends[: own[0]] > own[0]), own])
        visible = (seen <= own[:, None]) & (own[:, None] < tree.ends[seen])
        distances = np.where(visible, tree.depths[own, None] - tree.depths[seen], -1)
        tiles.append(Tile(distances, len(seen) == len(own) and bool(visible[-1].all())))
        keys.append(seen)
    places = np.concatenate(keys)
    gathered = torch.tensor(places, device=device) if len(places) > size else None
    return Layout(tiles, fused, gathered, memory)


def _runs(tree: Tree, longest: int) -> Iterator[Places]:
    start, size = 0, len(tree.tokens)
    for end in [*tree.branches[1:], size]:
        if end - start >= _LEAST_QUERIES or end == size:
            yield from np.array_split(np.arange(start, end), -((start - end) // longest))
            start = end


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    layout: Layout,
    scaling: float,
    dropout: float = 0,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    if layout.memory:
        key, value = layout.memory.extend(module.layer_idx, key, value)
    if layout.gathered is not None:
        key, value = key.index_select(2, layout.gathered), value.index_select(2, layout.gathered)
    rows, columns = zip(*(tile.distances.shape for tile in layout.tiles), strict=True)
    read = _fused if layout.fused else _plain
    outputs = [
        read(queries, keys, values, mask, dropout, scaling).transpose(1, 2)
        for queries, keys, values, mask in zip(
            query.split_with_sizes(rows, 2),
            key.split_with_sizes(columns, 2),
            value.split_with_sizes(columns, 2),
            layout.masks(sliding_window, query),
            strict=True,
        )
    ]
    return torch.cat(outputs, 1), None


def _fused(
    queries: Tensor, keys: Tensor, values: Tensor, mask: Any, dropout: float, scale: float
) -> Tensor:
    # A GPU's kernels take a mask or grouped heads, but not both.
    repeats = queries.shape[1] // keys.shape[1]
    keys, values = keys.repeat_interleave(repeats, 1), values.repeat_interleave(repeats, 1)
    return scaled_dot_product_attention(
        queries, keys, values, mask, dropout, is_causal=mask is None, scale=scale
    )


def _plain(
    queries: Tensor, keys: Tensor, values: Tensor, mask: Any, dropout: float, scale: float
) -> Tensor:
    """Query heads that share a key head become extra rows, so that keys are never copied."""
    grouped = queries.reshape(keys.shape[1], -1, queries.shape[3])
    masks = mask.repeat(queries.shape[1] // keys.shape[1], 1)
    weights = torch.baddbmm(masks, grouped, keys.squeeze(0).mT, alpha=scale).softmax(-1)
    return torch.dropout(weights, dropout, True).bmm(values.squeeze(0)).view(queries.shape)


AttentionInterface.register(NAME, _attend)
