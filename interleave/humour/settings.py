"""How jokes and their pictures are screened."""

from pydantic import Field

from interleave.models.settings import Device, ModelSettings, VisionSettings
from schemas.base import Frozen


class SafetySettings(Frozen):
    enabled: bool = Field(
        default=True,
        description="Screen jokes, and what the model writes for them, for explicit content, "
        "violence, offensive language and bias.",
    )
    ask_run_model: bool = Field(
        default=True,
        description="Without [safety.model] and [safety.vision], [model] judges what the "
        "small classifiers do not drop, beside the picture if it sees.",
    )
    model: ModelSettings | None = Field(
        default=None,
        description="A table like [model]. It judges texts in place of the small classifiers.",
    )
    vision: VisionSettings | None = Field(
        default=None,
        description="A table like [vision]. It judges each picture, and each answer beside it.",
    )
    doubtful_above: float = Field(
        default=0.3, ge=0, le=1, description="A classifier's score from which a case needs a vote."
    )
    unsafe_above: float = Field(
        default=0.8, ge=0, le=1, description="The score from which it is dropped without a vote."
    )
    text_encoder: str = Field(
        default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        description="Embeds texts in all three languages: a Hub name or a folder.",
    )
    english_classifier: str = Field(
        default="unitary/toxic-bert", description="Scores English texts for toxicity as well."
    )
    picture_encoder: str = Field(
        default="google/siglip-base-patch16-224", description="A SigLIP model, for pictures."
    )
    device: Device = "auto"

    def run_judges(self, *models: ModelSettings | None) -> tuple[ModelSettings, ...]:
        """Of a run's models, those that judge without being named here. Served ones, if any."""
        is_wanted = self.enabled and self.ask_run_model and not (self.model or self.vision)
        named = tuple(each for each in models if is_wanted and each and each.is_named)
        return tuple(each for each in named if not each.is_embedded) or named
