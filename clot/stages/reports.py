"""What each stage made, and what it left out, by cause."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from clot.judging.evaluation import Evaluation
from clot.training import read_record
from schemas.base import Frozen

REPORT_FILE = "clot.json"


class Data(Frozen):
    file: Path
    prompts: int
    examples: dict[str, int]
    nouns: dict[str, int]
    left_out: dict[str, int]
    unjudged: int = 0
    """Prompts whose answers no served model has screened."""


class Tuning(Frozen):
    adapter: Path
    """With full weights, the model's folder."""
    examples: int
    steps: int
    left_out: dict[str, int]

    @classmethod
    def of(cls, adapter: Path, left_out: Mapping[str, int]) -> Self:
        record = read_record(adapter.parent)
        assert record, "a finished training has its record"
        lost = {f"examples: {cause}": each.count for cause, each in record.left_out.items()}
        return cls(
            adapter=adapter,
            examples=record.examples,
            steps=len(record.losses),
            left_out={**left_out, **lost},
        )


class Round(Frozen):
    leaps: int
    kept: int
    left_out: dict[str, int]
    tuning: Tuning | None
    """None if no leap was kept, since there is then nothing new to learn."""


class Refinement(Frozen):
    model: str
    rounds: tuple[Round, ...]
    left_out: dict[str, int]


class Report(Frozen):
    format: Literal[1] = 1
    midtraining: Tuning | None
    data: Data
    tuning: Tuning
    direct: Tuning | None
    refinement: Refinement
    evaluation: Evaluation
