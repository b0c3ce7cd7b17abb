"""What a user asks of an export."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from interleave.config.toml_files import validated
from interleave.exports import format_named
from interleave.exports.format import Format
from schemas.errors import InterleaveError
from schemas.licence import LicenceClass
from schemas.mixture import DECISIONS, MixtureSettings


@dataclass(frozen=True)
class Options:
    format: str
    descriptions_only: bool
    shares: Mapping[str, float]
    max_tokens: int | None
    seed: int
    licences: Sequence[str]
    """The licence classes to export. If it is empty, all are exported."""
    tokenizer: str | None
    eos_token: str | None
    row_per_reply: bool

    def __post_init__(self) -> None:
        if not self.kind.tokenised and (self.tokenizer or self.eos_token):
            raise InterleaveError(
                f"{self.format} holds text, so it takes no tokenizer or end token"
            )
        if self.row_per_reply and not self.kind.has_turns:
            raise InterleaveError(
                "a row for each reply needs the format trl, llamafactory or swift"
            )
        if self.max_tokens is not None and self.max_tokens < 1:
            raise InterleaveError(f"the token budget must be at least 1, not {self.max_tokens}")
        _ = self.mixture  # Bad shares are refused before any work.
        classes = get_args(LicenceClass)
        if unknown := [name for name in self.licences if name not in classes]:
            raise InterleaveError(
                f"unknown licence class {unknown[0]}; the classes are: {', '.join(classes)}"
            )

    @cached_property
    def kind(self) -> Format:
        return format_named(self.format)

    @cached_property
    def mixture(self) -> MixtureSettings:
        chosen = {"shares": self.shares, "max_tokens": self.max_tokens, "seed": self.seed}
        return validated(chosen, MixtureSettings, "options")

    @property
    def with_decisions(self) -> bool:
        return self.kind.has_decisions or DECISIONS in self.shares

    def admits(self, licence_class: LicenceClass) -> bool:
        return not self.licences or licence_class in self.licences
