"""What a humour document holds beyond its text: the kind of game, and people's rated answers."""

from typing import Literal

from schemas.base import Frozen

Task = Literal["T2T", "I2T", "IT2T"]
Language = Literal["en", "zh", "ja"]
LANGUAGE_NAMES: dict[Language, str] = {"en": "English", "zh": "Chinese", "ja": "Japanese"}


class Answer(Frozen):
    text: str
    likes: float | None = None
    """Comparable only within one contest."""


class Omission(Frozen):
    """Rows that gave no answer, so that they are still counted."""

    cause: str
    reason: str
    rows: int = 1


class Game(Frozen):
    task: Task
    language: Language
    split: Literal["train", "test"]
    answers: tuple[Answer, ...]
    """The most liked first. Empty if every row is omitted."""
    omitted: tuple[Omission, ...] = ()

    def without_answers(self, cause: str, reason: str) -> "Game":
        if not self.answers:
            return self
        lost = Omission(cause=cause, reason=reason, rows=len(self.answers))
        return self.model_copy(update={"answers": (), "omitted": (*self.omitted, lost)})
