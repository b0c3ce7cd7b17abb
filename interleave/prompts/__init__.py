"""The prompts, each a TOML file of the messages that open every request of its kind."""

from pathlib import Path

from interleave.config.toml_files import load_toml
from schemas.base import Frozen
from schemas.models import Message


class _Prompt(Frozen):
    messages: tuple[Message, ...]


def built_in(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.toml")


def load_prompt(name: str, override: Path | None = None) -> tuple[Message, ...]:
    return load_toml(override or built_in(name), _Prompt).messages
