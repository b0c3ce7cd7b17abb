"""A training's folder: what it was made from, how far it got, and what it left out."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import file_digest, sha256
from itertools import count
from pathlib import Path
from typing import Literal

from pydantic import Field, JsonValue

from clot.model.start import ADAPTER_FOLDER, MODEL_FOLDER, RECORD_FILE, identity, resolve
from clot.training.settings import SAME_RESULT, TrainSettings
from schemas import files
from schemas.base import Frozen
from schemas.errors import InterleaveError
from schemas.locks import exclusive
from schemas.mixture import Portion

CHECKPOINTS = "checkpoints"
PLOT_FILE = "loss.png"
_OURS = ADAPTER_FOLDER, MODEL_FOLDER, CHECKPOINTS, PLOT_FILE, RECORD_FILE


class LeftOut(Frozen):
    count: int
    first: str


class Record(Frozen):
    format: Literal[1] = 1
    fingerprint: str
    start: str
    settings: dict[str, JsonValue]
    in_words: bool = False
    """Its chains had descriptions in place of pictures."""
    examples: int = 0
    tokens: int = 0
    """Those with loss, over all steps."""
    sources: tuple[Portion, ...] = ()
    left_out: dict[str, LeftOut] = Field(default_factory=dict)
    notes: tuple[str, ...] = ()
    losses: dict[int, float] = Field(default_factory=dict)
    validation_losses: dict[int, float] = Field(default_factory=dict)


def new_record(start: str, settings: TrainSettings, data: Iterable[bytes]) -> Record:
    digest = sha256(f"{identity(start)} {settings.model_dump_json(exclude=SAME_RESULT)}".encode())
    for piece in data:
        digest.update(sha256(piece).digest())
    return Record(
        fingerprint=digest.hexdigest(), start=start, settings=settings.model_dump(mode="json")
    )


def file_content(file: Path) -> bytes:
    """The names of its two folders tell what its rows are for."""
    with file.open("rb") as opened:
        return ascii(file.parts[-3:]).encode() + file_digest(opened, "sha256").digest()


def read_record(out: Path) -> Record | None:
    file = out / RECORD_FILE
    return files.read_record(file, Record) if file.is_file() else None


def write_record(out: Path, record: Record) -> None:
    files.write_lines(out / RECORD_FILE, [record.model_dump_json(indent=2)])


def finished(out: Path, record: Record) -> Path | None:
    stored = read_record(out)
    if stored and stored.fingerprint == record.fingerprint:
        return next(filter(Path.is_dir, (out / ADAPTER_FOLDER, out / MODEL_FOLDER)), None)
    return None


@contextmanager
def claimed(out: Path, record: Record) -> Iterator[Path | None]:
    """Holds the folder. If another training's files were there, yields where they went."""
    base, adapter = resolve(record.start)
    ours = [(out / name).resolve() for name in _OURS]
    if any(
        Path(each).resolve().is_relative_to(to) for each in (adapter or base, base) for to in ours
    ):
        raise InterleaveError(f"{out} holds the model to start from: choose another folder")
    with exclusive(out / ".training.lock", "training", out):
        stored, earlier = read_record(out), None
        present = [out / name for name in _OURS if (out / name).exists()]
        if present and not stored:
            raise InterleaveError(f"{present[0]} is not from a training: choose another folder")
        if stored and stored.fingerprint != record.fingerprint and len(present) > 1:
            earlier = next(each for n in count(1) if not (each := out / f"earlier-{n}").exists())
            earlier.mkdir()
            for path in present:
                path.rename(earlier / path.name)
        write_record(out, record)
        yield earlier


def last_checkpoint(out: Path) -> Path | None:
    """The trainer writes its state last, so a checkpoint without one was cut short."""
    whole = {}
    for file in (out / CHECKPOINTS).glob("checkpoint-*/trainer_state.json"):
        try:
            whole[json.loads(file.read_bytes())["global_step"]] = file.parent
        except ValueError:
            continue
    return whole[max(whole)] if whole else None
