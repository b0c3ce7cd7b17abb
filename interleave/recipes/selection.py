"""Which documents a run takes, and how many."""

from pathlib import Path

from pydantic import ConfigDict, Field, PositiveInt

from schemas.base import Frozen
from schemas.licence import DERIVABLE, LicenceClass


class QuotaSettings(Frozen):
    """A kind of source of the user's own may have one too."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, PositiveInt] = Field(init=False)

    openstax: PositiveInt | None = Field(
        default=None, description="Accepted chains from OpenStax books. Unset: no limit."
    )
    pretext: PositiveInt | None = Field(default=None, description="From PreTeXt books.")
    pdf: PositiveInt | None = Field(default=None, description="From PDF textbooks.")
    table: PositiveInt | None = Field(default=None, description="From tables.")
    arxiv: PositiveInt | None = Field(default=None, description="From papers.")
    design: PositiveInt | None = Field(default=None, description="From design documents.")
    oogiri: PositiveInt | None = Field(default=None, description="From Oogiri prompts.")
    tasks: PositiveInt | None = Field(
        default=None, description="Generated tasks. Unset: `limit`, or without that, 1,000."
    )
    variants: PositiveInt | None = Field(default=None, description="Variants of textbook chains.")
    decisions: PositiveInt | None = Field(
        default=None,
        multiple_of=2,
        description="Decision samples. They come in pairs from the chains, at no further cost.",
    )
    tokens: dict[str, PositiveInt] = Field(
        default={},
        description="Quotas in tokens of accepted chains, as in { tasks = 200_000_000 }. "
        "A source with both kinds of quota ends at the first that is met.",
    )

    @property
    def counts(self) -> dict[str, int]:
        """Those that are set, of chains and of decision samples."""
        return {name: quota for name, quota in self if isinstance(quota, int)}

    def of(self, source: str) -> int | None:
        return self.counts.get(source)

    def caps(self, source: str) -> bool:
        return source in self.counts or source in self.tokens


class ScreenSettings(Frozen):
    licences: tuple[LicenceClass, ...] = Field(
        default=DERIVABLE,
        description='Licence classes to process. "restricted" is no-derivatives or unknown.',
    )
    duplicate_jaccard: float = Field(
        default=0.8, ge=0.7, le=1, description="Texts at least this alike are duplicates."
    )
    earlier_runs: tuple[Path, ...] = Field(
        default=(), description="Run folders whose accepted chains must not be made again."
    )
    benchmarks: tuple[Path, ...] = Field(
        default=(), description="Files of questions that must stay out of the corpus."
    )


class ExerciseSettings(Frozen):
    solve: bool = Field(
        default=True, description="Have the model solve exercises that print only their answer."
    )
    family_cap: PositiveInt = Field(
        default=3, description="The most exercises that differ only in their numbers and letters."
    )
    keep_unverified: bool = Field(
        default=False,
        description="Also solve exercises whose printed answer only the critic can check.",
    )


class VariantSettings(Frozen):
    per_chain: int = Field(
        default=0,
        ge=0,
        le=30,
        description="New problems to pose from each accepted textbook chain that draws.",
    )
