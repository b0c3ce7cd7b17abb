"""Attention over the new tokens of many sequences, packed into one row without padding.

Sequences that share a prefix share one copy of its keys and values, and read it in one product.
"""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AttentionInterface

NAME = "interleave_packed"

# Memory grows in blocks and is read whole, because CPU kernels are compiled for each new shape.
_BLOCK = 64
# The scores of this many queries stay in a CPU's cache.
_TILE_ROWS = 96
# On a GPU this many short spans share one product, whose size grows with their square.
_GPU_READERS = 32


@dataclass(eq=False)
class Memory:
    """The keys and values of one run of tokens, which follows `prefix` if there is one."""

    prefix: "Memory | None" = None
    length: int = 0
    layers: dict[int, Tensor] = field(default_factory=dict)
    """Keys and values, stacked: (2, heads, capacity, width)."""

    @property
    def offset(self) -> int:
        return self.prefix.length if self.prefix else 0

    def store(self, layer: int, new: Tensor) -> Tensor:
        """Writes after `length`, and returns all of the layer."""
        end = self.length + new.shape[2]
        held = self.layers[layer] if layer in self.layers else new[:, :, :0]
        if end > held.shape[2]:
            room = (0, 0, 0, _capacity(end) - held.shape[2])
            held = self.layers[layer] = torch.nn.functional.pad(held, room)
        held[:, :, self.length : end] = new
        return held


@dataclass(eq=False)
class Span:
    """The tokens that one sequence adds in one forward pass."""

    memory: Memory
    tokens: list[int]
    _biases: dict[int | None, Tensor] = field(default_factory=dict)

    @property
    def positions(self) -> range:
        start = self.memory.offset + self.memory.length
        return range(start, start + len(self.tokens))

    def bias(self, window: int | None, repeats: int, like: Tensor) -> Tensor:
        """Zero where a query may see a key, else minus infinity. The layers share it."""
        if window not in self._biases:
            offset = self.memory.offset
            shared = torch.arange(_capacity(offset))
            own = offset + torch.arange(_capacity(self.memory.length + len(self.tokens)))
            queries = torch.tensor(self.positions).repeat_interleave(repeats)
            distance = queries[:, None] - torch.cat([shared, own])
            hidden = distance < 0
            hidden[:, offset : len(shared)] = True
            if window:
                hidden |= distance >= window
            self._biases[window] = torch.where(hidden, -torch.inf, 0.0).to(like)
        return self._biases[window]


class _Reader(NamedTuple):
    """One span's part in one layer."""

    span: Span
    queries: Tensor
    held: Tensor
    bias: Tensor


@torch.inference_mode()
def forward(model: Any, spans: list[Span]) -> Tensor:
    """Extends each span's memory and returns the logits that follow its last token."""

    def row(numbers: list[int]) -> Tensor:
        return torch.tensor([numbers], device=model.device)

    logits: Tensor = model(
        input_ids=row([token for span in spans for token in span.tokens]),
        position_ids=row([position for span in spans for position in span.positions]),
        logits_to_keep=row([len(span.tokens) for span in spans])[0].cumsum(0) - 1,
        use_cache=False,
        spans=spans,
        joint_biases={},
    ).logits
    for span in spans:
        span.memory.length += len(span.tokens)
    return logits[0].float().cpu()


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    spans: list[Span],
    joint_biases: dict[tuple[Span, int | None], Tensor],
    scaling: float,
    sliding_window: int | None = None,
    softcap: float | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    layer = module.layer_idx
    heads, count, width = query.shape[1:]
    key_heads = key.shape[1]
    repeats = heads // key_heads
    # Query heads that share a key head become extra rows, so that keys are never copied.
    queries = (query * scaling).view(key_heads, repeats, count, width).transpose(1, 2)
    sizes = [len(span.tokens) for span in spans]
    readers = [
        _Reader(span, q, span.memory.store(layer, new), span.bias(sliding_window, repeats, q))
        for span, q, new in zip(
            spans,
            queries.reshape(key_heads, -1, width).split_with_sizes([n * repeats for n in sizes], 1),
            torch.cat([key, value]).split_with_sizes(sizes, 2),
            strict=True,
        )
    ]
    outputs = []
    for (short, prefix), found in groupby(readers, _way_to_read):
        group, shared = list(found), [prefix.layers[layer]] if prefix else []
        if short and not query.is_cpu:
            for start in range(0, len(group), _GPU_READERS):
                some = group[start : start + _GPU_READERS]
                if (name := (some[0].span, sliding_window)) not in joint_biases:
                    joint_biases[name] = _joint_bias(some)
                outputs.append(_attend_joined(some, shared, joint_biases[name], softcap))
        elif short and shared:
            outputs.append(_attend_together(group, *shared[0], softcap))
        else:
            outputs += [_attend_joined([each], shared, each.bias, softcap) for each in group]
    output = torch.cat(outputs, 1).view(key_heads, count, repeats, width)
    return output.transpose(0, 1).reshape(1, count, heads, width), None


def _way_to_read(reader: _Reader) -> tuple[bool, Memory | None]:
    """For a long span, copying the prefix's keys costs less than copying its scores."""
    return reader.queries.shape[1] <= _TILE_ROWS, reader.span.memory.prefix


def _joint_bias(readers: list[_Reader]) -> Tensor:
    """Each reader sees the prefix and its own keys, among those of them all."""
    edge = _capacity(readers[0].span.memory.offset)
    shared = torch.cat([reader.bias[:, :edge] for reader in readers])
    visible = torch.block_diag(*(reader.bias[:, edge:] == 0 for reader in readers))
    return torch.cat([shared, torch.where(visible, 0.0, -torch.inf).to(shared)], 1)


def _attend_joined(
    readers: list[_Reader], shared: list[Tensor], bias: Tensor, softcap: float | None
) -> Tensor:
    """Copies the keys into one row. A GPU does that sooner than it starts a product for each."""
    keys, values = torch.cat([*shared, *(reader.held for reader in readers)], 2)
    queries = torch.cat([reader.queries for reader in readers], 1)
    rows = _TILE_ROWS if queries.is_cpu else len(bias)
    tiles = (slice(start, start + rows) for start in range(0, len(bias), rows))
    return torch.cat(
        [_weigh(queries[:, t].bmm(keys.mT), bias[t], softcap).bmm(values) for t in tiles], 1
    )


def _attend_together(
    readers: list[_Reader], shared_keys: Tensor, shared_values: Tensor, softcap: float | None
) -> Tensor:
    edge = shared_keys.shape[1]
    shared_scores = torch.cat([reader.queries for reader in readers], 1).bmm(shared_keys.mT)
    sizes = [len(reader.bias) for reader in readers]
    shared_weights, own_outputs = [], []
    for reader, scores in zip(readers, shared_scores.split_with_sizes(sizes, 1), strict=True):
        own_scores = reader.queries.bmm(reader.held[0].mT)
        weights = _weigh(torch.cat([scores, own_scores], -1), reader.bias, softcap)
        shared_weights.append(weights[..., :edge])
        own_outputs.append(weights[..., edge:].bmm(reader.held[1]))
    return torch.cat(shared_weights, 1).bmm(shared_values) + torch.cat(own_outputs, 1)


def _weigh(scores: Tensor, bias: Tensor, softcap: float | None) -> Tensor:
    if softcap:
        scores = torch.tanh(scores / softcap) * softcap
    return scores.add_(bias).softmax(-1)


def _capacity(length: int) -> int:
    return -(-length // _BLOCK) * _BLOCK


AttentionInterface.register(NAME, _attend)
