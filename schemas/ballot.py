"""Choices put to people on the review page, and their votes."""

from pathlib import Path

from schemas.base import Frozen


class Option(Frozen):
    key: str
    text: str


class Ballot(Frozen):
    id: str
    """Changes whenever what is shown changes, so that a vote never moves to other content."""
    question: str
    text: str = ""
    picture: str | None = None
    """For `schemas.pictures.picture_bytes`."""
    options: tuple[Option, ...]
    blind: bool = False
    """Shuffle the options, and never send their keys to the page."""


class Vote(Frozen):
    ballot: str
    reviewer: str
    choice: str | None
    """An option's key. None takes an earlier vote back."""


def ballots_file(folder: Path, name: str) -> Path:
    return folder / "ballots" / f"{name}.jsonl"


def votes_file(folder: Path, name: str) -> Path:
    return folder / "ballots" / f"{name}.votes.jsonl"


def read_votes(folder: Path, name: str) -> dict[str, dict[str, str]]:
    """For each ballot, each reviewer's latest choice."""
    path = votes_file(folder, name)
    # What follows the last line break is empty, or a write that was cut short.
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    votes: dict[str, dict[str, str]] = {}
    for vote in map(Vote.model_validate_json, lines):
        choices = votes.setdefault(vote.ballot, {})
        choices.pop(vote.reviewer, None)
        if vote.choice is not None:
            choices[vote.reviewer] = vote.choice
    return votes
