"""The ways in which an image is not made."""

from typing import NamedTuple

from schemas.errors import first_line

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


def cause_of(error: Exception) -> str:
    return first_line(error)[:200] or type(error).__name__
