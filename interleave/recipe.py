"""A run's settings. Each table's type lives beside the code that reads it."""

import json
from pathlib import Path

from pydantic import BaseModel, Field, PositiveInt

from gates.judge import GateSettings
from interleave.models import ModelSettings, ScorerSettings
from interleave.restructure.planner import PlanSettings
from interleave.shards import ShardSettings
from interleave.toml_files import load_toml
from schemas.base import Frozen
from sources import SourceSettings


class Recipe(Frozen):
    limit: PositiveInt | None = Field(
        default=None,
        description="Take a repeatable spread of this many documents, worked examples first.",
    )
    sources: tuple[SourceSettings, ...] = Field(min_length=1)
    model: ModelSettings = ModelSettings()
    plan: PlanSettings = PlanSettings()
    scorer: ScorerSettings = ScorerSettings()
    gates: GateSettings = GateSettings()
    shards: ShardSettings = ShardSettings()


def load_recipe(path: Path) -> Recipe:
    """A relative path in a recipe starts at the recipe's folder."""
    recipe = load_toml(path, Recipe)

    def anchored(settings: BaseModel, field: str) -> BaseModel:
        value = getattr(settings, field)
        if value is None or not (found := path.parent / Path(value).expanduser()).exists():
            return settings
        return settings.model_copy(update={field: type(value)(found.resolve())})

    return recipe.model_copy(
        update={
            "sources": tuple(anchored(source, "location") for source in recipe.sources),
            "model": anchored(recipe.model, "name"),
            "plan": anchored(recipe.plan, "prompt"),
            "scorer": anchored(recipe.scorer, "name"),
            "shards": anchored(recipe.shards, "tokenizer"),
        }
    )


def starter_recipe() -> str:
    """Every setting with its description and default, written from the types themselves."""
    source = SourceSettings(kind="openstax", location="university-physics")
    recipe = Recipe(limit=5000, sources=(source,))
    lines = ["# Run with: interleave run THIS_FILE --out DIR", "", *_table(recipe)]
    for name, value in recipe:
        if isinstance(value, BaseModel):
            lines += ["", f"[{name}]", *_table(value)]
        elif isinstance(value, tuple):
            for each in value:
                lines += ["", f"[[{name}]]", *_table(each)]
    return "\n".join(lines)


def _table(settings: BaseModel) -> list[str]:
    lines = []
    for name, value in settings.model_dump(mode="json").items():
        if description := type(settings).model_fields[name].description:
            prefix = "" if name in settings.model_fields_set else "# "
            shown = "" if value is None else f" {json.dumps(value)}"
            lines += [f"## {description}", f"{prefix}{name} ={shown}"]
    return lines
