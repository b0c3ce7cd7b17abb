"""The keys and values of replies that are written together, a row for each."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad

from clot.model.tree import Places

# In tokens. Rows grow by this much at a time, since most replies end well before their limit.
_GROWTH = 64


class Cache:
    """Prompts are padded on the left, so that every row's next token goes in the same column."""

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self._used = max(lengths)
        self._starts = self._used - torch.tensor(lengths, device=device)
        self._room = _room_after(self._used)
        self._layers: dict[int, Tensor] = {}
        self._masks: dict[int | None, Tensor] = {}

    def fill(self, rows: Sequence[int], paths: Sequence[Places], read: dict[int, Tensor]) -> None:
        """`read` has each layer's keys and values for a prefix tree, in which a row is a path."""
        places = torch.zeros((len(rows), self._used), dtype=torch.long)
        for row, path in zip(places, paths, strict=True):
            row[-len(path) :] = torch.from_numpy(path)
        places, own = places.to(self._starts.device), self._starts.new_tensor(rows)
        for layer, tree in read.items():
            if layer not in self._layers:
                heads, width = tree.shape[2], tree.shape[4]
                shape = 2, len(self._starts), heads, self._room, width
                self._layers[layer] = tree.new_zeros(shape)
            self._layers[layer][:, own, :, : self._used] = tree[:, 0][:, :, places].transpose(1, 2)

    def keep(self, rows: Tensor) -> None:
        self._starts = self._starts[rows]
        for layer, held in self._layers.items():
            self._layers[layer] = held[:, rows]

    def advance(self) -> None:
        """Makes room for one more token in each row."""
        if self._used == self._room:
            self._room = _room_after(self._used)
            for layer, held in self._layers.items():
                self._layers[layer] = pad(held, (0, 0, 0, _GROWTH))
        self._used += 1
        self._masks = {}

    def extend(self, layer: int, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        """Takes a token for each row, and gives a matrix for each row and head."""
        keys, values = self._layers[layer]
        keys[:, :, self._used - 1] = key[0].transpose(0, 1)
        values[:, :, self._used - 1] = value[0].transpose(0, 1)
        return keys.flatten(0, 1), values.flatten(0, 1)

    def mask(self, window: int | None, heads: int, dtype: torch.dtype) -> Tensor:
        if window not in self._masks:
            columns = torch.arange(self._room, device=self._starts.device)
            starts = self._starts.clamp(min=self._used - window) if window else self._starts
            hidden = (columns < starts[:, None]) | (columns >= self._used)
            mask = torch.zeros_like(hidden, dtype=dtype).masked_fill_(hidden, -torch.inf)
            self._masks[window] = mask.repeat_interleave(heads, 0)[:, None]
        return self._masks[window]


def _room_after(used: int) -> int:
    return (used // _GROWTH + 1) * _GROWTH
