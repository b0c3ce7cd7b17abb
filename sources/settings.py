"""Which documents to read, and from where."""

from typing import Literal

from pydantic import Field

from schemas.base import Frozen


class SourceSettings(Frozen):
    kind: str = Field(description="The kind of source, such as `openstax`.")
    location: str = Field(description="A folder, a git URL, or a name in the source's catalogue.")
    books: tuple[str, ...] = Field(
        default=(), description="Slugs of the books to read. Empty means all."
    )
    chapters: tuple[int | str, ...] = Field(
        default=(),
        description="Numbers or titles of the chapters to read in each book. Empty means all.",
    )
    forms: tuple[Literal["example", "exercise"], ...] = Field(
        default=("example", "exercise"),
        min_length=1,
        description="Worked examples, exercises that have a solution, or both.",
    )
    licence: str | None = Field(
        default=None,
        description="The SPDX id of your own files. It never overrides a licence that they state.",
    )
