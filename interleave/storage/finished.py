"""Finds a file of a finished run, or says what the folder is instead."""

from pathlib import Path

from interleave.storage.ledger import LEDGER_FILE
from schemas.errors import InterleaveError


def run_file(folder: Path, name: str) -> Path:
    if not (path := folder / name).is_file():
        raise InterleaveError(f"{folder} holds no finished run: {_cause(folder, name)}")
    return path


def _cause(folder: Path, name: str) -> str:
    if not folder.exists():
        return "there is no such folder"
    if (folder / LEDGER_FILE).is_file():
        return f"{name} is missing. If `interleave run` was stopped, the same command finishes it"
    nearby = [folder.parent / name, *sorted(folder.glob(f"*/{name}"))]
    if found := next(filter(Path.is_file, nearby), None):
        return f"did you mean {found.parent}?"
    return "it is a file" if folder.is_file() else f"{name} is missing"
