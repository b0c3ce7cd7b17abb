"""What a source yields: a self-contained document, or the reason why it could not be read."""

from typing import Literal

from pydantic import Field

from schemas.base import Frozen
from schemas.chain import Chain, Dependency, Part
from schemas.game import Game

REDRAWN = "Source to redraw, in "
"""Opens markup that only its own program could draw, such as TikZ. That is never run."""
_AS_IT_SAYS = ", as it says “"
_LONGEST_QUOTE = 300


class Block(Frozen):
    """A paragraph-sized piece. Maths is LaTeX between `$` or `$$`; a literal dollar is `\\$`."""

    kind: Literal["text", "heading", "formula", "list", "table", "code", "figure"]
    text: str
    part: Part
    figure: str | None = None
    """The id of the figure that stands here, for kind `figure`."""
    level: int | None = None
    """A heading's depth, from 1, in a paper or a design document."""
    origin: str | None = None
    """`path:first-last@commit` for code that was brought in from the document's repository."""
    crop: str | None = None
    """A picture of this block, where its text came out garbled. A vision model must read it."""


class Figure(Frozen):
    id: str
    label: str
    """What the document's text calls it, such as `Figure 2`. Numbered within the document."""
    caption: str = ""
    description: str = ""
    described_by: Literal["source", "vision"] = "source"
    files: tuple[str, ...] = ()
    """Absolute paths of the picture files that exist."""
    cited_by: tuple[int, ...] = ()
    """Indexes of the blocks whose text mentions the label."""
    markup: str = ""
    """The text that draws it, in place of a file: Mermaid, DOT, ASCII art and their kin."""
    sha256: tuple[str, ...] = ()
    """Of each file, as a run found it. A figure whose pixels are needed must also decode."""


class Provenance(Frozen):
    """Where text came from and on what terms. It travels from document to shard."""

    id: str
    source: str
    section: str
    """Documents with the same section fall in the same split."""
    licence: str
    """An SPDX id, or `unknown`."""
    attribution: str
    origin: str
    """A public URL, or a path relative to the source's folder."""


class Terms(Frozen):
    """What a model needs to judge a work's own terms."""

    licence: str
    """The work's, if it states nothing stricter. Until that is known, a doubt may tighten it."""
    excerpt: str


class Document(Provenance):
    form: Literal["example", "exercise", "paper", "design", "humour", "task", "variant"]
    title: str = ""
    blocks: tuple[Block, ...]
    figures: tuple[Figure, ...] = ()
    answer: str | None = None
    """The final answer, word for word as it stands in the solution. Each part has a line."""
    holes: tuple[str, ...] = ()
    """Content that could not be recovered. A document with a hole makes no chain."""
    warnings: tuple[str, ...] = ()
    """Faults that leave the text whole, such as a missing file for a described picture."""
    graph: tuple[Dependency, ...] = ()
    """In a passage: how the figures of the whole paper or design depend on each other."""
    game: Game | None = Field(default=None, exclude_if=lambda game: game is None)
    """For the form `humour`."""
    chain: Chain | None = Field(default=None, exclude_if=lambda chain: chain is None)
    """A finished chain that needs no writer. Only one of the form `task` needs no critic."""
    terms: Terms | None = Field(default=None, exclude_if=lambda terms: terms is None)
    """Of the paper, design or PDF that it comes from. No outcome keeps them."""

    def under(self, licence: str, quote: str = "") -> "Document":
        """With the licence in its attribution too, and a warning that quotes the reason."""
        warnings = [each for each in self.warnings if each != self.licence_warning]
        if quote:
            warnings.append(f"its licence is {licence}{_AS_IT_SAYS}{quote[:_LONGEST_QUOTE]}”")
        credit = licence.join(self.attribution.rsplit(self.licence, 1))
        changed = {"licence": licence, "attribution": credit, "warnings": tuple(warnings)}
        return self.model_copy(update=changed)

    @property
    def licence_warning(self) -> str:
        opening = f"its licence is {self.licence}{_AS_IT_SAYS}"
        return next((each for each in self.warnings if each.startswith(opening)), "")

    def without_terms(self) -> "Document":
        return self.model_copy(update={"terms": None}) if self.terms else self

    @property
    def given_pixels(self) -> list[str]:
        """The hashes of a table row's pictures, without which its words may be anyone's."""
        given = {each.figure for each in self.blocks if each.part == "problem"}
        figures = self.figures if self.source == "table" else ()
        return [digest for each in figures if each.id in given for digest in each.sha256]

    @property
    def is_narrative(self) -> bool:
        """It argues a case, and has no answer to reach."""
        return self.form in ("paper", "design")


class Unreadable(Frozen):
    """Stands in for input that gave no document, so that it is still counted."""

    id: str
    source: str
    reason: str
    """Names the file and the cause."""


Item = Document | Unreadable


def work_of(id: str) -> str:
    """A passage's id is its paper's or design's, and a number."""
    return id.partition("#")[0]
