"""A run's settings. Each table's type lives beside the code that reads it."""

import os
from math import ceil
from pathlib import Path
from typing import Any, Self

from pydantic import AliasChoices, BaseModel, Field, PositiveInt, model_validator

from gates.settings import GateSettings
from interleave.calls.settings import BudgetSettings
from interleave.config.toml_files import PATH_OR_NAME, load_toml
from interleave.humour.settings import SafetySettings
from interleave.models import ModelSettings, ScorerSettings, VisionSettings
from interleave.models.settings import ServerSettings
from interleave.recipes.render import RenderSettings
from interleave.recipes.review import ReviewSettings
from interleave.recipes.selection import (
    ExerciseSettings,
    QuotaSettings,
    ScreenSettings,
    VariantSettings,
)
from interleave.storage.shards import ShardSettings
from interleave.workers.settings import WorkerSettings
from interleave.writing.settings import WriterSettings
from schemas.base import Frozen
from schemas.files import Record, user_path
from sources.kinds import READERS
from sources.settings import SourceSettings, side_by_side

_FEWEST_TASK_TOKENS = 100


class Recipe(Frozen):
    limit: PositiveInt | None = Field(
        default=None,
        description="Take a repeatable spread of this many documents, from each source in turn.",
    )
    sources: tuple[SourceSettings, ...] = Field(
        min_length=1, description="What to read, in order. One table for each source."
    )
    quotas: QuotaSettings = Field(
        default=QuotaSettings(), description="How many accepted chains each kind of source gives."
    )
    model: ModelSettings = Field(
        default=ModelSettings(), description="The model that writes chains and drawing specs."
    )
    writer: WriterSettings = Field(
        default=WriterSettings(),
        validation_alias=AliasChoices("writer", "plan"),
        description="How chains are written. `[plan]` is the same table.",
    )
    critic: ModelSettings | None = Field(
        default=None,
        description="A table like [model], for the model that judges chains and solves problems "
        "blind. Without it, [model] does so in a fresh context.",
    )
    vision: VisionSettings | None = Field(
        default=None,
        description="A model that describes pictures, for a writer or critic that cannot see.",
    )
    scorer: ScorerSettings = Field(
        default=ScorerSettings(),
        description="The small model that scores images when no model is named.",
    )
    screen: ScreenSettings = Field(
        default=ScreenSettings(), description="The checks that come before any model call."
    )
    exercises: ExerciseSettings = Field(
        default=ExerciseSettings(), description="Exercises that print only their answer."
    )
    variants: VariantSettings = Field(
        default=VariantSettings(), description="New problems from accepted textbook chains."
    )
    gates: GateSettings = Field(
        default=GateSettings(), description="How chains and the critic are tested."
    )
    shards: ShardSettings = Field(default=ShardSettings(), description="The mid-training files.")
    budget: BudgetSettings = Field(default=BudgetSettings(), description="The most to spend.")
    safety: SafetySettings = Field(default=SafetySettings(), description="How jokes are screened.")
    review: ReviewSettings = Field(default=ReviewSettings(), description="The batch to audit.")
    render: RenderSettings = Field(default=RenderSettings(), description="How images are drawn.")
    workers: WorkerSettings = Field(
        default=WorkerSettings(), description="Where parsing, scoring and drawing run."
    )

    @model_validator(mode="after")
    def _quotas_name_sources(self) -> Self:
        kinds = {*READERS, "variants", *(each.kind for each in self.sources)}
        named = {"quotas": self.quotas.model_extra or {}, "quotas.tokens": self.quotas.tokens}
        for table, names in named.items():
            for name in (each for each in names if each not in kinds):
                raise ValueError(
                    f"unknown key {table}.{name}; the kinds are {', '.join(sorted(kinds))}"
                )
        return self

    def admitting(self) -> list[SourceSettings]:
        """The sources, told of each other, of the limit and of the licences that are admitted."""
        admitted = {"licence_classes": self.screen.licences, "recipe_limit": self.limit}
        enough = ceil(self.quotas.tokens.get("tasks", 0) / _FEWEST_TASK_TOKENS)
        wanted = min(filter(None, (self.limit, self.quotas.tasks, enough)), default=None)

        def told(source: SourceSettings) -> SourceSettings:
            if not source.is_generated:
                return source.model_copy(update=admitted)
            is_unset = source.languages == SourceSettings.model_fields["languages"].default
            language = self.writer.language
            own = (language,) if is_unset and language in ("en", "zh") else source.languages
            return source.model_copy(update=admitted | {"recipe_limit": wanted, "languages": own})

        return side_by_side([*map(told, self.sources)])


def load_recipe(path: str | Path) -> Recipe:
    return load_settings(path, Recipe)


def load_settings(path: str | Path, shape: type[Record], is_served: bool = False) -> Record:
    """A relative path in the file starts at the file's folder.

    With `is_served`, an option gives the chat model a server, so its name stays as it is typed.
    """
    file = user_path(path)
    typed = load_toml(file, shape)
    if is_served and isinstance(typed, Recipe) and "model" in typed.model_fields_set:
        return anchored(typed, file.parent).model_copy(update={"model": typed.model})
    return anchored(typed, file.parent)


def anchored(recipe: Record, folder: Path) -> Record:
    moved: Record = _anchored(recipe, folder)
    return moved


def existing(name: str, folder: Path = Path()) -> Path | None:
    """The file or folder that a name stands for, if it is a path at all."""
    path = folder / user_path(name)
    # Path's own method raises on a long list of ids.
    return path if os.path.exists(path) else None  # noqa: PTH110


def _anchored(value: Any, folder: Path, field: str = "") -> Any:
    if isinstance(value, BaseModel):
        given = {
            name: _anchored(getattr(value, name), folder, name) for name in value.model_fields_set
        }
        if isinstance(value, ServerSettings) and not value.is_embedded and "name" in given:
            given |= _served_name(value, given["name"])
        return value.model_copy(update=given)
    if isinstance(value, tuple):
        return tuple(_anchored(each, folder, field) for each in value)
    if isinstance(value, Path):
        return folder / value.expanduser()
    if field in PATH_OR_NAME and value and (found := existing(value, folder)):
        return str(found.resolve())
    return value


def _served_name(typed: Any, anchored_name: str) -> dict[str, str]:
    """A server's name for a model is no path of ours, though a folder here may be called so."""
    if not isinstance(typed, ScorerSettings):
        return {"name": typed.name}
    # Its name is also where its tokenizer is read.
    return {"served_name": typed.served_name or typed.name} if anchored_name != typed.name else {}
