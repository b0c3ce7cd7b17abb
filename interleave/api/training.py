"""Mid-training, SFT and merging."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from clot.libraries import require_training
from interleave.config.toml_files import given, validated
from interleave.recipes.recipe import load_settings
from schemas.errors import InterleaveError
from schemas.files import one_or_many, user_path

Settings = TypeVar("Settings", bound=BaseModel)
FileOrKeys = str | Path | Mapping[str, Any] | None
"""A TOML file of settings, or its keys."""


def midtrain(
    runs: str | Path | Sequence[str | Path],
    model: str | Path,
    out: str | Path,
    *,
    settings: FileOrKeys = None,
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

    chosen = training_settings(
        training.MidtrainSettings,
        settings,
        licences,
        given(shares=shares or None, max_tokens=max_tokens),
        full=full,
        epochs=epochs,
        max_steps=max_steps,
        learning_rate=learning_rate,
    )
    folders = [*map(user_path, one_or_many(runs))]
    for folder in folders:
        apply_reviews(folder)
    return training.midtrain(folders, str(model), chosen, user_path(out), progress=progress)


def sft(
    export: str | Path,
    model: str | Path,
    out: str | Path,
    *,
    settings: FileOrKeys = None,
    licences: Sequence[str] = (),
    epochs: float | None = None,
    max_steps: int | None = None,
    learning_rate: float | None = None,
    progress: bool = False,
) -> Path:
    """Returns the adapter's folder. Call it again to resume."""
    from clot import training

    chosen = training_settings(
        training.SftSettings,
        settings,
        licences,
        {},
        epochs=epochs,
        max_steps=max_steps,
        learning_rate=learning_rate,
    )
    return training.sft(user_path(export), str(model), chosen, user_path(out), progress=progress)


def merge(
    adapter: str | Path, out: str | Path, *, dtype: Literal["float32", "bfloat16"] = "float32"
) -> Path:
    from clot import training

    if dtype not in ("float32", "bfloat16"):
        raise InterleaveError(f"dtype is float32 or bfloat16, not {dtype}")
    return training.merge(user_path(adapter), user_path(out), dtype)


def apply_reviews(run: Path) -> None:
    """Shards that were copied without their corpus are taken as they are."""
    from interleave.publishing.publish import republish
    from interleave.storage import corpus

    if (run / corpus.FILE).is_file():
        republish(run)


def keys_of(settings: FileOrKeys, shape: type[BaseModel]) -> dict[str, Any]:
    if isinstance(settings, str | Path):
        return load_settings(settings, shape).model_dump(exclude_unset=True)
    return dict(settings or {})


def training_settings(
    shape: type[Settings],
    settings: FileOrKeys,
    licences: Sequence[str],
    mixture: dict[str, Any],
    **options: Any,
) -> Settings:
    """An option that is not None takes the place of the file's key."""
    require_training()
    classes = [licences] if isinstance(licences, str) else licences or None
    keys = keys_of(settings, shape) | given(licences=classes, **options)
    if mixture:
        keys["mixture"] = {**keys.get("mixture", {}), **mixture}
    return validated(keys, shape, "settings")
