"""Errors whose message is written for the user, as one line that names the cause."""

import re
from typing import Literal


class InterleaveError(Exception):
    """Stops the command: a bad recipe, location, key or model name."""


class RequestError(Exception):
    """Costs one document only. It is never stored, so the next run tries again."""


class PromptTooLongError(RequestError):
    """The text does not fit the model's context. Nothing is cut to make it fit."""


class PostponedError(Exception):
    """The request has no reply yet. Its document waits for a later round or a later run."""

    def __init__(self, code: Literal["budget", "batch"], reason: str) -> None:
        super().__init__(reason)
        self.code = code


def printable(text: str) -> str:
    """Without the control characters by which a source's text could command a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def first_line(error: BaseException) -> str:
    """Of a library's message, which may run to many, or be empty."""
    return str(error).strip().partition("\n")[0]
