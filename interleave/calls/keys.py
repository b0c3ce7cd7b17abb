"""Where the ledger keeps a request's reply."""

from hashlib import sha256
from typing import NamedTuple

from interleave.storage.ledger import Change, Ledger
from schemas.models import ChatRequest, Reply

# With the limit, 64 hexadecimal digits: the longest custom_id that every Batch API takes.
_HASH_BYTES = 24
_STORE = "INSERT OR REPLACE INTO entries VALUES (?, ?)"
EMPTY = "the reply was empty"


class Keys(NamedTuple):
    """Only a cut-off reply depends on the token limit, so a new limit keeps all the others."""

    finished: bytes
    limit: int

    @property
    def cut_off(self) -> bytes:
        return self.finished + self.limit.to_bytes(8)

    @classmethod
    def named(cls, custom_id: str) -> "Keys | None":
        try:
            key = bytes.fromhex(custom_id)
        except ValueError:
            return None
        return cls(key[:_HASH_BYTES], int.from_bytes(key[_HASH_BYTES:]))

    def stored(self, ledger: Ledger, context: int | None) -> Reply | None:
        query = "SELECT value FROM entries WHERE key IN (?, ?, ?) ORDER BY key"
        found = ledger.rows(query, self.finished, self.cut_off, self._cut_prompt(context))
        replies = (Reply.model_validate_json(value) for (value,) in found)
        # Earlier releases stored empty replies.
        return next((reply for reply in replies if not is_empty(reply)), None)

    def entry(self, reply: Reply) -> Change:
        key = self.cut_off if reply.finish == "length" else self.finished
        return _STORE, (key, reply.model_dump_json())

    def entry_for_cut_prompt(self, reply: Reply, context: int | None) -> Change:
        """It holds until the recipe states another context."""
        return _STORE, (self._cut_prompt(context), reply.model_dump_json())

    def _cut_prompt(self, context: int | None) -> bytes:
        return self.finished + f"cut at {context}".encode()


def is_empty(reply: Reply) -> bool:
    return reply.finish == "stop" and not (reply.text.strip() or reply.call)


def keys_of(identity: str, request: ChatRequest, limit: int) -> Keys:
    asked = request.model_dump_json(exclude={"max_tokens"})
    return Keys(sha256(f"chat\0{identity}\0{asked}".encode()).digest()[:_HASH_BYTES], limit)
