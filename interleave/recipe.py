"""A run's settings. Each table's type lives beside the code that reads it."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, PositiveInt

from gates.settings import GateSettings
from interleave.audit.settings import ReviewSettings
from interleave.calls.settings import BudgetSettings
from interleave.humour.settings import SafetySettings
from interleave.models import ModelSettings, ScorerSettings, VisionSettings
from interleave.quotas import QuotaSettings
from interleave.rendering.settings import RenderSettings
from interleave.restructure.planner import PlanSettings
from interleave.screening import ExerciseSettings, ScreenSettings
from interleave.shards import ShardSettings
from interleave.toml_files import load_toml
from interleave.workers.settings import WorkerSettings
from schemas.base import Frozen
from sources import SourceSettings


class Recipe(Frozen):
    limit: PositiveInt | None = Field(
        default=None,
        description="Take a repeatable spread of this many documents, worked examples first.",
    )
    sources: tuple[SourceSettings, ...] = Field(min_length=1)
    quotas: QuotaSettings = QuotaSettings()
    model: ModelSettings = ModelSettings()
    plan: PlanSettings = PlanSettings()
    vision: VisionSettings | None = None
    scorer: ScorerSettings = ScorerSettings()
    screen: ScreenSettings = ScreenSettings()
    exercises: ExerciseSettings = ExerciseSettings()
    gates: GateSettings = GateSettings()
    shards: ShardSettings = ShardSettings()
    budget: BudgetSettings = BudgetSettings()
    safety: SafetySettings = SafetySettings()
    review: ReviewSettings = ReviewSettings()
    render: RenderSettings = RenderSettings()
    workers: WorkerSettings = WorkerSettings()

    def admitting(self) -> list[SourceSettings]:
        """The sources, told which licences to count when they pick the most cited papers."""
        admitted = {"licence_classes": self.screen.licences}
        return [source.model_copy(update=admitted) for source in self.sources]


def load_recipe(path: Path) -> Recipe:
    """A relative path in a recipe starts at the recipe's folder."""
    return anchored(load_toml(path, Recipe), path.parent)


def anchored(recipe: Recipe, folder: Path) -> Recipe:
    moved: Recipe = _anchored(recipe, folder)
    return moved


def _anchored(value: Any, folder: Path, field: str = "") -> Any:
    if isinstance(value, BaseModel):
        given = {
            name: _anchored(getattr(value, name), folder, name) for name in value.model_fields_set
        }
        return value.model_copy(update=given)
    if isinstance(value, tuple):
        return tuple(_anchored(each, folder, field) for each in value)
    if isinstance(value, Path):
        return folder / value.expanduser()
    # These hold either a path or a name on the Hub or in a catalogue.
    if (
        field in ("location", "name", "tokenizer", "metadata_snapshot")
        and (found := folder / Path(value).expanduser()).exists()
    ):
        return str(found.resolve())
    return value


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
    lines += ["", "## To describe figures from their pixels, and to read garbled maths in PDFs:"]
    lines += ["# [vision]", "# name =", "# base_url ="]
    return "\n".join(lines)


def _table(settings: BaseModel) -> list[str]:
    lines = []
    for name, value in settings.model_dump(mode="json").items():
        if description := type(settings).model_fields[name].description:
            prefix = "" if name in settings.model_fields_set else "# "
            shown = "" if value is None else f" {json.dumps(value)}"
            lines += [f"## {description}", f"{prefix}{name} ={shown}"]
    return lines
