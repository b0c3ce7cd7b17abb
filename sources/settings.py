"""Which documents to read, and from where."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from schemas.base import Frozen
from schemas.errors import InterleaveError
from schemas.game import Language, Task
from schemas.licence import DERIVABLE, LicenceClass
from schemas.plugins import registered
from sources.kinds import READERS, kinds

Column = Literal[
    "answer", "picture", "description",
    "likes", "question", "contest", "task", "language",
    "problem", "solution", "choices", "context", "licence", "attribution", "id", "split",
]  # fmt: skip

_READ_ONLY_BY = {
    **dict.fromkeys(("books", "chapters"), ("openstax",)),
    "forms": ("openstax", "pdf", "pretext"),
    **dict.fromkeys(("metadata_snapshot", "metadata_url", "arxiv_url"), ("arxiv",)),
    **dict.fromkeys(("citations_url", "citations_key_env"), ("arxiv",)),
    "drafts": ("pretext",),
    "columns": ("oogiri", "table"),
    **dict.fromkeys(("tasks", "test_share"), ("oogiri",)),
    "languages": ("oogiri", "tasks"),
    **dict.fromkeys(("seed", "levels", "pictures"), ("tasks",)),
}
"""The kinds of source that read each setting. All read those that are not here."""


class SourceSettings(Frozen):
    kind: str = Field(description=f"One of {', '.join(READERS)}, or a name for your own.")
    location: str = Field(
        min_length=1, description="A file, a folder, a git URL, or a name that the source knows."
    )
    reader: str | None = Field(
        default=None, description="For a kind of your own: its `read` function, as `module:name`."
    )
    options: dict[str, Any] = Field(default={}, description="Any settings for that function.")
    books: tuple[str, ...] = Field(
        default=(), description="For openstax: slugs of the books to read. Empty means all."
    )
    chapters: tuple[int | str, ...] = Field(
        default=(),
        description="For openstax: numbers or titles of the chapters to read. Empty means all.",
    )
    forms: tuple[Literal["example", "exercise"], ...] = Field(
        default=("example", "exercise"),
        min_length=1,
        description="For textbooks: worked examples, exercises that have a solution, or both.",
    )
    drafts: bool = Field(
        default=False,
        description="For pretext: also read the chapters that the main file does not include.",
    )
    licence: str | None = Field(
        default=None,
        description="The SPDX id of your own files. It never overrides a licence that they state.",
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
    columns: dict[Column, str] = Field(
        default={},
        description='For oogiri: your column names, as in { answer = "Entry", likes = "Laughs" }.'
        " The others are question, picture, contest, description, task and language."
        " For table: problem, solution, answer, choices, context, picture, description, licence,"
        " attribution, id and split.",
    )
    languages: tuple[Language, ...] = Field(
        default=("en", "zh", "ja"),
        min_length=1,
        description="For oogiri: the languages to keep. For tasks: those to write, of en and zh.",
    )
    tasks: tuple[Task, ...] = Field(
        default=("T2T", "I2T", "IT2T"), min_length=1, description="For oogiri: the games to keep."
    )
    test_share: float = Field(
        default=0.05,
        ge=0,
        le=1,
        description="For oogiri: the share of prompts that are kept out of all training data.",
    )
    seed: int = Field(default=0, description="For tasks: another seed gives other instances.")
    levels: tuple[Literal[1, 2, 3, 4, 5], ...] = Field(
        default=(1, 2, 3, 4, 5),
        min_length=1,
        description="For tasks: the difficulties to make. Level 1 is solved in words.",
    )
    pictures: Path | None = Field(
        default=None,
        description="For tasks: a folder of your pictures for jigsaw and search, "
        "with a COCO file if they have boxes.",
    )
    beside: tuple["SourceSettings", ...] = Field(default=(), exclude=True, repr=False)
    """The recipe's other sources, whose test prompts this one must not give away."""
    licence_classes: tuple[LicenceClass, ...] = Field(default=DERIVABLE, exclude=True)
    """The classes that the recipe admits. arXiv's most cited papers are counted among them."""
    recipe_limit: int | None = Field(default=None, exclude=True)
    """A source need not fetch or assemble more documents than this."""
    held_out: bool = Field(default=False, exclude=True)
    """For scoring a model: if a table holds files or rows out of training, it gives only those."""

    @property
    def is_generated(self) -> bool:
        return self.kind == "tasks"

    @staticmethod
    def is_read(name: str, kind: str) -> bool:
        """Whether a kind of ours does anything with a setting."""
        return name not in ("reader", "options") and kind in _READ_ONLY_BY.get(name, (kind,))

    @model_validator(mode="before")
    @classmethod
    def _known(cls, given: Any) -> Any:
        """An entry point is written out, so that a stored run opens without its package."""
        if not isinstance(given, dict) or not isinstance(given.get("kind"), str):
            return given
        given = given | {"kind": (kind := given["kind"].strip().lower())}
        if given.get("reader"):
            if kind in (*READERS, "variants", "decisions", "tokens") or not kind.isidentifier():
                raise ValueError(f"a source with a reader needs a kind of its own, not {kind!r}")
        elif kind not in READERS:
            if kind not in registered("sources"):
                raise ValueError(
                    f"unknown source kind {kind!r}; the kinds are {', '.join(kinds())}"
                )
            given["reader"] = registered("sources")[kind]
        return given

    def refuse_ignored(self) -> None:
        """Not a validator, because a stored run whose recipe has such a setting must still open."""
        if self.reader:
            return
        if self.options:
            raise InterleaveError("`options` is only for a source with a `reader`, so remove it")
        for name, readers in _READ_ONLY_BY.items():
            is_set = getattr(self, name) != SourceSettings.model_fields[name].default
            if is_set and self.kind not in readers:
                raise InterleaveError(
                    f"`{name}` does nothing for the {self.kind} source, so remove it; "
                    f"it is for {' and '.join(readers)}"
                )


def side_by_side(sources: Sequence[SourceSettings]) -> list[SourceSettings]:
    """Tells each source of the others."""
    return [
        each.model_copy(update={"beside": tuple(other for other in sources if other is not each)})
        for each in sources
    ]
