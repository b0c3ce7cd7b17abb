"""Judged chains, so that a resumed run does not gate them again. It can always be deleted."""

from pathlib import Path

from interleave.storage.database import connect
from interleave.storage.stamps import picture_state, stamp_of
from schemas.document import Document
from schemas.outcome import Outcome
from sources.pieces import picture_files

FORMAT = 1
FILE = "judged.sqlite"
_TABLES = """
    CREATE TABLE judged (key TEXT PRIMARY KEY, outcome TEXT NOT NULL);
    CREATE TABLE settings (stamp TEXT NOT NULL)
"""


def is_final(made: Outcome, document: Document) -> bool:
    """A new warning is of a picture that did not decode, and it may next time."""
    assert made.document, "an outcome keeps its document"
    is_judged = made.status != "failed" and not made.is_waiting
    return is_judged and made.document.warnings == document.warnings


class OutcomeCache:
    def __init__(self, folder: Path, settings: str) -> None:
        """`settings` stamps everything but the document that decides an outcome."""
        self.settings = settings
        self._database = database = connect(folder / FILE, FORMAT, _TABLES)
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        if database.execute("SELECT stamp FROM settings").fetchall() != [(settings,)]:
            database.executescript("BEGIN; DELETE FROM judged; DELETE FROM settings; COMMIT")
            database.execute("INSERT INTO settings VALUES (?)", (settings,))

    def key(self, document: Document) -> str:
        states = [picture_state(each) for each in picture_files(document)]
        return stamp_of(document.model_dump_json(), states)

    def get(self, key: str, document: Document) -> Outcome | None:
        row = self._database.execute("SELECT outcome FROM judged WHERE key = ?", (key,)).fetchone()
        if row is None:
            return None
        made = Outcome.model_validate_json(row[0])
        return made if made.document else made.model_copy(update={"document": document})

    def put(self, key: str, document: Document, made: Outcome) -> None:
        if is_final(made, document):
            same = {"document"} if made.document == document else None
            stored = made.model_dump_json(exclude=same, exclude_defaults=True)
            self._database.execute("INSERT OR REPLACE INTO judged VALUES (?, ?)", (key, stored))

    def close(self) -> None:
        self._database.close()
