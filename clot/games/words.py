"""The games' vocabulary, from words.toml."""

import tomllib
from importlib.resources import files

_WORDS = tomllib.loads((files("clot.games") / "words.toml").read_text(encoding="utf-8"))

UNRELATED: list[str] = _WORDS["unrelated"]
THEMES: dict[str, list[str]] = {name: words.split() for name, words in _WORDS["themes"].items()}
