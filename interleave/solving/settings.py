"""How a model is asked to solve."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from clot.model.settings import RuntimeSettings
from interleave.models.settings import ModelSettings
from interleave.solving.tool import CallStyle

Style = Literal[CallStyle, "descriptions", "document"]
"""The last two have pictures as words: in a chat, or as the text that mid-training reads."""
IN_WORDS = "descriptions", "document"


class SolveSettings(RuntimeSettings):
    style: Style | None = None
    instruction: str | None = None
    rounds: NonNegativeInt = 20
    max_tokens: PositiveInt = 2048
    samples: PositiveInt = 1
    temperature: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    seed: NonNegativeInt = 0
    image_splitting: bool | None = None
    model: ModelSettings = ModelSettings()

    @property
    def heat(self) -> float:
        """Greedy samples would all be the same."""
        return 0.7 * (self.samples > 1) if self.temperature is None else self.temperature
