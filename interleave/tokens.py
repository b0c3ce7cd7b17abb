"""Counts tokens with a Hugging Face tokenizer or a tiktoken encoding."""

from collections.abc import Callable
from pathlib import Path

from schemas.errors import InterleaveError

CountTokens = Callable[[str], int]


def token_counter(name: str) -> CountTokens:
    try:
        encoding = name.removeprefix("tiktoken:")
        return _hugging_face(name) if encoding == name else _tiktoken(encoding)
    except Exception as error:  # Both libraries raise many unrelated types, and bare Exception.
        cause = str(error).strip().partition("\n")[0]
        raise InterleaveError(f"cannot load the tokenizer {name}: {cause}") from error


def _tiktoken(name: str) -> CountTokens:
    import tiktoken

    encoding = tiktoken.get_encoding(name)
    return lambda text: len(encoding.encode_ordinary(text))


def _hugging_face(name: str) -> CountTokens:
    from tokenizers import Tokenizer

    file = Path(name, "tokenizer.json") if Path(name).is_dir() else Path(name)
    tokenizer = Tokenizer.from_file(str(file)) if file.exists() else Tokenizer.from_pretrained(name)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))
