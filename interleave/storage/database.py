"""Opens the run folder's SQLite files, each of which carries its format version."""

import sqlite3
from pathlib import Path

from schemas.databases import Database
from schemas.errors import InterleaveError


def connect(path: Path, version: int, tables: str) -> sqlite3.Connection:
    connection = Database(path, isolation_level=None, check_same_thread=False)
    try:
        (found,) = connection.execute("PRAGMA user_version").fetchone()
        if found == 0:
            connection.executescript(f"BEGIN; {tables}; PRAGMA user_version = {version}; COMMIT")
    except sqlite3.DatabaseError as error:
        connection.close()
        raise InterleaveError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error
    if found > version:
        connection.close()
        raise InterleaveError(f"{path} has format {found}, which needs a newer Interleave")
    return connection
