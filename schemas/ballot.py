"""Choices put to people on the review page, and their votes."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import ValidationError

from schemas.base import Frozen
from schemas.errors import InterleaveError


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
    format: Literal[1] = 1


class Vote(Frozen):
    ballot: str
    reviewer: str
    choice: str | None
    """An option's key. None takes an earlier vote back."""
    format: Literal[1] = 1


_Record = TypeVar("_Record", Ballot, Vote)


def ballots_file(folder: Path, name: str) -> Path:
    return folder / "ballots" / f"{name}.jsonl"


def votes_file(folder: Path, name: str) -> Path:
    return folder / "ballots" / f"{name}.votes.jsonl"


def read_ballots(folder: Path, name: str) -> list[Ballot]:
    path = ballots_file(folder, name)
    return list(_records(Ballot, path.read_bytes().split(b"\n"), path))


def read_votes(folder: Path, name: str) -> dict[str, dict[str, str]]:
    """For each ballot, each reviewer's latest choice."""
    path = votes_file(folder, name)
    # What follows the last line break is empty, or a write that was cut short.
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    votes: dict[str, dict[str, str]] = {}
    for vote in _records(Vote, lines, path):
        choices = votes.setdefault(vote.ballot, {})
        choices.pop(vote.reviewer, None)
        if vote.choice is not None:
            choices[vote.reviewer] = vote.choice
    return votes


def _records(shape: type[_Record], lines: Iterable[bytes], path: Path) -> Iterator[_Record]:
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                yield shape.model_validate_json(line)
        except ValidationError:
            raise InterleaveError(
                f"{path}, line {number}, is damaged, or from a newer Interleave"
            ) from None
