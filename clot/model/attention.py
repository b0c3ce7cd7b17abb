"""Attention over a row that holds a prefix tree, for training, scoring and generating."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from clot.model.cache import Cache
from clot.model.tree import Places, Tree

NAME = "clot_tree"

# Short branches are read together: a call for each would cost more than the masked-out scores.
_LEAST_CPU_QUERIES = 64
_LEAST_GPU_QUERIES = 512
# On a CPU, plain products over a few queries at a time beat the fused kernel, but they keep their
# scores for the backward pass, which long sequences cannot afford.
_PLAIN_QUERIES = 128
_PLAIN_LENGTH = 1536


class Tile(NamedTuple):
    """A run of queries, and the keys that they may see."""

    query_depths: Tensor
    key_depths: Tensor
    visible: Tensor | None
    """For each query and key. None if the run is one whole sequence."""

    def mask(self, window: int | None, fused: bool, dtype: torch.dtype) -> Tensor | None:
        """Zero where a query may see a key, else minus infinity. None stands for causal."""
        queries, keys, visible = self.query_depths[:, None], self.key_depths, self.visible
        if visible is None:
            if fused and len(keys) <= (window or len(keys)):
                return None
            visible = keys <= queries
        if window:
            visible = visible & (keys > queries - window)
        return torch.full_like(visible, -torch.inf, dtype=dtype).masked_fill_(visible, 0)


@dataclass
class Memory:
    """Each layer's keys and values, kept from one forward pass to the next."""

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

    def masks(self, window: int | None, fused: bool, dtype: torch.dtype) -> list[Tensor | None]:
        """The layers share them."""
        if window not in self._masks:
            self._masks[window] = [tile.mask(window, fused, dtype) for tile in self.tiles]
        return self._masks[window]


def lay_out(
    tree: Tree, device: torch.device, memory: Memory | None = None, part: range | None = None
) -> Layout:
    """For the whole row, or for the `part` of it that follows what `memory` holds."""
    on_cpu = device.type == "cpu"
    fused = not on_cpu or part is not None or tree.depths.max() >= _PLAIN_LENGTH
    part = part or range(len(tree.tokens))
    least = _LEAST_CPU_QUERIES if on_cpu else _LEAST_GPU_QUERIES
    depths, ends = (torch.tensor(each, device=device) for each in (tree.depths, tree.ends))
    tiles: list[Tile] = []
    keys: list[Places] = []
    for own in _runs(tree, part, least, len(part) if fused else _PLAIN_QUERIES):
        keys.append(np.concatenate([np.flatnonzero(tree.ends[: own[0]] > own[0]), own]))
        seen = torch.tensor(keys[-1], device=device)
        queries = seen[-len(own) :]
        whole = len(seen) == len(own) == tree.depths[own[-1]] + 1
        visible = None if whole else (seen <= queries[:, None]) & (queries[:, None] < ends[seen])
        tiles.append(Tile(depths[queries], depths[seen], visible))
    places = np.concatenate(keys)
    in_order = np.array_equal(places, np.arange(part.stop))
    return Layout(tiles, fused, None if in_order else torch.tensor(places, device=device), memory)


def _runs(tree: Tree, part: range, least: int, longest: int) -> Iterator[Places]:
    """A long branch starts a run, so that the short ones before it do not cost it a mask."""
    start = part.start
    edges = [*(edge for edge in tree.branches if edge in part[1:]), part.stop, part.stop + least]
    for end, following in pairwise(edges):
        if max(end - start, following - end) >= least:
            yield from np.array_split(np.arange(start, end), -((start - end) // longest))
            start = end


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    layout: Layout | Cache,
    scaling: float,
    dropout: float = 0,
    sliding_window: int | None = None,
    softcap: float | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    if isinstance(layout, Cache):
        keys, values = layout.extend(module.layer_idx, key, value)
        mask = layout.mask(sliding_window, key.shape[1], query.dtype)
        grouped = query.transpose(1, 2).reshape(len(keys), -1, query.shape[3])
        weights = _scores(grouped, keys, mask, scaling, softcap).softmax(-1)
        return weights.bmm(values).view(query.transpose(1, 2).shape), None
    if layout.memory:
        key, value = layout.memory.extend(module.layer_idx, key, value)
    if layout.gathered is not None:
        key, value = key.index_select(2, layout.gathered), value.index_select(2, layout.gathered)
    # The fused kernel cannot cap its scores, and on a GPU it takes a mask or grouped heads.
    fused = layout.fused and not softcap
    if fused and not query.is_cpu:
        repeats = query.shape[1] // key.shape[1]
        key, value = key.repeat_interleave(repeats, 1), value.repeat_interleave(repeats, 1)
    rows, columns = zip(*(map(len, tile[:2]) for tile in layout.tiles), strict=True)
    outputs = [
        _fused(*tile, dropout, scaling) if fused else _plain(*tile, dropout, scaling, softcap)
        for tile in zip(
            query.split_with_sizes(rows, 2),
            key.split_with_sizes(columns, 2),
            value.split_with_sizes(columns, 2),
            layout.masks(sliding_window, fused, query.dtype),
            strict=True,
        )
    ]
    return torch.cat([output.transpose(1, 2) for output in outputs], 1), None


def _fused(
    queries: Tensor, keys: Tensor, values: Tensor, mask: Any, dropout: float, scale: float
) -> Tensor:
    causal, grouped = mask is None, queries.shape[1] > keys.shape[1]
    return scaled_dot_product_attention(
        queries, keys, values, mask, dropout, is_causal=causal, scale=scale, enable_gqa=grouped
    )


def _plain(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    mask: Any,
    dropout: float,
    scale: float,
    cap: float | None,
) -> Tensor:
    """Query heads that share a key head become extra rows, so that keys are never copied."""
    grouped, keys = queries.reshape(keys.shape[1], -1, queries.shape[3]), keys.squeeze(0)
    masks = mask.repeat(queries.shape[1] // len(keys), 1)
    weights = torch.dropout(_scores(grouped, keys, masks, scale, cap).softmax(-1), dropout, True)
    return weights.bmm(values.squeeze(0)).view(queries.shape)


def _scores(queries: Tensor, keys: Tensor, mask: Tensor, scale: float, cap: float | None) -> Tensor:
    if cap:
        return torch.tanh(queries.bmm(keys.mT) * (scale / cap)) * cap + mask
    return torch.baddbmm(mask, queries, keys.mT, alpha=scale)


AttentionInterface.register(NAME, _attend)
