"""A run's settings. Each table's type lives beside the code that reads it."""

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
from schemas.files import Record
from sources.settings import SourceSettings, side_by_side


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
        """The sources, told of each other and of the licences that count among cited papers."""
        admitted = {"licence_classes": self.screen.licences}
        return side_by_side([source.model_copy(update=admitted) for source in self.sources])


def load_recipe(path: Path) -> Recipe:
    """A relative path in a recipe starts at the recipe's folder."""
    return anchored(load_toml(path, Recipe), path.parent)


def anchored(recipe: Record, folder: Path) -> Record:
    moved: Record = _anchored(recipe, folder)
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
