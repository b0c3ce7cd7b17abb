"""Encodes whole documents for a trainer that reads token ids."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from interleave.models.tokens import (
    TIKTOKEN,
    loading_tokenizer,
    model_file,
    read_tokenizer,
    tokenizer_file,
)
from schemas.errors import InterleaveError
from schemas.tagged import is_control

_CONFIG = "tokenizer_config.json"
_COPY = "tokenizer"


class TrainingTokenizer:
    def __init__(self, name: str, eos_token: str | None) -> None:
        if name.startswith(TIKTOKEN):
            raise InterleaveError(
                f"trainers cannot load {name}: give the model's own with --tokenizer"
            )
        with loading_tokenizer(name):
            self._tokenizer = read_tokenizer(tokenizer_file(name))
            self._named = _named_tokens(name) | ({"eos_token": eos_token} if eos_token else {})
        if not (eos := self._named.get("eos_token")):
            raise InterleaveError(f"{name} names no end token: give one with --eos-token")
        if (eos_id := self._tokenizer.token_to_id(eos)) is None:
            raise InterleaveError(f"{name} has no token {eos}")
        self._eos: int = eos_id
        self._copy = self._tokenizer.to_str() if Path(name).exists() else None
        self.name = _COPY if self._copy else name
        """What a trainer that runs in the export's folder loads it by."""
        self.size: int = max(self._tokenizer.get_vocab().values()) + 1
        # Some tokenizers do not mark all their control tokens, such as <think>, as special.
        added = (each.content for each in self._tokenizer.get_added_tokens_decoder().values())
        self._tokenizer.add_special_tokens([it for it in added if it == eos or is_control(it)])

    def documents(self, texts: Sequence[str]) -> list[NDArray[np.uint32]]:
        """With the start token if the tokenizer adds one, and with one end token.

        It uses every core, and lets other threads run meanwhile.
        """
        encoded = (each.ids for each in self._tokenizer.encode_batch_fast(list(texts)))
        ended = (ids if ids[-1:] == [self._eos] else [*ids, self._eos] for ids in encoded)
        return [np.array(ids, np.uint32) for ids in ended]

    def save_if_local(self, folder: Path) -> None:
        if self._copy:
            (folder / _COPY).mkdir()
            (folder / _COPY / "tokenizer.json").write_bytes(self._copy.encode())
            config = {"tokenizer_class": "PreTrainedTokenizerFast"} | self._named
            (folder / _COPY / _CONFIG).write_bytes(json.dumps(config).encode())


def _named_tokens(name: str) -> dict[str, str]:
    path = Path(name).with_name(_CONFIG) if Path(name).is_file() else model_file(name, _CONFIG)
    config = json.loads(path.read_bytes()) if path.exists() else {}
    named = {key: config.get(key) for key in ("bos_token", "eos_token", "pad_token")}
    return {key: it["content"] if isinstance(it, dict) else it for key, it in named.items() if it}
