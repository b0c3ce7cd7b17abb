"""The method's settings. Each table's type lives beside the code that reads it."""

from pathlib import Path
from typing import Self, TypeVar

from pydantic import Field, model_validator

from clot.candidates import LeapSettings
from clot.data.distractors import DistractorSettings
from clot.data.instructions import InstructionSettings
from clot.execution.context import StageContext
from clot.games.painting import CloudSettings
from clot.judging.evaluation import EvaluateSettings
from clot.model import RuntimeSettings
from clot.refining import RefineSettings
from clot.training import MidtrainSettings, TuneSettings
from schemas.base import Frozen

Settings = TypeVar("Settings", bound=RuntimeSettings)


class Recipe(Frozen):
    model: str | None = Field(
        default=None, description="The start: a Hub name, a model's folder or an adapter's folder."
    )
    contests: Path | None = Field(default=None, description="What `clot prepare` wrote.")
    runs: tuple[Path, ...] = Field(
        default=(), description="Runs to mid-train on. Without any, that is skipped."
    )
    seed: int = Field(default=0, ge=0, description="For every draw outside training.")
    keep_features: bool = Field(
        default=False, description="Keep encoded pictures in the output folder, for later stages."
    )
    runtime: RuntimeSettings = Field(
        default=RuntimeSettings(), description="How every stage runs its model."
    )
    midtrain: MidtrainSettings = Field(
        default=MidtrainSettings(),
        description="Mid-training. `clot midtrain --settings` takes the same keys.",
    )
    distractors: DistractorSettings = Field(
        default=DistractorSettings(), description="The wrong options that models write."
    )
    instructions: InstructionSettings = Field(
        default=InstructionSettings(), description="The instruction data."
    )
    tune: TuneSettings = Field(
        default=TuneSettings(),
        description="Tuning and refining. `clot sft --settings` takes these and `licences`.",
    )
    leap: LeapSettings = Field(
        default=LeapSettings(), description="How candidate answers are written."
    )
    refine: RefineSettings = Field(
        default=RefineSettings(), description="Explorative self-refinement."
    )
    evaluate: EvaluateSettings = Field(
        default=EvaluateSettings(), description="The questions, and who answers them."
    )
    clouds: CloudSettings = Field(
        default=CloudSettings(), description="The Cloud Guessing Game's pictures."
    )

    @model_validator(mode="after")
    def _see_pictures_one_way(self) -> Self:
        for key in "image_splitting", "picture_side":
            if key in self.tune.model_fields_set and getattr(self.tune, key) != getattr(
                self.runtime, key
            ):
                raise ValueError(f"set {key} under [runtime], so that every stage sees alike")
        return self

    def context(self, out: Path | None, progress: bool) -> StageContext:
        runtime = self.runtime
        if out and self.keep_features and not runtime.features_folder:
            runtime = runtime.model_copy(update={"features_folder": out / "features"})
        return StageContext(out, runtime, progress)


def running_as(settings: Settings, context: StageContext) -> Settings:
    """A training takes from [runtime] whatever its own table does not say."""
    shared = {key: value for key, value in context.runtime if key not in settings.model_fields_set}
    return settings.model_copy(update=shared)
