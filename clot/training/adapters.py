"""Makes a model trainable: a LoRA adapter on its language model, or those weights themselves."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftConfig, get_peft_model, load_peft_weights
from transformers.pytorch_utils import Conv1D

from clot.model.lora import load_adapter, use_lean_forward
from clot.training.settings import TrainSettings
from schemas.errors import InterleaveError
from schemas.pretrained import loading

_PREFIX = "base_model.model."
_VARIANTS = "use_dora", "use_rslora", "rank_pattern", "alpha_pattern"


def add_adapter(model: Any, settings: TrainSettings, earlier: Path | None) -> Any:
    """The new adapter starts out equal to the earlier one, so the result needs only the base."""
    layers = _linear_layers(model)
    kinds = {name.rpartition(".")[2] for name in layers}
    if unknown := set(settings.targets) - kinds:
        raise InterleaveError(
            f"the model has no layer {min(unknown)!r}: targets may hold {', '.join(sorted(kinds))}"
        )
    factors = _factors(earlier, layers) if earlier else {}
    targets = {*(settings.targets or kinds), *(name.rpartition(".")[2] for name in factors)}
    rank = max([settings.rank, *(len(down) for down, _ in factors.values())])
    scale = settings.alpha / settings.rank
    config = LoraConfig(
        r=rank,
        lora_alpha=scale * rank,  # type: ignore[arg-type]
        lora_dropout=settings.dropout,
        # A bare name would match the vision tower's layers too.
        target_modules=rf"{re.escape(_decoder_name(model))}\.(.*\.)?({'|'.join(sorted(targets))})",
        fan_in_fan_out=any(isinstance(layer, Conv1D) for layer in layers.values()),
        task_type="CAUSAL_LM",
    )
    adapted: Any = get_peft_model(model, config)
    # Else peft asks the Hub at every checkpoint whether the vocabulary has changed.
    adapted.save_pretrained = partial(adapted.save_pretrained, save_embedding_layers=False)
    with torch.no_grad():
        for name, (down, up) in factors.items():
            layer = model.get_submodule(name)
            layer.lora_A["default"].weight[: len(down)] = down
            layer.lora_B["default"].weight[:, : len(down)] = up / scale
    use_lean_forward(adapted)
    return adapted


def unfreeze(model: Any, earlier: Path | None) -> Any:
    if earlier:
        load_adapter(model, earlier).merge_and_unload()
    model.get_decoder().requires_grad_(True)
    model.get_output_embeddings().requires_grad_(True)
    return model


def _decoder_name(model: Any) -> str:
    decoder = model.get_decoder()
    name: str = next(name for name, module in model.named_modules() if module is decoder)
    return name


def _linear_layers(model: Any) -> dict[str, Any]:
    found = model.get_decoder().named_modules(prefix=_decoder_name(model))
    return {name: layer for name, layer in found if isinstance(layer, torch.nn.Linear | Conv1D)}


def _factors(folder: Path, layers: dict[str, Any]) -> dict[str, tuple[torch.Tensor, torch.Tensor]]:
    """For each layer, two matrices whose product is the adapter's update."""
    with loading(str(folder)):
        config: Any = PeftConfig.from_pretrained(str(folder))
        weights = load_peft_weights(str(folder), device="cpu")
    pairs = {
        name: (weights[down], weights[f"{_PREFIX}{name}.lora_B.weight"])
        for name in layers
        if (down := f"{_PREFIX}{name}.lora_A.weight") in weights
    }
    if 2 * len(pairs) != len(weights) or any(getattr(config, each, None) for each in _VARIANTS):
        raise InterleaveError(
            f"{folder} is not plain LoRA on the language model: "
            "merge it with `interleave clot merge`, and start from that"
        )
    scale = config.lora_alpha / config.r
    return {name: (down, up.float() * scale) for name, (down, up) in pairs.items()}
