"""Loads a Hub model or a folder onto the best device, or says in one line why it cannot."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from schemas.errors import InterleaveError, first_line

if TYPE_CHECKING:
    import torch

# As torch says it on Linux, and on Windows.
_NO_CPU_MEMORY = "can't allocate memory", "not enough memory"


def load_config(name: str) -> Any:
    return _load("AutoConfig", name)


def load_tokenizer(name: str) -> Any:
    return _load("AutoTokenizer", name)


def load_processor(name: str) -> Any:
    return _load("AutoProcessor", name)


def load_weights(
    kind: Any, name: str, device: str, dtype: str, attention: str | None = None
) -> Any:
    """`device` and `dtype` may be "auto". The weights come frozen."""
    import torch

    place = choose_device(device)
    with loading(name):
        model, report = _from_pretrained(
            kind,
            name,
            dtype=choose_dtype(dtype, place),
            attn_implementation=attention,
            output_loading_info=True,
            # Else a model on a GPU downloads code from the Hub and runs it, or fails offline.
            use_kernels=False,
        )
        # transformers fills these with random numbers and only warns.
        if missing := report["missing_keys"]:
            raise ValueError(f"its files lack {len(missing)} weights, such as {min(missing)}")
        if place.type == "cuda":
            # It builds a plan for each new length, which takes longer than the attention.
            torch.backends.cuda.enable_cudnn_sdp(False)
        return model.to(place).requires_grad_(False)


def control_tokens(tokenizer: Any) -> dict[int, str]:
    """The tokens that mark turns and pictures. Data that quotes one must stay text."""
    return {
        number: token.content
        for number, token in tokenizer.added_tokens_decoder.items()
        if token.special or re.fullmatch(r"<.+>|\[.+\]", token.content)
    }


def choose_device(choice: str) -> "torch.device":
    import torch

    found = torch.accelerator.current_accelerator(check_available=True)
    if choice == "auto":
        return found or torch.device("cpu")
    kind, _, index = choice.partition(":")
    count = torch.accelerator.device_count() if found and found.type == kind else 0
    if kind != "cpu" and int(index or 0) >= count:
        raise InterleaveError(
            f"there is no device {choice}: torch {torch.__version__} finds {count} of that kind"
        )
    return torch.device(choice)


def choose_dtype(choice: str, device: "torch.device") -> "torch.dtype":
    """Emulated bfloat16 is far slower than float32, and float16 overflows in some models."""
    import torch

    fastest = torch.bfloat16 if has_bfloat16(device) else torch.float32
    return fastest if choice == "auto" else getattr(torch, choice)


def has_bfloat16(device: "torch.device") -> bool:
    import torch

    if device.type == "cpu":
        features = torch.cpu.get_capabilities()
        # PyTorch can be held to fewer instructions than the processor has.
        is_used = torch.backends.cpu.get_cpu_capability() == "AVX512"
        return is_used and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turns whatever goes wrong with a model's files into one line."""
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        yield
    except Exception as error:
        cause = first_line(error) or type(error).__name__
        if isinstance(error, OSError) and not Path(name).is_dir():
            cause = f"it is not a folder and did not download, so check its name ({cause})"
        raise InterleaveError(f"Cannot load the model {name!r}: {cause}") from error


@contextmanager
def naming_out_of_memory(remedy: str) -> Iterator[None]:
    import torch

    try:
        yield
    except (MemoryError, RuntimeError) as error:
        on_cpu = any(each in str(error) for each in _NO_CPU_MEMORY)
        if not (on_cpu or isinstance(error, MemoryError | torch.OutOfMemoryError)):
            raise
        raise InterleaveError(f"the model does not fit in memory: {remedy}") from error


def _load(kind: str, name: str) -> Any:
    import transformers

    with loading(name):
        return _from_pretrained(getattr(transformers, kind), name)


def _from_pretrained(kind: Any, name: str, **options: Any) -> Any:
    import transformers

    transformers.logging.set_verbosity(logging.ERROR)
    transformers.logging.set_tqdm_hook(_hide_bar)
    return kind.from_pretrained(name, trust_remote_code=False, **options)


def _hide_bar(factory: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Unlike `disable_progress_bar`, this leaves the Hub's download bars on."""
    return factory(*args, **kwargs | {"disable": True})
