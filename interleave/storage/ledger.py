"""Every model reply and score, stored under the hash of its request as soon as it arrives."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any

from interleave.storage.database import connect
from schemas.models import Continuation, Likelihood, Scorer

FORMAT = 1
LEDGER_FILE = "ledger.sqlite"

Change = tuple[str, tuple[object, ...]]
"""A statement and its values."""


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection = connect(
            path, FORMAT, "CREATE TABLE entries (key BLOB PRIMARY KEY, value TEXT NOT NULL)"
        )
        self._connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        self._lock = Lock()

    def get(self, key: bytes) -> str | None:
        found = self.rows("SELECT value FROM entries WHERE key = ?", key)
        return found[0][0] if found else None

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._connection.execute(query, values).fetchall()

    def write(self, changes: Iterable[Change]) -> None:
        """All of them or none."""
        with self._lock, self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            for change in changes:
                self._connection.execute(*change)

    def sync(self) -> None:
        """What is written survives a kill. This makes it survive a power cut."""
        self.rows("PRAGMA wal_checkpoint(FULL)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()


def entry(key: bytes, value: str) -> Change:
    return "INSERT OR IGNORE INTO entries VALUES (?, ?)", (key, value)


def _key(*parts: object) -> bytes:
    return sha256(json.dumps(parts).encode()).digest()


@dataclass
class Spend:
    """What this invocation paid for. Replies from the ledger are free."""

    requests: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    cost: float = 0


class RecordedScorer:
    def __init__(self, scorer: Scorer, ledger: Ledger) -> None:
        self._scorer = scorer
        self._ledger = ledger
        self.identity = scorer.identity

    def check(self) -> None:
        self._scorer.check()

    def score(self, continuations: Sequence[Continuation]) -> list[Likelihood]:
        keys = [_key("score", self.identity, each.context, each.target) for each in continuations]
        known = {
            key: Likelihood.model_validate_json(stored)
            for key in keys
            if (stored := self._ledger.get(key))
        }
        pairs = zip(keys, continuations, strict=True)
        if missing := {key: each for key, each in pairs if key not in known}:
            known.update(zip(missing, self._scorer.score([*missing.values()]), strict=True))
            self._ledger.write(entry(key, known[key].model_dump_json()) for key in missing)
        return [known[key] for key in keys]
