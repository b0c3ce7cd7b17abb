"""What an export format is made of."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from interleave.exports.tokenizer import TrainingTokenizer
from interleave.publishing.report import Report
from interleave.storage.shards import Split
from schemas.base import Frozen
from schemas.licence import LicenceClass

Record = dict[str, Any]


class Row(NamedTuple):
    about: Record
    """`id`, `tokens` and the provenance."""
    content: Record
    pictures: tuple[str, ...] = ()
    """The paths of the PNG files, in the order in which the content shows them."""
    lacks_images: bool = False
    is_illegible: bool = False
    """The trainer would shrink its pictures until their labels could not be read."""


class Part(Frozen):
    """One data file, with any index beside it."""

    licence_class: LicenceClass
    split: Split
    number: int
    rows: int
    tokens: int
    images: int

    @property
    def folder(self) -> str:
        return f"{self.licence_class}/{self.split}"

    @property
    def stem(self) -> str:
        return f"{self.folder}/part-{self.number:05}"


@dataclass(frozen=True)
class Job:
    run: Path
    report: Report
    staging: Path
    """Where the export's files are written, before they take their places."""
    with_images: bool
    tokenizer_name: str
    eos_token: str | None = None
    with_decisions: bool = False
    row_per_reply: bool = False
    style: str = "prose"
    """How a reply asks for a picture: by a call in a `CallStyle`, or in prose."""
    control: str | None = None
    counts: Counter[str] = field(default_factory=Counter)
    """Of the rows read, by what the user should hear of them."""

    @cached_property
    def tokenizer(self) -> TrainingTokenizer:
        return TrainingTokenizer(self.tokenizer_name, self.eos_token)


class Launch(NamedTuple):
    """What starts training on one licence class, from the export's folder."""

    command: str
    files: dict[str, str]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Format:
    rows: Callable[[Job], Iterator[Row]]
    """Reads the run. The job then filters, mixes and shuffles the rows, and cuts them in parts."""
    write: Callable[[Job, Part, Iterator[Row]], None]
    suffix: str
    """Of the files that `datasets` can load. Empty if there are none."""
    advice: str
    """For the card: what a row is, and what a user of this trainer must know."""
    launch: Callable[[Job, LicenceClass, Sequence[Part]], Launch] | None = None
    """It gets all the export's parts."""
    has_images: bool = False
    has_decisions: bool = False
    """Unasked. An SFT format has them if they are given a share."""
    has_turns: bool = False
    """It can give each reply a row."""
    styles: Sequence[str] = ("prose",)
    """The first is its default."""
    has_chains: bool = True
    """Else it has only prompts."""
    tokenised: bool = False
    shuffled: bool = True
