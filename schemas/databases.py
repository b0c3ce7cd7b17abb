"""SQLite connections whose errors name the file, and the cause behind "disk I/O error"."""

import sqlite3
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import Any, Literal, TypeVar

T = TypeVar("T")

_OF_THE_DISK = sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN
_TRIAL_BYTES = 4 << 20


class Database(sqlite3.Connection):
    """An empty path is a temporary file."""

    def __init__(self, path: Path | Literal[""], **options: Any) -> None:
        self._path = path or Path(gettempdir(), "a temporary database")
        self._explained(lambda: sqlite3.Connection.__init__(self, path, **options))

    def execute(self, *arguments: Any) -> sqlite3.Cursor:
        return self._explained(super().execute, *arguments)

    def executemany(self, *arguments: Any) -> sqlite3.Cursor:
        return self._explained(super().executemany, *arguments)

    def executescript(self, *arguments: Any) -> sqlite3.Cursor:
        return self._explained(super().executescript, *arguments)

    def commit(self) -> None:
        self._explained(super().commit)

    def __exit__(self, *arguments: Any) -> Literal[False]:
        return self._explained(super().__exit__, *arguments)

    def _explained(self, action: Callable[..., T], *arguments: Any) -> T:
        try:
            return action(*arguments)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF in _OF_THE_DISK:
                error.args = (f"{self._path}: {_cause(self._path.parent) or error}",)
            raise


def _cause(folder: Path) -> str | None:
    """SQLite hides the system's error, so a write of our own draws it out."""
    try:
        with TemporaryFile(dir=folder) as file:
            file.write(bytes(_TRIAL_BYTES))
    except OSError as error:
        return error.strerror
    return None
