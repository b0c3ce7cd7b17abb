"""Loads tokenizers without transformers or torch, and counts tokens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from schemas.errors import InterleaveError, first_line

if TYPE_CHECKING:
    from tokenizers import Tokenizer

CountTokens = Callable[[str], int]

TIKTOKEN = "tiktoken:"


def token_counter(name: str) -> CountTokens:
    with loading_tokenizer(name):
        if name.startswith(TIKTOKEN):
            import tiktoken

            encoding = tiktoken.get_encoding(name.removeprefix(TIKTOKEN))
            return lambda text: len(encoding.encode_ordinary(text))
        tokenizer = shared_tokenizer(name)
    # Only the batch call can skip working out the offsets.
    return lambda text: len(tokenizer.encode_batch_fast([text], add_special_tokens=False)[0])


def shared_tokenizer(name: str) -> "Tokenizer":
    """One copy serves the shards and the scorer, so no caller may change it."""
    file = tokenizer_file(name)
    return _loaded(file, file.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _loaded(file: Path, changed: int) -> "Tokenizer":
    return read_tokenizer(file)


def read_tokenizer(file: Path) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer: Tokenizer = Tokenizer.from_buffer(file.read_bytes())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # Text that quotes a special token means its characters.
    return tokenizer


def tokenizer_file(name: str) -> Path:
    return Path(name).resolve() if Path(name).is_file() else model_file(name, "tokenizer.json")


def model_file(name: str, file: str) -> Path:
    """From a model's folder, or from the Hub. A copy in the cache spares asking the Hub at all."""
    if Path(name).is_dir():
        return Path(name, file).resolve()
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, file)
    return Path(cached if isinstance(cached, str) else hf_hub_download(name, file))


@contextmanager
def loading_tokenizer(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The libraries raise many unrelated types, and bare Exception.
        cause = first_line(error)
        if not (name.startswith(TIKTOKEN) or Path(name).exists()):
            cause = f"there is no such file or folder, and it did not download ({cause})"
        raise InterleaveError(f"cannot load the tokenizer {name}: {cause}") from error


def public_name(model: str) -> str:
    """A model's name on the Hub as it is, and only the last part of a path on this machine."""
    path = PureWindowsPath(model)  # This type splits at either slash.
    return path.name if path.anchor or model.startswith(("~", ".")) else model
