"""Counts and encodes tokens, with a Hugging Face tokenizer or a tiktoken encoding."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from schemas.errors import InterleaveError, first_line

if TYPE_CHECKING:
    from tokenizers import Tokenizer

CountTokens = Callable[[str], int]

_CONFIG = "tokenizer_config.json"


def token_counter(name: str) -> CountTokens:
    with _loading(name):
        if name.startswith("tiktoken:"):
            import tiktoken

            encoding = tiktoken.get_encoding(name.removeprefix("tiktoken:"))
            return lambda text: len(encoding.encode_ordinary(text))
        tokenizer = _hugging_face(name)
    # Only the batch call can skip working out the offsets.
    return lambda text: len(tokenizer.encode_batch_fast([text], add_special_tokens=False)[0])


def public_name(model: str) -> str:
    """A model's name on the Hub as it is, and only the last part of a path on this machine."""
    path = PureWindowsPath(model)  # This type splits at either slash.
    return path.name if path.anchor or model.startswith(("~", ".")) else model


class TrainingTokenizer:
    """Encodes whole documents for a trainer that reads token ids."""

    def __init__(self, name: str, eos_token: str | None, is_control: Callable[[str], bool]) -> None:
        if name.startswith("tiktoken:"):
            raise InterleaveError(
                f"trainers cannot load {name}: give the model's own with --tokenizer"
            )
        with _loading(name):
            self._tokenizer = _hugging_face(name)
            self._named = _named_tokens(name) | ({"eos_token": eos_token} if eos_token else {})
        if not (eos := self._named.get("eos_token")):
            raise InterleaveError(f"{name} names no end token: give one with --eos-token")
        if (eos_id := self._tokenizer.token_to_id(eos)) is None:
            raise InterleaveError(f"{name} has no token {eos}")
        self._eos: int = eos_id
        self._saved = self._tokenizer.to_str() if Path(name).exists() else None
        self.name = "tokenizer" if self._saved else name
        """What a trainer that runs in the export's folder loads it by."""
        self.size: int = max(self._tokenizer.get_vocab().values()) + 1
        # Some tokenizers do not mark all their control tokens, such as <think>, as special.
        added = (each.content for each in self._tokenizer.get_added_tokens_decoder().values())
        self._tokenizer.add_special_tokens([it for it in added if it == eos or is_control(it)])

    def documents(self, texts: Sequence[str]) -> Iterator[list[int]]:
        """With the start token if the tokenizer adds one, and with one end token."""
        for encoding in self._tokenizer.encode_batch_fast(list(texts)):
            ids = encoding.ids
            yield ids if ids[-1:] == [self._eos] else [*ids, self._eos]

    def save_if_local(self, folder: Path) -> None:
        if self._saved:
            (folder / self.name).mkdir()
            (folder / self.name / "tokenizer.json").write_bytes(self._saved.encode())
            config = {"tokenizer_class": "PreTrainedTokenizerFast"} | self._named
            (folder / self.name / _CONFIG).write_bytes(json.dumps(config).encode())


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Both libraries raise many unrelated types, and bare Exception.
        cause = first_line(error)
        raise InterleaveError(f"cannot load the tokenizer {name}: {cause}") from error


def _hugging_face(name: str) -> "Tokenizer":
    from tokenizers import Tokenizer

    file = Path(name, "tokenizer.json") if Path(name).is_dir() else Path(name)
    tokenizer = Tokenizer.from_file(str(file)) if file.exists() else Tokenizer.from_pretrained(name)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # Text that quotes a special token means its characters.
    return tokenizer


def _named_tokens(name: str) -> dict[str, str]:
    from huggingface_hub import hf_hub_download

    path = Path(name)
    if path.exists():
        path = (path if path.is_dir() else path.parent) / _CONFIG
    else:
        path = Path(hf_hub_download(name, _CONFIG))
    config = json.loads(path.read_bytes()) if path.exists() else {}
    named = {key: config.get(key) for key in ("bos_token", "eos_token", "pad_token")}
    return {key: it["content"] if isinstance(it, dict) else it for key, it in named.items() if it}
