"""The engine's forward pass on a GPU, where starting a kernel costs more than running it.

Every sequence's keys and values lie in one buffer, so a layer does no work for each sequence.
"""

from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from clot.model import attention
from clot.model.tree import Places
from interleave.models.embedded.spans import Memory, Span, read

NAME = attention.NAME

# Spans share a product up to this many queries. Its size grows with their square.
_TILE_QUERIES = 128
_NO_PLACES: Places = np.empty(0, np.int64)


class Pool:
    def __init__(self) -> None:
        self._buffer = attention.Memory(room=0)
        # A finished sequence drops out of this, and its places are reclaimed when room runs out.
        self._places = WeakKeyDictionary[Memory, Places]()

    @torch.inference_mode()
    def forward(self, model: Any, spans: list[Span]) -> Tensor:
        """Extends each span's memory and returns the logits that follow its last token."""
        self._make_room(sum(len(span.tokens) for span in spans), model.device)
        extended, end = {}, self._buffer.used
        for span in spans:
            start, end = end, end + len(span.tokens)
            extended[span.memory] = np.r_[self._places.get(span.memory, _NO_PLACES), start:end]
        tiles, keys = [], []
        for group in _groups(spans):
            prefix = group[0].memory.prefix
            keys += [self._places[prefix] if prefix else _NO_PLACES]
            keys += [extended[span.memory] for span in group]
            tiles.append(_tile(group, model.device))
        gathered = torch.tensor(np.concatenate(keys), device=model.device)
        logits = read(model, spans, layout=attention.Layout(tiles, False, gathered, self._buffer))
        self._places.update(extended)
        self._buffer.used = end
        return logits

    def _make_room(self, tokens: int, device: torch.device) -> None:
        buffer = self._buffer
        if buffer.used + tokens <= buffer.room:
            return
        live = dict(self._places)
        kept = torch.tensor(np.concatenate([_NO_PLACES, *live.values()]), device=device)
        buffer.room, buffer.used = (len(kept) + tokens) * 3 // 2, 0
        for layer, old in buffer.layers.items():
            room = (0, 0, 0, buffer.room - len(kept))
            buffer.layers[layer] = torch.nn.functional.pad(old.index_select(3, kept), room)
        for memory, places in live.items():
            self._places[memory] = buffer.used + np.arange(len(places))
            buffer.used += len(places)


def _groups(spans: list[Span]) -> Iterator[list[Span]]:
    """Neighbours that follow the same prefix."""
    group: list[Span] = []
    for span in spans:
        queries = sum(len(each.tokens) for each in (*group, span))
        if group and (span.memory.prefix is not group[0].memory.prefix or queries > _TILE_QUERIES):
            yield group
            group = []
        group.append(span)
    yield group


def _tile(group: list[Span], device: torch.device) -> attention.Tile:
    """Its keys are the prefix's, and then all of each span's own."""
    offset = group[0].memory.offset

    def depths_and_owners(runs: list[range]) -> Tensor:
        depths = np.concatenate([np.arange(run.start, run.stop) for run in runs])
        owners = np.repeat(np.arange(len(runs)), [*map(len, runs)])
        return torch.tensor(np.stack([depths, owners]), device=device)

    queries, askers = depths_and_owners([range(0), *(span.positions for span in group)])
    own = (range(offset, span.positions.stop) for span in group)
    keys, owners = depths_and_owners([range(offset), *own])
    visible = ((owners == 0) | (owners == askers[:, None])) & (keys <= queries[:, None])
    return attention.Tile(queries, keys, visible)
