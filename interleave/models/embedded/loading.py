"""Loads the model that a recipe's settings name."""

from typing import Any

import transformers

from interleave.models.settings import ModelSettings, ScorerSettings
from schemas.pretrained import load_weights


def load_model(
    settings: ModelSettings | ScorerSettings,
    attention: str | None = None,
    kind: Any = transformers.AutoModelForCausalLM,
) -> Any:
    return load_weights(kind, settings.name, settings.device, settings.dtype, attention)
