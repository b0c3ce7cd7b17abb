"""What fits in the device's memory."""

import gc
from typing import Any

import psutil
import torch

from clot.model.settings import RuntimeSettings
from schemas.errors import InterleaveError
from schemas.pretrained import choose_device, choose_dtype

# A CPU is saturated by this many tokens, and a GPU by the larger number.
_CPU_PASS_TOKENS = 1024
_GPU_PASS_TOKENS = 8192
# The rest is for gradients, the optimiser, pictures, and passes that come out above the mean.
_SHARE_FOR_A_PASS = 0.5


def make_room(kind: Any, config: Any, settings: RuntimeSettings, copies: int) -> None:
    """Refuses a model before any download. Linux would load it, and then kill the process."""
    # An earlier stage's model lies in reference cycles, and a GPU seldom has room for two.
    gc.collect()
    if hasattr(config, "quantization_config"):
        return
    with torch.device("meta"):
        weights = kind.from_config(config).num_parameters()
    device = choose_device(settings.device)
    needed = weights * choose_dtype(settings.dtype, device).itemsize * copies
    room = torch.cuda.mem_get_info(device) if device.type == "cuda" else None
    total = room[1] if room else psutil.virtual_memory().total
    if needed > total:
        raise InterleaveError(
            f"it does not fit: its {weights / 1e9:,.1f} billion weights need {needed / 1e9:,.0f} GB"
            f"{' to train in full' if copies > 1 else ''}, and {device} has {total / 1e9:,.0f} GB"
        )


def fitting_pass_tokens(model: Any, copies: int = 1, all_layers: bool = False) -> int:
    """With `all_layers`, every layer's activations are kept for a backward pass."""
    if model.device.type != "cuda":
        return _CPU_PASS_TOKENS
    torch.cuda.empty_cache()
    free = torch.cuda.mem_get_info(model.device)[0] - (copies - 1) * model.get_memory_footprint()
    tokens = free * _SHARE_FOR_A_PASS / _bytes_a_token(model, all_layers)
    return int(min(max(tokens, _CPU_PASS_TOKENS // 2), _GPU_PASS_TOKENS))


def _bytes_a_token(model: Any, all_layers: bool) -> int:
    text = model.config.get_text_config()
    width, layers = text.hidden_size, text.num_hidden_layers
    inner = getattr(text, "intermediate_size", None) or 4 * width
    # What a layer saves for the backward pass, each layer's input, and the logits and their slope.
    numbers = (layers if all_layers else 2) * (12 * width + 4 * inner) + layers * width
    size: int = (numbers + 3 * text.vocab_size) * model.dtype.itemsize
    return size
