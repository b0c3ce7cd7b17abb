"""LoRA adapters: peft's own, with a leaner forward pass."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from peft.tuners.lora import Linear
from torch import Tensor

from schemas.pretrained import loading


def load_adapter(model: Any, folder: Path) -> Any:
    """Unmerged, since bfloat16 weights would round a small update away."""
    with loading(str(folder)):
        return PeftModel.from_pretrained(model, folder)


def use_lean_forward(model: Any) -> None:
    """peft copies each input to float32, and makes three more passes over each output."""
    for layer in model.modules():
        if type(layer) is Linear and not (
            layer.lora_variant or layer.fan_in_fan_out or layer.lora_bias["default"]
        ):
            layer.forward = partial(_forward, layer)  # type: ignore[method-assign]


def _forward(layer: Any, inputs: Tensor) -> Tensor:
    rows = inputs.flatten(0, -2)
    outputs: Tensor = layer.base_layer(rows)
    down, up = (each["default"].weight.to(outputs.dtype) for each in (layer.lora_A, layer.lora_B))
    narrow = torch.nn.functional.linear(layer.lora_dropout["default"](rows), down)
    outputs.addmm_(narrow, up.T, alpha=layer.scaling["default"])
    return outputs.view(*inputs.shape[:-1], -1)
