"""Mid-training shards: accepted chains as tagged text, by licence class and split."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple, get_args

from pydantic import Field, PositiveInt

from interleave.storage.stamps import path_stamp, stamp_of
from schemas.base import Frozen
from schemas.files import json_line, replacing
from schemas.licence import LicenceClass, licence_class
from schemas.outcome import Outcome
from schemas.tagged import defused, to_tagged

Split = Literal["train", "validation"]
_BUFFER = 1 << 18
_OUR_FILE = re.compile(r"(train|validation)-\d{5}\.jsonl")


class ShardSettings(Frozen):
    tokenizer: str = Field(
        default="HuggingFaceTB/SmolLM2-135M-Instruct",
        description='Counts tokens: a Hub name, a folder, a tokenizer.json, or "tiktoken:NAME".',
    )
    max_tokens: PositiveInt = Field(
        default=10_000_000, description="A shard's size. A chain is never split between shards."
    )
    validation_share: float = Field(
        default=0.05, ge=0, le=1, description="The share of source sections that go to validation."
    )

    def tokenizer_stamp(self) -> str:
        return stamp_of(self.tokenizer, path_stamp(Path(self.tokenizer)))


class Shard(Frozen):
    path: str
    rows: int
    tokens: int


def split_of(section: str, validation_share: float) -> Split:
    """Depends on the section alone, so adding a source never moves a chain across the split."""
    position = int.from_bytes(sha256(section.encode()).digest()[:8]) / 2**64
    return "validation" if position < validation_share else "train"


def provenance(outcome: Outcome) -> dict[str, Any]:
    """The rows of 0.1.0, which had no critic, stay as they were stored."""
    assert outcome.document and outcome.chain, "a row comes from a chain"
    fields = {"source", "section", "licence", "attribution", "origin"}
    judge = {} if outcome.chain.is_pruned else {"judged_by": outcome.judged_by}
    return outcome.document.model_dump(include=fields) | judge


def shard_row(outcome: Outcome) -> dict[str, Any]:
    assert outcome.document and outcome.chain, "an accepted outcome has both"
    text = defused(to_tagged(outcome.chain.steps))
    return {
        "id": outcome.id,
        "text": text,
        "tokens": outcome.tokens,
        **provenance(outcome),
    }


class Line(NamedTuple):
    """A row as it is written, and what decides its shard."""

    licence_class: str
    section: str
    tokens: int
    data: bytes

    @classmethod
    def of(cls, row: dict[str, Any]) -> "Line":
        return cls(licence_class(row["licence"]), row["section"], row["tokens"], json_line(row))


@dataclass
class _Open:
    path: str
    file: BinaryIO
    rows: int = 0
    tokens: int = 0


def write_shards(lines: Iterable[Line], folder: Path, settings: ShardSettings) -> list[Shard]:
    """Every shard is written in full before any takes its place."""
    series: dict[str, list[_Open]] = {}
    with ExitStack() as stack:
        for line in lines:
            stem = f"{line.licence_class}/{split_of(line.section, settings.validation_share)}"
            shards = series.setdefault(stem, [])
            if not shards or shards[-1].tokens + line.tokens > settings.max_tokens:
                if shards:
                    shards[-1].file.close()
                path = f"{stem}-{len(shards):05}.jsonl"
                scratch = stack.enter_context(replacing(folder / path))
                file = stack.enter_context(scratch.open("wb", _BUFFER))
                shards.append(_Open(path, file))
            shards[-1].file.write(line.data)
            shards[-1].rows += 1
            shards[-1].tokens += line.tokens
        for shards in series.values():
            shards[-1].file.close()
        # A kill from here on may leave shards missing, but never old ones among the new.
        for old in [*shard_files(folder)]:
            old.unlink()
    return [
        Shard(path=f"{folder.name}/{shard.path}", rows=shard.rows, tokens=shard.tokens)
        for stem in sorted(series)
        for shard in series[stem]
    ]


def shard_files(folder: Path) -> Iterator[Path]:
    for name in get_args(LicenceClass):
        found = (folder / name).glob("*.jsonl")
        yield from (path for path in found if _OUR_FILE.fullmatch(path.name))
