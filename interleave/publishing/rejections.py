"""What reviewers have taken out of a run."""

from pathlib import Path

from interleave.storage.reviews import faults_of, read_reviews


def rejected_texts(folder: Path) -> dict[str, str]:
    """The `text_hash` of each chain that must not ship, and the reason's code."""
    panels = read_reviews(folder).items()
    return {text: faults[0] for text, panel in panels if (faults := faults_of(panel))}
