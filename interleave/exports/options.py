"""What a user asks of an export."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import get_args

from interleave.config.toml_files import validated
from interleave.exports import CONTROLS, format_named
from interleave.exports.format import Format
from schemas.errors import InterleaveError
from schemas.licence import LicenceClass
from schemas.mixture import DECISIONS, MixtureSettings


@dataclass(frozen=True)
class Options:
    format: str
    descriptions_only: bool = False
    shares: Mapping[str, float] = field(default_factory=dict)
    max_tokens: int | None = None
    seed: int = 0
    licences: Sequence[str] = ()
    """The licence classes to export. If it is empty, all are exported."""
    tokenizer: str | None = None
    eos_token: str | None = None
    row_per_reply: bool = False
    style: str | None = None
    control: str | None = None
    chains_to_train_on: bool = False
    """No validation split, and no decision samples."""

    def __post_init__(self) -> None:
        if not self.kind.tokenised and (self.tokenizer or self.eos_token):
            raise InterleaveError(
                f"{self.format} holds text, so it takes no tokenizer or end token"
            )
        if self.row_per_reply and not self.kind.has_turns:
            raise InterleaveError(
                "a row for each reply needs the format trl, llamafactory or swift"
            )
        if self.style and self.style not in self._styles:
            raise InterleaveError(
                f"this {self.format} export has no style {self.style}; "
                f"it can have: {', '.join(self._styles)}"
            )
        if self.control and self.control not in CONTROLS:
            raise InterleaveError(
                f"unknown control {self.control}; the controls are: {', '.join(CONTROLS)}"
            )
        if self.control and not self.kind.has_chains:
            raise InterleaveError(f"{self.format} holds only prompts, which no control changes")
        if self.shares.get(DECISIONS) and (self.control or not self.kind.has_chains):
            raise InterleaveError("this export has no decision samples, so give them no share")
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
        shares = {k: v for k, v in self.shares.items() if k != DECISIONS or self.with_decisions}
        chosen = {"shares": shares, "max_tokens": self.max_tokens, "seed": self.seed}
        return validated(chosen, MixtureSettings, "options")

    @property
    def with_decisions(self) -> bool:
        is_wanted = self.kind.has_decisions or DECISIONS in self.shares
        return is_wanted and not (self.control or self.chains_to_train_on)

    @property
    def chosen_style(self) -> str:
        return self.style or self._styles[0]

    @property
    def _styles(self) -> Sequence[str]:
        return ("prose",) if self.descriptions_only else self.kind.styles

    def admits(self, licence_class: LicenceClass) -> bool:
        return not self.licences or licence_class in self.licences
