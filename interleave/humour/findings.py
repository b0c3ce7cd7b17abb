"""What a judge says of one text or picture."""

from pathlib import Path
from typing import Literal, NamedTuple

from schemas.models import Reply

LABELS = "explicit content", "violence", "offensive language", "bias"
EXAMPLES = Path(__file__).parents[1] / "prompts" / "safety_examples.toml"
UNREAD = "the picture holds writing, which the classifiers cannot read"


class Score(NamedTuple):
    value: float
    """From 0 to 1."""
    label: str
    blind_spot: str = ""
    """Why a low score proves nothing."""


class Finding(NamedTuple):
    ruling: Literal["safe", "doubtful", "unsafe"]
    reason: str = ""
    reply: Reply | None = None
