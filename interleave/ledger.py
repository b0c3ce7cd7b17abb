"""Every model reply and score, stored under the hash of its request as soon as it arrives."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from threading import Lock

from interleave.database import connect
from schemas.models import Chat, ChatRequest, Continuation, Likelihood, Reply, Scorer

FORMAT = 1
LEDGER_FILE = "ledger.sqlite"


class Ledger:
    def __init__(self, path: Path) -> None:
        self._connection = connect(
            path, FORMAT, "CREATE TABLE entries (key BLOB PRIMARY KEY, value TEXT NOT NULL)"
        )
        self._connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        self._lock = Lock()

    def get(self, key: bytes) -> str | None:
        with self._lock:
            row = self._connection.execute("SELECT value FROM entries WHERE key = ?", (key,))
            return next((str(value) for (value,) in row.fetchall()), None)

    def put(self, key: bytes, value: str) -> None:
        with self._lock:
            self._connection.execute("INSERT OR IGNORE INTO entries VALUES (?, ?)", (key, value))

    def close(self) -> None:
        with self._lock:
            self._connection.close()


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


class RecordedChat:
    def __init__(self, chat: Chat, ledger: Ledger, spend: Spend) -> None:
        self._chat = chat
        self._ledger = ledger
        self.identity = chat.identity
        self.concurrency = chat.concurrency
        self.spend = spend

    async def complete(self, request: ChatRequest) -> Reply:
        # Only a cut-off reply depends on the token limit, so a new limit keeps all the others.
        asked = request.model_dump_json(exclude={"max_tokens"})
        finished = _key("chat", self.identity, asked)
        cut_off = _key("chat", self.identity, asked, request.max_tokens)
        if stored := self._ledger.get(finished) or self._ledger.get(cut_off):
            return Reply.model_validate_json(stored)
        reply = await self._chat.complete(request)
        self._ledger.put(cut_off if reply.finish == "length" else finished, reply.model_dump_json())
        self.spend.requests += 1
        self.spend.prompt_tokens += reply.prompt_tokens
        self.spend.completion_tokens += reply.completion_tokens
        return reply

    async def aclose(self) -> None:
        await self._chat.aclose()


class RecordedScorer:
    def __init__(self, scorer: Scorer, ledger: Ledger) -> None:
        self._scorer = scorer
        self._ledger = ledger
        self.identity = scorer.identity

    def check(self) -> None:
        self._scorer.check()

    def score(self, continuations: Sequence[Continuation]) -> list[Likelihood]:
        keys = [_key("score", self.identity, each.context, each.target) for each in continuations]
        missing = {
            key: each
            for key, each in zip(keys, continuations, strict=True)
            if self._ledger.get(key) is None
        }
        if missing:
            for key, score in zip(missing, self._scorer.score([*missing.values()]), strict=True):
                self._ledger.put(key, score.model_dump_json())
        return [Likelihood.model_validate_json(self._ledger.get(key) or "") for key in keys]
