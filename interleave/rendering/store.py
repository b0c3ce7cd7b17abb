"""A run's pictures."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from schemas.outcome import Outcome


class StoredImage(NamedTuple):
    path: Path
    """A PNG in the run's folder, named by its hash."""
    spec: str | None
    """The JSON that drew it. None for a source's figure."""


class ImageStore:
    def of(self, outcome: Outcome) -> dict[int, StoredImage]:
        """By step id. An image that failed, or has not been drawn, is absent."""
        return {}


@contextmanager
def read_images(folder: Path) -> Iterator[ImageStore]:
    """Empty if the run has not been rendered."""
    yield ImageStore()
