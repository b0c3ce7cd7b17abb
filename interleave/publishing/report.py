"""The report: where every document went, and what it cost."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, computed_field

from gates.judge import faults
from gates.structure import draws
from interleave.publishing.decisions import DecisionSummary
from interleave.recipes.selection import QuotaSettings
from interleave.storage.finished import run_file
from interleave.storage.ledger import Spend
from interleave.storage.shards import Shard, ShardSettings
from interleave.writing.kinds import kind_of
from interleave.writing.passages import COVERAGE
from schemas.base import Frozen
from schemas.files import read_record
from schemas.outcome import Outcome, Status

REPORT_FILE = "report.json"
_LATER_GATES = "duplicate", "contamination", "words", "safety", "review"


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
    auc: float | None = None
    """In a run of 0.1.0: how well the gain score tells those from the rest."""


class Writing(Frozen):
    drafts: int = 0
    repairs: int = 0
    """Drafts that went back to the writer, and came back to be judged again."""
    repaired: int = 0
    """Of those, the ones that were then accepted."""
    faults: dict[str, int] = Field(default_factory=dict)
    """Drafts that had each `gate/code`."""
    in_words: int = 0
    """Accepted chains that decide not to draw."""
    source_errors: int = 0
    """Accepted chains that correct their source."""


class Planted(Frozen):
    """The test of the critic."""

    caught: dict[str, int] = Field(default_factory=dict)
    missed: dict[str, int] = Field(default_factory=dict)
    waiting: tuple[str, ...] = ()
    """For each that has no verdict yet, what it waits for."""


class Replaced(Frozen):
    """The chains that a rerun took out of the shards, or wrote anew."""

    chains: int
    folder: str
    """Where they are kept, within the run's folder."""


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
    """Only a run of 0.1.0 has any."""
    writing: Writing = Writing()
    planted: Planted = Planted()
    images: dict[str, int]
    """In accepted chains, by role and by whether the source or the model made them."""
    decisions: DecisionSummary
    direct_test: Agreement | None
    unsought_questions: tuple[str, ...]
    """Benchmark questions that are too short and generic to look for."""
    model: str
    """Empty if none was named, and the chains are the sources as printed."""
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
    replaced: Replaced | None = None
    earlier_chains: int = 0
    """Above 0, this rerun is unfinished, and the folder still holds so many chains of the last."""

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
        self._tokens = Counter[str]()
        self._helped = Counter[bool]()
        self._writing, self._faults = Counter[str](), Counter[str]()
        self._planted = {True: Counter[str](), False: Counter[str]()}

    def add(self, outcome: Outcome) -> None:
        example = f"{outcome.id}: {outcome.reason}"
        ending = self._endings.setdefault((outcome.status, outcome.cause), _Sum(example))
        ending.documents += 1
        ending.prompt_tokens += outcome.prompt_tokens
        ending.completion_tokens += outcome.completion_tokens
        ending.cost += outcome.cost
        self._documents[outcome.source] += 1
        self._add_verdicts(outcome)
        if outcome.status == "accepted" and outcome.chain:
            self._accepted[outcome.source] += 1
            self._tokens[outcome.source] += outcome.tokens
            self._images.update(
                f"{step.role}/{'source' if step.figure else 'new'}"
                for step in outcome.chain.steps
                if step.tag == "IMAGE"
            )
        if outcome.status == "failed":
            self._failures.append(Problem(id=outcome.id, reason=outcome.reason))
        if outcome.document and outcome.status != "skipped":
            warnings = (each for each in outcome.document.warnings if COVERAGE not in each)
            self._warnings += [Problem(id=outcome.id, reason=text) for text in warnings]

    def _add_verdicts(self, outcome: Outcome) -> None:
        first = faults(outcome.draft_verdicts or outcome.verdicts)
        self._helped.update(
            each.scores["with_image"] > each.scores["without"]
            for each in (*outcome.draft_verdicts, *outcome.verdicts)
            if each.gate == "direct"
        )
        if outcome.planted:
            self._planted[outcome.planted.passed][outcome.planted.code] += 1
        if not (chain := outcome.chain) or not outcome.document:
            return
        if chain.is_pruned:
            self._pruned.update(f"{v.gate}/{v.code}" for v in first if v.step is not None)
        elif outcome.completion_tokens:
            is_kept = outcome.status == "accepted"
            self._faults.update({f"{v.gate}/{v.code}" for v in first if v.gate not in _LATER_GATES})
            self._writing.update(
                drafts=1,
                repairs=bool(outcome.draft),
                repaired=is_kept and bool(outcome.draft),
                in_words=is_kept and not draws(chain) and kind_of(outcome.document).chooses,
                source_errors=is_kept and bool(chain.source_error),
            )

    def report(
        self, quotas: QuotaSettings, decisions: DecisionSummary, waiting: Sequence[str], **run: Any
    ) -> Report:
        """`run` holds the report's fields that the outcomes do not give."""
        statuses = Counter[str]()
        for (status, _), ending in self._endings.items():
            statuses[status] += ending.documents
        commonest = sorted(self._endings.items(), key=lambda pair: -pair[1].documents)
        tested = self._helped.total()
        sums = self._endings.values()
        made = {**self._accepted, "decisions": 2 * decisions.pairs}
        lacking = {name: quota - made.get(name, 0) for name, quota in quotas.counts.items()}
        for name, quota in quotas.tokens.items():
            if lacking.get(name, 1) > 0:
                lacking[f"{name} tokens"] = quota - self._tokens[name]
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
            shortfalls={name: count for name, count in lacking.items() if count > 0},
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
            direct_test=Agreement(images=tested, helped=self._helped[True]) if tested else None,
            writing=Writing(**self._writing, faults=dict(self._faults.most_common())),
            planted=Planted(
                caught=self._planted[True], missed=self._planted[False], waiting=tuple(waiting)
            ),
            prompt_tokens=sum(each.prompt_tokens for each in sums),
            completion_tokens=sum(each.completion_tokens for each in sums),
            cost=sum(each.cost for each in sums),
            **run,
        )


def read_report(folder: Path) -> Report:
    return read_record(run_file(folder, REPORT_FILE), Report)
