"""Linear layers whose weights are already in the layout that oneDNN's CPU kernels read.

`torch.nn.Linear` rearranges them on every call, which dominates the cost of a small batch.
In float32 it calls MKL, which is up to twice as slow on AMD's processors.
"""

import torch
from torch import Tensor, nn

from schemas.pretrained import has_bfloat16

_TYPICAL_ROWS = 16


class _PrepackedLinear(nn.Module):
    def __init__(self, plain: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(plain.weight, _TYPICAL_ROWS)
        self.bias = plain.bias

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = torch.ops.mkldnn._linear_pointwise(x, self.packed, self.bias, "none", [], "")
        return y


def prepack(module: nn.Module) -> None:
    """Replaces the layers that gain: those on a CPU that has instructions for their type."""
    for name, child in module.named_children():
        if type(child) is nn.Linear and _gains(child.weight):
            setattr(module, name, _PrepackedLinear(child))
        else:
            prepack(child)


def _gains(weight: Tensor) -> bool:
    if not (weight.is_cpu and torch.backends.mkldnn.is_available()):  # type: ignore[no-untyped-call]
        return False
    if weight.dtype == torch.float32:
        return bool(torch.cpu.get_capabilities().get("avx2"))
    return weight.dtype == torch.bfloat16 and has_bfloat16(weight.device)
