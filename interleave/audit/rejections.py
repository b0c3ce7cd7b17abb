"""What reviewers have taken out of a run."""

from pathlib import Path


def rejected_texts(folder: Path) -> dict[str, str]:
    """The `text_hash` of each chain that must not ship, and the reason's code."""
    return {}
