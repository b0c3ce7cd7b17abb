"""From logits to the log-probabilities of chosen tokens."""

from typing import Any

import torch
from torch import Tensor


def picked(logits: Tensor, rows: Tensor, targets: Tensor) -> Tensor:
    """`logits.float().log_softmax(-1)[rows, targets]`, without a float32 copy of the logits.

    No pair of a row and a target may come twice.
    """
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
        # One kernel finds a row's total this way, and `logsumexp` takes five.
        totals = torch.cat(
            [
                part[:, 0] - part.log_softmax(-1, dtype=torch.float32)[:, 0]
                for part in torch.split(logits, _chunk(logits))
            ]
        )
        found = logits[rows, targets].float() - totals[rows]
        context.save_for_backward(logits, rows, targets, found)
        return found

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        (gradient,), (logits, rows, targets, found) = gradients, context.saved_tensors
        weights = gradient.new_zeros(len(logits)).index_add_(0, rows, -gradient)
        result, size = torch.empty_like(logits), _chunk(logits)
        # A product of two dtypes would convert its inputs and its output on the way.
        for part, weight, out in zip(
            *(it.split(size) for it in (logits, weights.to(logits.dtype), result)), strict=True
        ):
            torch.mul(part.softmax(-1), weight[:, None], out=out)
        # In float32, since the two terms all but cancel where the model is sure.
        result[rows, targets] = (weights[rows] * found.exp() + gradient).to(result.dtype)
        return result, None, None


def _chunk(logits: Tensor) -> int:
    """Rows that stay in a CPU's cache, or that keep a GPU busy."""
    return max(1, 2 ** (18 if logits.is_cpu else 26) // logits.shape[1])
