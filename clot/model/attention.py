"""Attention over a row that holds a prefix tree, for training, scoring and generating."""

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
    gathered: Tensor | None = None
    """The places of each tile's keys, one tile after another. None if they are in that order."""
    memory: Memory | None = None
    _masks: dict[int | None, list[Tensor | None]] = field(default_factory=dict)

    def masks(self, window: int | None, like: Tensor) -> list[Tensor | None]:
        if window not in self._masks:
            self._masks[window] = [_mask(tile, window, like) for tile in self.tiles]
        return self._masks[window]


def lay_out(tree: Tree, device: torch.device, memory: Memory | None = None) -> Layout:
    tiles: list[Tile] = []
    keys: list[Places] = []
    start, size = 0, len(tree.tokens)
    for end in [*tree.branches[1:], size]:
        if end - start >= _LEAST_QUERIES or end == size:
            own = np.arange(start, end)
            seen = np.concatenate([np.flatnonzero(tree.ends[:start] > start), own])
            visible = (seen <= own[:, None]) & (own[:, None] < tree.ends[seen])
            distances = np.where(visible, tree.depths[own, None] - tree.depths[seen], -1)
            tiles.append(Tile(distances, len(seen) == len(own) and bool(visible[-1].all())))
            keys.append(seen)
            start = end
    places = np.concatenate(keys)
    return Layout(
        tiles, torch.tensor(places, device=device) if len(places) > size else None, memory
    )


def _mask(tile: Tile, window: int | None, like: Tensor) -> Tensor | None:
    count = tile.distances.shape[1]
    if tile.causal and count <= (window or count):
        return None
    visible = (tile.distances >= 0) & (tile.distances < (window or np.inf))
    return torch.where(torch.from_numpy(visible), 0.0, -torch.inf).to(like)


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
    outputs = [
        scaled_dot_product_attention(
            queries, keys, values, mask, dropout, mask is None, scale=scaling, enable_gqa=True
        ).transpose(1, 2)
        for queries, keys, values, mask in zip(
            query.split_with_sizes(rows, 2),
            key.split_with_sizes(columns, 2),
            value.split_with_sizes(columns, 2),
            layout.masks(sliding_window, query),
            strict=True,
        )
    ]
    return torch.cat(outputs, 1), None


AttentionInterface.register(NAME, _attend)
