"""Loads a Hub model or a folder onto the best device, or says in one line why it cannot."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from interleave.models.encoding import loading
from interleave.models.settings import ModelSettings, ScorerSettings


def load_config(name: str) -> Any:
    with _loading(name):
        return transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)


def load_tokenizer(name: str) -> Any:
    with _loading(name):
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def load_processor(name: str) -> Any:
    with _loading(name):
        auto: Any = transformers.AutoProcessor
        return auto.from_pretrained(name, trust_remote_code=False)


def load_model(
    settings: ModelSettings | ScorerSettings,
    attention: str | None = None,
    kind: Any = transformers.AutoModelForCausalLM,
) -> Any:
    with _loading(settings.name):
        device = _device(settings.device)
        loaded: Any = kind.from_pretrained(
            settings.name,
            dtype=_fastest_dtype(device) if settings.dtype == "auto" else settings.dtype,
            attn_implementation=attention,
            trust_remote_code=False,
            output_loading_info=True,
        )
        model, report = loaded
        # transformers fills these with random numbers and only warns.
        if missing := report["missing_keys"]:
            raise ValueError(f"its files lack {len(missing)} weights, such as {min(missing)}")
        return model.to(device).requires_grad_(False)


def _device(choice: str) -> torch.device:
    if choice == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    return torch.device(choice)


def _fastest_dtype(device: torch.device) -> torch.dtype:
    """Emulated bfloat16 is far slower than float32, and float16 overflows in some models."""
    return torch.bfloat16 if has_bfloat16(device) else torch.float32


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cpu":
        features = torch.cpu.get_capabilities()
        return bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    transformers.logging.set_verbosity(logging.ERROR)
    transformers.logging.set_tqdm_hook(_hide_bar)
    with loading(name):
        yield


def _hide_bar(factory: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Unlike `disable_progress_bar`, this leaves the Hub's download bars on."""
    return factory(*args, **kwargs | {"disable": True})
