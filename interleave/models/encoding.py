"""Continuations as token ids, the same for every scorer. It needs no torch."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from pydantic import BaseModel

from interleave.models.tokens import model_file, shared_tokenizer
from schemas.models import Continuation
from schemas.pretrained import loading


class Pair(NamedTuple):
    context: list[int]
    target: list[int]

    @property
    def tokens(self) -> list[int]:
        return self.context + self.target


class _Config(BaseModel):
    bos_token_id: int | None = None
    eos_token_id: int | list[int] | None = None

    @property
    def start(self) -> int:
        token = self.eos_token_id if self.bos_token_id is None else self.bos_token_id
        return token[0] if isinstance(token, list) else token or 0


class Encoder:
    def __init__(self, name: str) -> None:
        with loading(name):
            config = model_file(name, "config.json").read_bytes()
            self._start = _Config.model_validate_json(config).start
            self._tokenizer = shared_tokenizer(name)

    def encode(self, continuations: Sequence[Continuation]) -> list[Pair]:
        contexts = self._ids({each.context for each in continuations}, special=True)
        targets = self._ids({each.target for each in continuations}, special=False)
        return [
            # The target's first token needs something to follow.
            Pair(contexts[each.context] or [self._start], targets[each.target])
            for each in continuations
        ]

    def _ids(self, texts: set[str], special: bool) -> dict[str, list[int]]:
        # Only this method skips the offsets and frees the GIL. One text at a time spares its pool.
        encode = partial(self._tokenizer.encode_batch_fast, add_special_tokens=special)
        return {text: encode([text])[0].ids for text in texts}
