"""The ways in which an image is not made."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from schemas.errors import PostponedError, PromptTooLongError, RequestError, first_line
from schemas.outcome import WAITING

VERDICTS = ("spec/", "judge/")
"""Only these causes are stored, as the ledger would give the same replies again."""


class Fault(NamedTuple):
    """A worker returns it, as an exception would reach us only as text."""

    cause: str
    reason: str


class ImageError(Exception):
    def __init__(self, cause: str, reason: str) -> None:
        super().__init__(reason)
        self.cause = cause


@contextmanager
def asked() -> Iterator[None]:
    """Turns a request's setback into its image's."""
    try:
        yield
    except PostponedError as error:
        raise ImageError(f"{WAITING}{error.code}", str(error)) from None
    except PromptTooLongError as error:
        raise ImageError("model/too-long", str(error)) from None
    except RequestError as error:
        raise ImageError(f"{WAITING}request", str(error)) from None


def cause_of(error: Exception) -> str:
    return first_line(error)[:200] or type(error).__name__
