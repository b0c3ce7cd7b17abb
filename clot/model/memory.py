"""Says in one line that a model does not fit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psutil
import torch

from clot.model.settings import LeapSettings
from schemas.errors import InterleaveError
from schemas.pretrained import choose_device, choose_dtype


def check_room(kind: Any, config: Any, settings: LeapSettings, copies: int) -> None:
    """Before any download. Linux would let the weights load, and then kill the process."""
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


@contextmanager
def fitting(remedy: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        on_cpu = "can't allocate memory" in str(error)
        if not (on_cpu or isinstance(error, MemoryError | torch.OutOfMemoryError)):
            raise
        raise InterleaveError(f"the model does not fit in memory: {remedy}") from error
