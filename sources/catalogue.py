"""Open books and repositories of designs, each pinned to a commit whose licence was checked."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

Shelf = Literal["openstax", "cnxml", "pretext", "design"]


class Entry(NamedTuple):
    repository: str
    """Its `owner/name` on GitHub."""
    commit: str
    licence: str
    documents: int
    eligible: Sequence[int] = ()
    """Of a book's problems: worked with a figure, worked without one, and only answered."""

    @property
    def has_problems(self) -> bool:
        return any(self.eligible or [self.documents])

    @property
    def url(self) -> str:
        return f"https://github.com/{self.repository}#{self.commit}"


@cache
def shelf(name: Shelf) -> dict[str, Entry]:
    shelves = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {key: Entry(*fields) for key, fields in shelves[name].items()}
