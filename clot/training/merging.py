"""An adapter and its base, as one model that needs no peft."""

from pathlib import Path
from typing import Literal

from clot.libraries import require_training
from clot.model.settings import RuntimeSettings
from clot.model.start import resolve
from schemas.errors import InterleaveError
from schemas.files import whole_folder


def merge(adapter: Path, out: Path, dtype: Literal["float32", "bfloat16"] = "float32") -> Path:
    """bfloat16 halves the files, but rounds away the part of the update that is small."""
    require_training()
    base, folder = resolve(str(adapter))
    if not folder:
        raise InterleaveError(f"{adapter} holds no adapter")
    target = Path(out).resolve()
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise InterleaveError(f"{out} is not an empty folder")
    import torch

    from clot.model.lora import load_adapter
    from clot.model.network import Network
    from clot.model.processors import picture_processor

    network = Network(base, RuntimeSettings(device="cpu", dtype="float32"))
    merged = load_adapter(network.model, folder).merge_and_unload(safe_merge=True)
    processor = network.processor
    if network.pictures and (folder / "processor_config.json").is_file():
        # It says whether the training split its pictures.
        processor = picture_processor(str(folder), network.model.config)
    with whole_folder(target) as scratch:
        merged.to(getattr(torch, dtype)).save_pretrained(scratch)
        processor.save_pretrained(scratch)
        if target.exists():
            target.rmdir()
    return Path(out)
