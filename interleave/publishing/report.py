"""The report: where every document went, and what it cost."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import filterfalse
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, computed_field

from interleave.publishing.decisions import DecisionSummary
from interleave.recipes.selection import QuotaSettings
from interleave.restructure.passages import is_coverage
from interleave.storage.finished import run_file
from interleave.storage.ledger import Spend
from interleave.storage.shards import Shard, ShardSettings
from schemas.base import Frozen
from schemas.files import read_record
from schemas.outcome import Outcome, Status
from schemas.statistics import auc

REPORT_FILE = "report.json"


class Cause(Frozen):
    status: Status
    cause: str
    documents: int
    example: str
    """The first document that ended so, with its reason."""
    prompt_tokens: int
    completion_tokens: int
    cost: float


class Yield(Frozen):
    documents: int
    accepted: int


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
    model_config = ConfigDict(extra="ignore")  # Its JSON holds the computed field too.

    format: Literal[1] = 1
    documents: int
    accepted: int
    rejected: int
    failed: int
    skipped: int
    sources: dict[str, Yield]
    shortfalls: dict[str, int]
    """By how many each quota that is not met falls short."""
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
    cost: float
    """Of every reply that the run rests on, whenever it was paid for."""
    spent: Spend
    reviews: str
    """Stamps the reviewers' rejections that the shards leave out."""
    shard_settings: ShardSettings
    shards: tuple[Shard, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cost_per_accepted(self) -> float | None:
        """What the documents that were lost cost is counted in."""
        return self.cost / self.accepted if self.accepted else None


@dataclass
class _Sum:
    example: str
    documents: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0


class Tally:
    def __init__(self) -> None:
        self._endings: dict[tuple[Status, str], _Sum] = {}
        self._documents, self._accepted = Counter[str](), Counter[str]()
        self._pruned, self._images = Counter[str](), Counter[str]()
        self._failures: list[Problem] = []
        self._warnings: list[Problem] = []
        self._tested: list[tuple[float, float]] = []

    def add(self, outcome: Outcome) -> None:
        example = f"{outcome.id}: {outcome.reason}"
        ending = self._endings.setdefault((outcome.status, outcome.cause), _Sum(example))
        ending.documents += 1
        ending.prompt_tokens += outcome.prompt_tokens
        ending.completion_tokens += outcome.completion_tokens
        ending.cost += outcome.cost
        self._documents[outcome.source] += 1
        self._pruned.update(
            f"{each.gate}/{each.code}"
            for each in outcome.verdicts
            if not each.passed and each.step is not None
        )
        self._tested += _tested(outcome)
        if outcome.status == "accepted" and outcome.chain:
            self._accepted[outcome.source] += 1
            self._images.update(
                f"{step.role}/{'source' if step.figure else 'new'}"
                for step in outcome.chain.steps
                if step.tag == "IMAGE"
            )
        if outcome.status == "failed":
            self._failures.append(Problem(id=outcome.id, reason=outcome.reason))
        if outcome.document and outcome.status != "skipped":
            warnings = filterfalse(is_coverage, outcome.document.warnings)
            self._warnings += [Problem(id=outcome.id, reason=text) for text in warnings]

    def report(self, quotas: QuotaSettings, decisions: DecisionSummary, **run: Any) -> Report:
        """`run` holds the report's fields that the outcomes do not give."""
        statuses = Counter[str]()
        for (status, _), ending in self._endings.items():
            statuses[status] += ending.documents
        commonest = sorted(self._endings.items(), key=lambda pair: -pair[1].documents)
        sums = self._endings.values()
        made = {**self._accepted, "decisions": 2 * decisions.pairs}
        return Report(
            documents=statuses.total(),
            accepted=statuses["accepted"],
            rejected=statuses["rejected"],
            failed=statuses["failed"],
            skipped=statuses["skipped"],
            sources={
                name: Yield(documents=count, accepted=self._accepted[name])
                for name, count in self._documents.items()
            },
            shortfalls={
                name: quota - made.get(name, 0)
                for name, quota in quotas
                if quota and made.get(name, 0) < quota
            },
            causes=tuple(
                Cause(status=status, cause=cause, **asdict(ending))
                for (status, cause), ending in commonest
                if status != "accepted"
            ),
            failures=tuple(self._failures),
            warnings=tuple(self._warnings),
            pruned_steps=dict(self._pruned.most_common()),
            images=dict(self._images.most_common()),
            decisions=decisions,
            direct_test=_agreement(self._tested),
            prompt_tokens=sum(each.prompt_tokens for each in sums),
            completion_tokens=sum(each.completion_tokens for each in sums),
            cost=sum(each.cost for each in sums),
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
    return read_record(run_file(folder, REPORT_FILE), Report)
