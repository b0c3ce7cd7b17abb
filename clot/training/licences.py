"""Which licence classes a training reads. Each is a folder of its own."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args

from schemas.errors import InterleaveError
from schemas.licence import LicenceClass


def choose_files(
    files_of: Callable[[LicenceClass], list[Path]], chosen: Sequence[LicenceClass], absent: str
) -> tuple[list[Path], list[str]]:
    """The chosen classes' files, and a note on each class that is left out or missing."""
    found = {name: files for name in get_args(LicenceClass) if (files := files_of(name))}
    if not found:
        raise InterleaveError(absent)
    notes = [
        f"the {name} data is left out: --licence {name}, or the setting licences, admits it"
        for name in found
        if name not in chosen
    ] + [f"there is no {name} data" for name in chosen if name not in found]
    if not (files := [file for name in found if name in chosen for file in found[name]]):
        raise InterleaveError("; ".join(notes))
    return files, notes
