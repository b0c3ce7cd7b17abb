"""From logits to the log-probabilities of chosen tokens."""

from typing import Any

import torch
from torch import Tensor


def picked(logits: Tensor, rows: Tensor, targets: Tensor) -> Tensor:
    """`logits.float().log_softmax(-1)[rows, targets]`, without a float32 copy of the logits."""
    found: Tensor = _Picked.apply(logits, rows, targets)  # type: ignore[no-untyped-call]
    return found


def sharpen(rows: Tensor, targets: Tensor, head: Any, inputs: Any, logits: Tensor) -> Tensor:
    """In bfloat16 a logit of 20 is rounded to an eighth, and two options would often tie."""
    if torch.is_grad_enabled() or type(head) is not torch.nn.Linear:
        return logits
    exact = (inputs[0][0, rows].float() * head.weight[targets].float()).sum(-1)
    logits = logits.float()
    logits[0, rows, targets] = exact if head.bias is None else exact + head.bias[targets]
    return logits


class _Picked(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: Tensor, rows: Tensor, targets: Tensor) -> Tensor:
        totals = torch.cat(
            [part.float().logsumexp(-1) for part in torch.split(logits, _chunk(logits))]
        )
        context.save_for_backward(logits, rows, targets)
        return logits[rows, targets].float() - totals[rows]

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        (gradient,), (logits, rows, targets) = gradients, context.saved_tensors
        weights = gradient.new_zeros(len(logits)).index_add_(0, rows, -gradient)
        result, size = torch.empty_like(logits), _chunk(logits)
        for start in range(0, len(logits), size):
            part = slice(start, start + size)
            exact = logits[part].softmax(-1, dtype=torch.float32).mul_(weights[part, None])
            own = (rows >= start) & (rows < start + size)
            places = rows[own] - start, targets[own]
            result[part] = exact.index_put_(places, gradient[own], accumulate=True)
        return result, None, None


def _chunk(logits: Tensor) -> int:
    """Rows that stay in a CPU's cache, or that keep a GPU busy."""
    return max(1, 2 ** (18 if logits.is_cpu else 26) // logits.shape[1])
