"""Which documents to read, and from where."""

from typing import Literal

from pydantic import Field

from schemas.base import Frozen
from schemas.licence import LicenceClass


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
    licence_classes: tuple[LicenceClass, ...] = Field(
        default=("open", "share-alike", "non-commercial"),
        description="The classes among which arXiv's most cited papers are counted."
        " A run fills it in from the recipe.",
    )
    metadata_snapshot: str | None = Field(
        default=None,
        description="A local arxiv-metadata-oai-snapshot.json, read in place of `metadata_url`.",
    )
    metadata_url: str = Field(
        default="https://oaipmh.arxiv.org/oai",
        description="The OAI-PMH service that states each arXiv paper's licence.",
    )
    arxiv_url: str = Field(
        default="https://export.arxiv.org", description="The host that serves arXiv's sources."
    )
    citations_url: str = Field(
        default="https://api.semanticscholar.org/graph/v1",
        description="The Semantic Scholar API that counts citations.",
    )
    citations_key_env: str = Field(
        default="S2_API_KEY",
        description="The environment variable that holds its key, which is optional.",
    )
