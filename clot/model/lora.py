"""LoRA adapters: peft's own, with a leaner forward and backward pass."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from peft.tuners.lora import Linear
from torch import Tensor
from torch.nn.functional import linear

from schemas.pretrained import loading


def load_adapter(model: Any, folder: Path) -> Any:
    """Unmerged, since bfloat16 weights would round a small update away."""
    with loading(str(folder)):
        return PeftModel.from_pretrained(model, folder)


def use_lean_forward(model: Any) -> None:
    """peft copies each input to float32, and makes three more passes over each output."""
    for layer in model.modules():
        if (
            type(layer) is Linear
            and type(layer.base_layer) is torch.nn.Linear
            and not (layer.lora_variant or layer.lora_bias["default"])
        ):
            parts = layer.lora_A["default"], layer.lora_B["default"], layer.lora_dropout["default"]
            forward = partial(_forward, layer.base_layer, layer.scaling["default"], *parts)
            layer.forward = forward  # type: ignore[method-assign]


def _forward(base: Any, scale: float, down: Any, up: Any, dropout: Any, inputs: Tensor) -> Tensor:
    dropped = dropout(inputs) if dropout.training and hasattr(dropout, "p") else None
    outputs: Tensor = _Adapted.apply(  # type: ignore[no-untyped-call]
        inputs, dropped, down.weight, up.weight, base, scale
    )
    return outputs


class _Adapted(torch.autograd.Function):
    """The frozen layer's product is added onto the adapter's, which costs no pass of its own."""

    @staticmethod
    def forward(
        context: Any,
        inputs: Tensor,
        dropped: Tensor | None,
        down: Tensor,
        up: Tensor,
        base: Any,
        scale: float,
    ) -> Tensor:
        rows = inputs.flatten(0, -2)
        seen = rows if dropped is None else dropped.flatten(0, -2)
        down, up = down.to(rows.dtype), torch.mul(up, scale, out=rows.new_empty(up.shape))
        narrow = linear(seen, down)
        context.save_for_backward(seen, narrow, down, up, base.weight)
        context.scale, context.has_dropout = scale, dropped is not None
        outputs = linear(narrow.view(*inputs.shape[:-1], -1), up, base.bias)
        outputs.flatten(0, -2).addmm_(rows, base.weight.T)
        return outputs

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        seen, narrow, down, up, weight = context.saved_tensors
        shape, of_outputs = (*gradients[0].shape[:-1], -1), gradients[0].flatten(0, -2)
        of_narrow = of_outputs.mm(up)
        of_factors = of_narrow.T.mm(seen), of_outputs.T.mm(narrow).float().mul_(context.scale)
        if not context.needs_input_grad[0]:
            return None, None, *of_factors, None, None
        of_seen = of_narrow.mm(down)
        if context.has_dropout:
            return of_outputs.mm(weight).view(shape), of_seen.view(shape), *of_factors, None, None
        return of_seen.addmm_(of_outputs, weight).view(shape), None, *of_factors, None, None
