"""Reading a finished run."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from interleave.publishing.report import Report, read_report
from interleave.storage.corpus import read_corpus
from schemas.errors import InterleaveError
from schemas.files import user_path
from schemas.outcome import Outcome, Status

__all__ = ["InterleaveError", "outcomes", "report", "show"]


def report(folder: str | Path) -> Report:
    return read_report(user_path(folder))


def outcomes(folder: str | Path, status: Status | None = None) -> Iterator[Outcome]:
    if status and status not in (known := get_args(Status)):
        raise InterleaveError(f"unknown status {status}; the statuses are: {', '.join(known)}")
    with read_corpus(user_path(folder)) as corpus:
        yield from corpus.outcomes(status)


def show(folder: str | Path, id: str | None = None) -> Outcome:
    """One document's chain and verdicts. Without an id, the first accepted one."""
    with read_corpus(user_path(folder)) as corpus:
        if id:
            return corpus.find(id)
        if first := next(corpus.outcomes("accepted"), None):
            return first
    raise InterleaveError(f"{folder} has no accepted chain; `interleave report` says why")
