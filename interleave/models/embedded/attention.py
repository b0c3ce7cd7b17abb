"""The engine's forward pass on a CPU: many sequences' new tokens in one row, without padding.

Sequences that share a prefix share one copy of its keys and values, and read it in one product.
"""

from itertools import groupby
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AttentionInterface

from interleave.models.embedded.spans import Memory, Span, read

NAME = "interleave_packed"

# The scores of this many queries stay in a CPU's cache.
_TILE_ROWS = 96


class _Reader(NamedTuple):
    """One span's part in one layer."""

    span: Span
    queries: Tensor
    held: Tensor
    bias: Tensor


@torch.inference_mode()
def forward(model: Any, spans: list[Span]) -> Tensor:
    """Extends each span's memory and returns the logits that follow its last token."""
    return read(model, spans, spans=spans)


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    spans: list[Span],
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
    for prefix, group in groupby(readers, _prefix_to_share):
        if prefix:
            outputs.append(_attend_together(list(group), prefix.layers[layer], softcap))
        else:
            outputs += [_attend_alone(reader, layer, softcap) for reader in group]
    output = torch.cat(outputs, 1).view(key_heads, count, repeats, width)
    return output.transpose(0, 1).reshape(1, count, heads, width), None


def _prefix_to_share(reader: _Reader) -> Memory | None:
    """For a long span, copying the prefix's keys costs less than copying its scores."""
    return reader.span.memory.prefix if reader.queries.shape[1] <= _TILE_ROWS else None


def _attend_alone(reader: _Reader, layer: int, softcap: float | None) -> Tensor:
    span, queries, held, bias = reader
    prefix = span.memory.prefix
    keys, values = torch.cat([prefix.layers[layer], held], 2) if prefix else held
    tiles = (slice(start, start + _TILE_ROWS) for start in range(0, len(bias), _TILE_ROWS))
    return torch.cat(
        [_weigh(queries[:, t].bmm(keys.mT), bias[t], softcap).bmm(values) for t in tiles], 1
    )


def _attend_together(readers: list[_Reader], shared: Tensor, softcap: float | None) -> Tensor:
    shared_keys, shared_values = shared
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


AttentionInterface.register(NAME, _attend)
