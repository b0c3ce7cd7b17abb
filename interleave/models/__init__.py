"""Model clients. Importing this package loads neither torch nor openai."""

from interleave.models.embedded.chat import EmbeddedChat
from interleave.models.embedded.scorer import EmbeddedScorer
from interleave.models.server.chat import ServerChat
from interleave.models.server.scorer import ServerScorer
from interleave.models.settings import ModelSettings, ScorerSettings, VisionSettings
from schemas.errors import InterleaveError
from schemas.models import Chat

__all__ = [
    "ModelSettings",
    "ScorerSettings",
    "VisionSettings",
    "open_chat",
    "open_scorer",
]


def open_chat(settings: ModelSettings) -> Chat:
    """Nothing is loaded or contacted until the first request."""
    if not settings.name:
        raise InterleaveError(
            "no model is named: give --model, or a name in each model's table of the recipe"
        )
    if settings.base_url is None:
        return EmbeddedChat(settings)
    return ServerChat(settings, settings.base_url)


def open_scorer(settings: ScorerSettings) -> EmbeddedScorer | ServerScorer:
    """Nothing is loaded or contacted until `check` or the first score."""
    if settings.base_url is None:
        return EmbeddedScorer(settings)
    return ServerScorer(settings, settings.base_url)
