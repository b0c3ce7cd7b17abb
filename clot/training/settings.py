"""LoRA and optimiser settings."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from clot.model.settings import RuntimeSettings
from schemas.licence import LicenceClass
from schemas.mixture import MixtureSettings

# From the CLoT paper's appendix, which states no schedule, warm-up or number of epochs.
_PAPER = {"learning_rate": 1e-5, "betas": (0.9, 0.95), "epsilon": 1e-8}
PRESETS: dict[str, dict[str, Any]] = {
    "qwen-vl": _PAPER
    | {"weight_decay": 0.1, "batch_size": 64, "rank": 64, "alpha": 16, "dropout": 0.05},
    "cogvlm": _PAPER
    | {"weight_decay": 0.05, "batch_size": 128, "rank": 10, "alpha": 1, "dropout": 0},
}

SAME_RESULT = {"device", "pass_tokens", "features_folder", "checkpointing", "checkpoint_minutes"}
"""These may change between a kill and a resume."""

Beta = Annotated[float, Field(ge=0, lt=1)]
Licences = Annotated[
    tuple[LicenceClass, ...],
    Field(min_length=1, description="The licence classes to train on. No other is read."),
]


class TrainSettings(RuntimeSettings):
    """What every kind of training takes."""

    model_config = ConfigDict(allow_inf_nan=False)

    rank: PositiveInt = Field(
        default=16, description="LoRA's rank. An adapter to start from keeps its own, if higher."
    )
    alpha: PositiveFloat = Field(default=32, description="The update is scaled by alpha / rank.")
    dropout: float = Field(default=0, ge=0, lt=1, description="Dropout on LoRA's inputs.")
    targets: tuple[str, ...] = Field(
        default=(),
        description='Linear layers of the language model, as in ["q_proj", "v_proj"]. '
        "Empty means all but the output layer.",
    )
    learning_rate: PositiveFloat = Field(
        default=2e-4, description="AdamW's peak rate. Gradients are clipped to norm 1."
    )
    betas: tuple[Beta, Beta] = Field(default=(0.9, 0.95), description="AdamW's betas.")
    epsilon: PositiveFloat = Field(default=1e-8, description="AdamW's epsilon.")
    weight_decay: NonNegativeFloat = Field(default=0, description="AdamW's weight decay.")
    schedule: Literal["cosine", "linear", "constant"] = Field(
        default="cosine", description="How the rate falls after the warm-up."
    )
    warmup: float = Field(default=0.03, ge=0, lt=1, description="The share of steps that warm up.")
    epochs: PositiveFloat = Field(default=1, description="Passes over the data.")
    max_steps: PositiveInt | None = Field(
        default=None, description="Train at most this many steps."
    )
    max_length: int = Field(
        default=4096,
        ge=2,
        description="In tokens, pictures included. A longer example is left out and counted. "
        "A longer document is trained in pieces.",
    )
    seed: int = Field(default=0, ge=0, lt=2**32, description="For the order and the first weights.")
    checkpointing: bool | None = Field(
        default=None,
        description="Recompute activations: far less memory, a third more time. "
        "Unset: only on a CUDA GPU that the longest example would not fit otherwise.",
    )
    checkpoint_minutes: NonNegativeFloat = Field(
        default=5, description="How much work a kill can cost."
    )


class TuneSettings(TrainSettings):
    preset: Literal["qwen-vl", "cogvlm"] | None = Field(
        default=None,
        description="The CLoT paper's rank, alpha, dropout, rate, decay and batch for that model. "
        "Other keys override it.",
    )
    batch_size: PositiveInt = Field(
        default=16, description="Examples in a step, over all processes."
    )
    together: PositiveInt = Field(
        default=4,
        description="This many examples of one picture stay together in the shuffle, "
        "so that the language model reads the picture once for them. 1 is a plain shuffle.",
    )

    @model_validator(mode="wrap")
    @classmethod
    def _apply_preset(cls, given: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(given, dict):
            return handler(given)
        settings = handler(PRESETS.get(str(given.get("preset")), {}) | given)
        # The preset's values do not count as set, so that another preset replaces them.
        settings.model_fields_set.intersection_update(given)
        return settings


class SftSettings(TuneSettings):
    image_splitting: bool | None = None
    licences: Licences = ("open",)


class MidtrainSettings(TrainSettings):
    full: bool = Field(
        default=False,
        description="Train the language model's own weights, at 16 bytes each. "
        "The default rate is then 2e-5.",
    )
    batch_tokens: PositiveInt = Field(
        default=8192, description="Tokens in a step, over all processes."
    )
    licences: Licences = ("open",)
    mixture: MixtureSettings = Field(
        default=MixtureSettings(), description="Shares and a budget, in the trained model's tokens."
    )
    validation_tokens: PositiveInt = Field(
        default=200_000, description="Validate on a fixed sample of about this size, at most."
    )

    @model_validator(mode="before")
    @classmethod
    def _slow_down_for_full(cls, given: Any) -> Any:
        full = isinstance(given, dict) and given.get("full") is True
        return {"learning_rate": 2e-5} | given if full else given
