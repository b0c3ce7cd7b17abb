"""What a model is asked, and what it is trained to reply."""

from typing import Literal

from schemas.base import Frozen


class Shown(Frozen):
    """A picture among a turn's text."""

    picture: str
    """A path, for `schemas.pictures.picture_bytes`."""


class Turn(Frozen):
    role: Literal["system", "user", "assistant"]
    parts: tuple[str | Shown, ...]


Conversation = tuple[Turn, ...]


class Question(Frozen):
    prompt: str
    picture: str | None = None
    """A path, for `schemas.pictures.picture_bytes`. It is shown before the prompt."""

    def conversation(self, response: str | None = None) -> Conversation:
        shown = [Shown(picture=self.picture)] if self.picture else []
        asked = Turn(role="user", parts=(*shown, self.prompt))
        return (asked,) if response is None else (asked, Turn(role="assistant", parts=(response,)))


class Example(Question):
    response: str
