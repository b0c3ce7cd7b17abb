"""Writing a run in the formats of trainers."""

from pathlib import Path

from interleave.exports import FORMATS
from schemas.errors import InterleaveError

__all__ = ["export"]


def export(folder: str | Path, format: str, out: str | Path) -> int:
    """Returns the number of chains written."""
    if format not in FORMATS:
        raise InterleaveError(f"unknown format {format}; the formats are: {', '.join(FORMATS)}")
    return FORMATS[format](Path(folder), Path(out))
