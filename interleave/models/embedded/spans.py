"""What a sequence has read so far, and what it adds in one forward pass."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

# Memory grows in blocks and is read whole, because CPU kernels are compiled for each new shape.
_BLOCK = 64


@dataclass(eq=False)
class Memory:
    """The keys and values of one run of tokens, which follows `prefix` if there is one."""

    prefix: "Memory | None" = None
    length: int = 0
    layers: dict[int, Tensor] = field(default_factory=dict)
    """On a CPU, the keys and values, stacked: (2, heads, capacity, width)."""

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


def read(model: Any, row: list[Span], **for_attention: Any) -> Tensor:
    """One forward pass. Returns the logits that follow each span's last token."""

    def tensor(numbers: list[int]) -> Tensor:
        return torch.tensor([numbers], device=model.device)

    logits: Tensor = model(
        input_ids=tensor([token for span in row for token in span.tokens]),
        position_ids=tensor([position for span in row for position in span.positions]),
        logits_to_keep=tensor([len(span.tokens) for span in row])[0].cumsum(0) - 1,
        use_cache=False,
        **for_attention,
    ).logits
    for span in row:
        span.memory.length += len(span.tokens)
    return logits[0].float().cpu()


def _capacity(length: int) -> int:
    return -(-length // _BLOCK) * _BLOCK
