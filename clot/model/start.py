"""What a stage starts from: a Hub name, a model's folder or an adapter's folder."""

import json
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from schemas.errors import InterleaveError
from schemas.files import user_path
from schemas.pretrained import loading

ADAPTER_FOLDER = "adapter"
MODEL_FOLDER = "model"
RECORD_FILE = "training.json"
BASE_FILE = "base.sha256"


class Start(NamedTuple):
    base: str
    """A Hub name or an absolute path."""
    adapter: Path | None


def resolve(start: str) -> Start:
    folder = user_path(start)
    if not folder.is_dir():
        return Start(start, None)
    if (folder / RECORD_FILE).is_file():
        results = [folder / name for name in (ADAPTER_FOLDER, MODEL_FOLDER)]
        if not (finished := next(filter(Path.is_dir, results), None)):
            raise InterleaveError(f"the training in {folder} is not finished: run it again")
        folder = finished
    config = folder / "adapter_config.json"
    if not config.is_file():
        return Start(str(folder.resolve()), None)
    with loading(start):
        base = json.loads(config.read_bytes()).get("base_model_name_or_path")
    if not isinstance(base, str):
        raise InterleaveError(f"{config} names no base model")
    stated = folder / BASE_FILE
    if not stated.is_file():
        return Start(base, folder)
    # A folder that holds both the base and the adapter may have been moved as a whole.
    moved = (above.joinpath(*Path(base).parts[-2:]) for above in folder.resolve().parents)
    for place in base, *map(str, filter(Path.is_dir, moved)):
        if identity(place) == stated.read_text(encoding="utf-8").strip():
            return Start(place, folder)
    raise InterleaveError(
        f"the base model {base} has moved or changed since the adapter {folder} was trained: "
        f"put it back, or give its new place as base_model_name_or_path in {config}"
    )


def identity(start: str) -> str:
    """Changes when the weights do, and stays the same when a folder is copied."""
    base, adapter = resolve(start)
    folder = adapter or Path(base)
    if not folder.is_dir():
        return sha256(base.encode()).hexdigest()
    digest = sha256()
    for file in sorted(folder.iterdir()):
        if file.suffix in {".json", ".jinja", ".safetensors", ".bin", ".sha256"}:
            digest.update(file.name.encode() + _sampled(file))
    return digest.hexdigest()


def _sampled(file: Path) -> bytes:
    """Reads 4 kB of each megabyte of a large file. Training changes weights throughout."""
    size = file.stat().st_size
    if size < 2**26:
        return sha256(file.read_bytes()).digest()
    digest = sha256(str(size).encode())
    with file.open("rb") as opened:
        for place in range(0, size, 2**20):
            opened.seek(place)
            digest.update(opened.read(4096))
    return digest.digest()
