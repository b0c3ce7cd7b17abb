"""What fits in the device's memory."""

import gc
from typing import Any

import psutil
import torch

from clot.model.settings import RuntimeSettings
from schemas.errors import InterleaveError
from schemas.pretrained import choose_device, choose_dtype

# A CPU is saturated by the first number of tokens, and a GPU by the second.
_CPU_PASS_TOKENS = 1024
_GPU_PASS_TOKENS = 8192
_LEAST_PASS_TOKENS = 512
# The rest of a GPU's free memory is for the adapter, its optimiser, pictures and fragmentation.
_SHARE_FOR_A_PASS = 0.75
_CPU_REPLIES = 64
_GPU_REPLIES = 1024
_SHARE_FOR_REPLIES = 0.4


def make_room(kind: Any, config: Any, settings: RuntimeSettings, copies: int) -> None:
    """Refuses a model before any download. Linux would load it, and then kill the process."""
    device = choose_device(settings.device)
    if device.type != "cpu":
        # An earlier stage's model lies in reference cycles, and a GPU seldom has room for two.
        gc.collect()
    if hasattr(config, "quantization_config"):
        return
    with torch.device("meta"):
        weights = kind.from_config(config).num_parameters()
    needed = weights * choose_dtype(settings.dtype, device).itemsize * copies
    room = torch.cuda.mem_get_info(device) if device.type == "cuda" else None
    total = room[1] if room else psutil.virtual_memory().total
    if needed > total:
        raise InterleaveError(
            f"it does not fit: its {weights / 1e9:,.1f} billion weights need {needed / 1e9:,.0f} GB"
            f"{' to train in full' if copies > 1 else ''}, and {device} has {total / 1e9:,.0f} GB"
        )


def fitting_pass_tokens(model: Any) -> int:
    """For scoring and generating, which reads twice as many at once."""
    if model.device.type != "cuda":
        return _CPU_PASS_TOKENS
    return _bounded(_room(model, 1, all_layers=False) // 2)


def fitting_replies(model: Any, tokens: int) -> int:
    """How many to write at once, if each may grow to `tokens` with its prompt."""
    text, on_cuda = model.config.get_text_config(), model.device.type == "cuda"
    heads = getattr(text, "num_key_value_heads", None) or text.num_attention_heads
    width = getattr(text, "head_dim", None) or text.hidden_size // text.num_attention_heads
    # Keys and values, and the logits as they are sampled from.
    size = 2 * text.num_hidden_layers * heads * width * model.dtype.itemsize * tokens
    size += 24 * text.vocab_size
    free = _free(model.device) if on_cuda else psutil.virtual_memory().available
    fitting = max(int(free * _SHARE_FOR_REPLIES / size), 1)
    return min(fitting, _GPU_REPLIES if on_cuda else _CPU_REPLIES)


def fitting_training(
    model: Any, copies: int, longest: int, checkpointing: bool | None
) -> tuple[int, bool]:
    """The tokens in a pass, and whether to recompute activations, if that is not yet chosen.

    A pass may run over by its last sample, which has at most `longest` tokens.
    """
    if model.device.type != "cuda":
        return _CPU_PASS_TOKENS, bool(checkpointing)
    if checkpointing is None:
        checkpointing = _room(model, copies, all_layers=True) - longest < _LEAST_PASS_TOKENS
    return _bounded(_room(model, copies, all_layers=not checkpointing) - longest), checkpointing


def _bounded(tokens: int) -> int:
    return min(max(tokens, _LEAST_PASS_TOKENS), _GPU_PASS_TOKENS)


def _room(model: Any, copies: int, all_layers: bool) -> int:
    """In tokens. With `all_layers`, every layer's activations are kept for a backward pass."""
    free = _free(model.device) - (copies - 1) * model.get_memory_footprint()
    return int(free * _SHARE_FOR_A_PASS / _bytes_a_token(model, all_layers))


def _free(device: torch.device) -> int:
    torch.cuda.empty_cache()
    return torch.cuda.mem_get_info(device)[0]


def _bytes_a_token(model: Any, all_layers: bool) -> int:
    text = model.config.get_text_config()
    width, layers = text.hidden_size, text.num_hidden_layers
    inner = getattr(text, "intermediate_size", None) or 4 * width
    # What a layer saves for the backward pass, each layer's input, and the logits and their slope.
    numbers = (layers if all_layers else 2) * (12 * width + 4 * inner) + layers * width
    size: int = (numbers + 3 * text.vocab_size) * model.dtype.itemsize
    return size
