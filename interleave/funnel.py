"""The report: where every document went, and what it cost."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gates.gain.metrics import auc
from interleave.decisions import DecisionSummary
from interleave.ledger import Spend
from interleave.shards import Shard, ShardSettings
from schemas.base import Frozen
from schemas.errors import InterleaveError
from schemas.outcome import Outcome, Status

FORMAT = 1
FILE = "report.json"


class Cause(Frozen):
    status: Status
    cause: str
    documents: int
    example: str
    """The first document that ended so, with its reason."""


class Problem(Frozen):
    id: str
    reason: str


class Agreement(Frozen):
    images: int
    helped: int
    """Images with which the model solved the problem more often than without."""
    auc: float | None
    """How well the gain score tells those from the rest."""


class Report(Frozen):
    format: int = FORMAT
    documents: int
    accepted: int
    rejected: int
    failed: int
    skipped: int
    causes: tuple[Cause, ...]
    failures: tuple[Problem, ...]
    warnings: tuple[Problem, ...]
    pruned_steps: dict[str, int]
    images: dict[str, int]
    """In accepted chains, by role and by whether the source or the model made them."""
    decisions: DecisionSummary
    direct_test: Agreement | None
    unsought_questions: tuple[str, ...]
    """Benchmark questions that are too short and generic to look for."""
    model: str
    scorer: str
    prompt_tokens: int
    completion_tokens: int
    """Of every reply that the run rests on, whenever it was paid for."""
    spent: Spend
    shard_settings: ShardSettings
    shards: tuple[Shard, ...]


def tally(outcomes: Iterable[Outcome], **run: Any) -> Report:
    """`run` holds the report's fields that the outcomes do not give."""
    totals, pruned, images = Counter[str](), Counter[str](), Counter[str]()
    causes = Counter[tuple[Status, str]]()
    examples: dict[tuple[Status, str], str] = {}
    failures, warnings = [], []
    tested: list[tuple[float, float]] = []
    for outcome in outcomes:
        totals.update({"documents": 1, outcome.status: 1})
        totals.update(outcome.model_dump(include={"prompt_tokens", "completion_tokens"}))
        pruned.update(
            f"{each.gate}/{each.code}"
            for each in outcome.verdicts
            if not each.passed and each.step is not None
        )
        tested += _tested(outcome)
        if outcome.status != "accepted":
            causes[outcome.status, outcome.cause] += 1
            examples.setdefault((outcome.status, outcome.cause), f"{outcome.id}: {outcome.reason}")
        elif outcome.chain:
            images.update(
                f"{step.role}/{'source' if step.figure else 'new'}"
                for step in outcome.chain.steps
                if step.tag == "IMAGE"
            )
        if outcome.status == "failed":
            failures.append(Problem(id=outcome.id, reason=outcome.reason))
        if outcome.document and outcome.status != "skipped":
            warnings += [Problem(id=outcome.id, reason=text) for text in outcome.document.warnings]
    return Report(
        documents=totals["documents"],
        accepted=totals["accepted"],
        rejected=totals["rejected"],
        failed=totals["failed"],
        skipped=totals["skipped"],
        causes=tuple(
            Cause(status=status, cause=cause, documents=count, example=examples[status, cause])
            for (status, cause), count in causes.most_common()
        ),
        failures=tuple(failures),
        warnings=tuple(warnings),
        pruned_steps=dict(pruned.most_common()),
        images=dict(images.most_common()),
        direct_test=_agreement(tested),
        prompt_tokens=totals["prompt_tokens"],
        completion_tokens=totals["completion_tokens"],
        **run,
    )


def _tested(outcome: Outcome) -> Iterator[tuple[float, float]]:
    """For each image of the direct test: its gain score, and how much it helped the model."""
    scores = {
        each.step: each.scores.get("score") for each in outcome.verdicts if each.gate == "gain"
    }
    for each in outcome.verdicts:
        if each.gate == "direct" and (score := scores.get(each.step)) is not None:
            yield score, each.scores["with_image"] - each.scores["without"]


def _agreement(tested: list[tuple[float, float]]) -> Agreement | None:
    helped = [score for score, change in tested if change > 0]
    others = [score for score, change in tested if change <= 0]
    separation = round(auc(helped, others), 3) if helped and others else None
    return Agreement(images=len(tested), helped=len(helped), auc=separation) if tested else None


def read_report(folder: Path) -> Report:
    path = folder / FILE
    if not path.is_file():
        raise InterleaveError(f"{folder} holds no finished run: {FILE} is missing")
    try:
        return Report.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InterleaveError(f"{path} is damaged, or from a newer Interleave") from error
