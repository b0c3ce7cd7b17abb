"""Mid-training, SFT and merging."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Literal, TypeVar

from filelock import FileLock
from pydantic import BaseModel

from interleave.toml_files import load_toml, validated
from schemas.errors import InterleaveError

__all__ = ["merge", "midtrain", "sft"]

Settings = TypeVar("Settings", bound=BaseModel)
Given = str | Path | Mapping[str, Any] | None
"""A TOML file of settings, or its keys."""


def midtrain(
    runs: str | Path | Sequence[str | Path],
    model: str | Path,
    out: str | Path,
    *,
    settings: Given = None,
    full: bool | None = None,
    licences: Sequence[str] = (),
    shares: Mapping[str, float] | None = None,
    max_tokens: int | None = None,
    epochs: float | None = None,
    max_steps: int | None = None,
    learning_rate: float | None = None,
    progress: bool = False,
) -> Path:
    """Returns the adapter's folder, or the model's for full weights. Call it again to resume."""
    from clot import training

    chosen = _settings(
        training.MidtrainSettings,
        settings,
        licences,
        full=full,
        mixture={"shares": shares or None, "max_tokens": max_tokens},
        epochs=epochs,
        max_steps=max_steps,
        learning_rate=learning_rate,
    )
    folders = [Path(runs)] if isinstance(runs, str | Path) else [*map(Path, runs)]
    for folder in folders:
        apply_reviews(folder)
    return training.midtrain(folders, str(model), chosen, Path(out), progress=progress)


def sft(
    export: str | Path,
    model: str | Path,
    out: str | Path,
    *,
    settings: Given = None,
    licences: Sequence[str] = (),
    epochs: float | None = None,
    max_steps: int | None = None,
    learning_rate: float | None = None,
    progress: bool = False,
) -> Path:
    """Returns the adapter's folder. Call it again to resume."""
    from clot import training

    chosen = _settings(
        training.SftSettings,
        settings,
        licences,
        epochs=epochs,
        max_steps=max_steps,
        learning_rate=learning_rate,
    )
    return training.sft(Path(export), str(model), chosen, Path(out), progress=progress)


def merge(
    adapter: str | Path, out: str | Path, *, dtype: Literal["float32", "bfloat16"] = "float32"
) -> Path:
    from clot import training

    if dtype not in ("float32", "bfloat16"):
        raise InterleaveError(f"dtype is float32 or bfloat16, not {dtype}")
    return training.merge(Path(adapter), Path(out), dtype)


def apply_reviews(run: Path) -> None:
    """Shards that were copied without their corpus are taken as they are."""
    from interleave import corpus
    from interleave.publishing import republish

    if (run / corpus.FILE).is_file():
        # The processes of one training take turns, and all but the first find nothing to do.
        with FileLock(run / ".republish.lock") if "WORLD_SIZE" in os.environ else nullcontext():
            republish(run)


def _settings(
    shape: type[Settings], given: Given, licences: Sequence[str], **options: Any
) -> Settings:
    """An option that is not None takes the place of the file's key."""
    if isinstance(given, str | Path):
        given = load_toml(Path(given), shape).model_dump(exclude_unset=True)
    options["licences"] = [licences] if isinstance(licences, str) else licences or None
    return validated(_over(given or {}, options), shape, "settings")


def _over(under: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    merged = {**under, **{key: value for key, value in options.items() if value is not None}}
    if "mixture" in options:
        merged["mixture"] = _over(under.get("mixture", {}), options["mixture"])
    return merged
