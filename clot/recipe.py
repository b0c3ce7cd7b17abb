"""The method's settings. Each table's type lives beside the code that reads it."""

from pathlib import Path
from typing import Self, TypeVar

from pydantic import Field, model_validator

from clot.data.distractors import DistractorSettings
from clot.data.instructions import InstructionSettings
from clot.games.painting import CloudSettings
from clot.judging.evaluation import EvaluateSettings
from clot.leaping import LeapingSettings
from clot.model import LeapSettings
from clot.refining import RefineSettings
from clot.training import MidtrainSettings, TuneSettings
from clot.workshop import Workshop
from schemas.base import Frozen

Settings = TypeVar("Settings", bound=LeapSettings)


class Recipe(Frozen):
    model: str | None = Field(
        default=None, description="The start: a Hub name, a model's folder or an adapter's folder."
    )
    contests: Path | None = Field(default=None, description="What `clot prepare` wrote.")
    runs: tuple[Path, ...] = Field(default=(), description="Runs to mid-train on. None skips it.")
    seed: int = Field(default=0, ge=0, description="For every draw outside training.")
    keep_features: bool = Field(
        default=False, description="Keep encoded pictures in the output folder, for later stages."
    )
    runtime: LeapSettings = LeapSettings()
    midtrain: MidtrainSettings = MidtrainSettings()
    distractors: DistractorSettings = DistractorSettings()
    instructions: InstructionSettings = InstructionSettings()
    tune: TuneSettings = TuneSettings()
    leap: LeapingSettings = LeapingSettings()
    refine: RefineSettings = RefineSettings()
    evaluate: EvaluateSettings = EvaluateSettings()
    clouds: CloudSettings = CloudSettings()

    @model_validator(mode="after")
    def _see_pictures_one_way(self) -> Self:
        for key in "image_splitting", "picture_side":
            if key in self.tune.model_fields_set and getattr(self.tune, key) != getattr(
                self.runtime, key
            ):
                raise ValueError(f"set {key} under [runtime], so that every stage sees alike")
        return self

    def workshop(self, out: Path | None, progress: bool) -> Workshop:
        runtime = self.runtime
        if out and self.keep_features and not runtime.features_folder:
            runtime = runtime.model_copy(update={"features_folder": out / "features"})
        return Workshop(out, runtime, progress)


def running_as(settings: Settings, workshop: Workshop) -> Settings:
    """A training takes from [runtime] whatever its own table does not say."""
    shared = {key: value for key, value in workshop.runtime if key not in settings.model_fields_set}
    return settings.model_copy(update=shared)
