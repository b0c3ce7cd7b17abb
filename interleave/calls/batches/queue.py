"""The ledger's record of batches and of the requests in them.

A batch is a draft until it may have left this machine. Drafts do not outlive their process, so
what a changed recipe no longer asks is never sent.
"""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from time import time
from typing import NamedTuple

from interleave.calls.account import Account, Charge, Tariff
from interleave.calls.keys import Keys
from interleave.calls.prices import Usage

FOLDER = "batches"
_PAGE = 500
_TABLES = (
    """CREATE TABLE IF NOT EXISTS batches (name TEXT PRIMARY KEY, model TEXT, route TEXT,
    created INT, file_id TEXT, batch_id TEXT)""",
    """CREATE TABLE IF NOT EXISTS queued (key BLOB PRIMARY KEY, batch TEXT, charge INT, fewest INT,
    reply_limit INT)""",
    "CREATE INDEX IF NOT EXISTS queued_by_batch ON queued (batch)",
    # This process's only, so that the next run tries again.
    """CREATE TEMP TABLE IF NOT EXISTS setbacks (key BLOB PRIMARY KEY, tries INT, too_long INT,
    reason TEXT)""",
    "DELETE FROM setbacks",
)
_QUEUED = """SELECT key, reply_limit, fewest, charge, prompt, completion
    FROM queued JOIN charges ON charge = id WHERE batch = ?"""


class Batch(NamedTuple):
    name: str
    model: str
    route: str
    """draft, api or files."""
    created: int
    file_id: str | None = None
    """The uploaded file; for the files route, the results file once some of it is taken."""
    batch_id: str | None = None


class Queued(NamedTuple):
    keys: Keys
    fewest: int
    held: Charge


class Setback(NamedTuple):
    tries: int
    too_long: bool
    reason: str


class Queue:
    def __init__(self, account: Account, folder: Path) -> None:
        self.folder = folder / FOLDER
        self._account = account
        self._journal = account.journal
        self._ledger = account.journal.ledger
        self._ledger.write((table, ()) for table in _TABLES)
        self.drop_drafts()

    def requests_file(self, batch: Batch) -> Path:
        draft = ".partial" if batch.route == "draft" else ""
        return self.folder / f"{batch.name}.requests.jsonl{draft}"

    def results_file(self, batch: Batch) -> Path:
        return self.folder / f"{batch.name}.results.jsonl"

    def new_draft(self, model: str) -> Batch:
        self.folder.mkdir(exist_ok=True)
        # A name is used again, so results for a requests file that was moved away still fit.
        taken = {name for (name,) in self._ledger.rows("SELECT name FROM batches")}
        taken |= {path.name.partition(".")[0] for path in self.folder.iterdir()}
        name = next(f"{number:04}" for number in count(1) if f"{number:04}" not in taken)
        self.record(batch := Batch(name, model, "draft", int(time())))
        self._account.open_batches.add(batch.name)
        return batch

    def record(self, batch: Batch) -> None:
        self._journal.add(("INSERT OR REPLACE INTO batches VALUES (?, ?, ?, ?, ?, ?)", batch))
        self._journal.commit()
        self._ledger.sync()

    def is_empty(self) -> bool:
        return not self._ledger.rows("SELECT 1 FROM batches LIMIT 1")

    def sent(self, model: str) -> list[Batch]:
        query = "SELECT * FROM batches WHERE model = ? AND route != 'draft' ORDER BY created"
        return [Batch(*row) for row in self._ledger.rows(query, model)]

    def add(self, batch: Batch, item: Queued) -> None:
        values = item.keys.finished, batch.name, item.held.id, item.fewest, item.keys.limit
        self._journal.add(("INSERT INTO queued VALUES (?, ?, ?, ?, ?)", values))

    def batch_of(self, keys: Keys) -> Batch | None:
        query = "SELECT batches.* FROM queued JOIN batches ON batch = name WHERE key = ?"
        return next((Batch(*row) for row in self._ledger.rows(query, keys.finished)), None)

    def size(self, batch: Batch) -> int:
        return int(
            self._ledger.rows("SELECT count(*) FROM queued WHERE batch = ?", batch.name)[0][0]
        )

    def find(self, batch: Batch, keys: Keys, tariff: Tariff) -> Queued | None:
        found = self._items(f"{_QUEUED} AND key = ?", tariff, batch.name, keys.finished)
        return next((item for item in found if item.keys == keys), None)

    def remaining(self, batch: Batch, tariff: Tariff) -> Iterator[Queued]:
        """The caller removes each."""
        self._journal.commit()
        while page := list(self._items(f"{_QUEUED} LIMIT {_PAGE}", tariff, batch.name)):
            yield from page
            self._journal.commit()

    def remove(self, item: Queued) -> None:
        self._journal.add(("DELETE FROM queued WHERE key = ?", (item.keys.finished,)))

    def close(self, batch: Batch) -> None:
        self._journal.add(("DELETE FROM batches WHERE name = ?", (batch.name,)))
        self._journal.commit()
        self._account.open_batches.discard(batch.name)

    def setback(self, keys: Keys) -> Setback | None:
        query = "SELECT tries, too_long, reason FROM setbacks WHERE key = ?"
        return next((Setback(*row) for row in self._ledger.rows(query, keys.finished)), None)

    def set_back(self, keys: Keys, setback: Setback) -> None:
        change = """INSERT INTO setbacks VALUES (?, ?, ?, ?) ON CONFLICT (key) DO UPDATE
            SET tries = tries + excluded.tries, too_long = excluded.too_long,
            reason = excluded.reason"""
        self._journal.add((change, (keys.finished, *setback)))

    def drop_drafts(self) -> None:
        """Only before the account is counted, or after its last use."""
        self._journal.flush()
        for row in self._ledger.rows("SELECT * FROM batches WHERE route = 'draft'"):
            draft, held = Batch(*row), "SELECT charge FROM queued WHERE batch = ?"
            self.requests_file(draft).unlink(missing_ok=True)
            self._journal.add(
                (f"DELETE FROM charges WHERE id IN ({held})", (draft.name,)),
                ("DELETE FROM queued WHERE batch = ?", (draft.name,)),
            )
            # A kill may have come between the file's renaming and its record.
            self.requests_file(draft._replace(route="files")).unlink(missing_ok=True)
            self.close(draft)

    def _items(self, query: str, tariff: Tariff, *values: object) -> Iterator[Queued]:
        for key, limit, fewest, charge, prompt, completion in self._ledger.rows(query, *values):
            worst = Usage(prompt, completion, batched=True, sure=False)
            yield Queued(Keys(key, limit), fewest, Charge(charge, tariff, worst))
