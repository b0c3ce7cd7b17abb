"""A prompt with people's rated answers: what CLoT trains on."""

from typing import Literal

from schemas.base import Frozen
from schemas.document import Provenance

CONTESTS_FILE = "contests.jsonl"

Task = Literal["T2T", "I2T", "IT2T"]
Language = Literal["en", "zh", "ja"]


class Answer(Frozen):
    text: str
    likes: float | None = None
    """Comparable only within one contest."""


class Contest(Provenance):
    task: Task
    language: Language
    split: Literal["train", "test"]
    question: str = ""
    picture: str | None = None
    """An absolute path, for `schemas.pictures.picture_bytes`."""
    answers: tuple[Answer, ...]
    """The most liked first."""
