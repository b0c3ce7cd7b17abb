"""The report: where every document went, and what it cost."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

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


class Counted(NamedTuple):
    """What the report takes from one outcome."""

    id: str
    source: str
    status: Status
    cause: str
    reason: str
    tokens: int
    prompt_tokens: int
    completion_tokens: int
    cost: float
    warnings: list[str]
    counts: list[tuple[str, str]]
    """Each is a table of the report, and the row of it that gains one."""

    @classmethod
    def of(cls, made: Outcome) -> "Counted":
        warnings = made.document.warnings if made.document and made.status != "skipped" else ()
        return cls(
            *(made.id, made.source, made.status, made.cause, made.reason, made.tokens),
            *(made.prompt_tokens, made.completion_tokens, made.cost),
            [each for each in warnings if COVERAGE not in each],
            [*_counts(made)],
        )


def _counts(outcome: Outcome) -> Iterator[tuple[str, str]]:
    for each in (*outcome.draft_verdicts, *outcome.verdicts):
        if each.gate == "direct":
            yield "direct", "helped" if each.scores["with_image"] > each.scores["without"] else "no"
    if outcome.planted:
        yield "caught" if outcome.planted.passed else "missed", outcome.planted.code
    if not (chain := outcome.chain) or not outcome.document:
        return
    is_kept, first = (
        outcome.status == "accepted",
        faults(outcome.draft_verdicts or outcome.verdicts),
    )
    for step in chain.steps if is_kept else ():
        if step.tag == "IMAGE":
            yield "images", f"{step.role}/{'source' if step.figure else 'new'}"
    if chain.is_pruned:
        yield from (("pruned", f"{v.gate}/{v.code}") for v in first if v.step is not None)
    elif outcome.completion_tokens:
        codes = dict.fromkeys(f"{v.gate}/{v.code}" for v in first if v.gate not in _LATER_GATES)
        yield from (("faults", code) for code in codes)
        writing = {
            "drafts": True,
            "repairs": outcome.draft,
            "repaired": is_kept and outcome.draft,
            "in_words": is_kept and not draws(chain) and kind_of(outcome.document).chooses,
            "source_errors": is_kept and chain.source_error,
        }
        yield from (("writing", name) for name, holds in writing.items() if holds)


class Tally:
    def __init__(self) -> None:
        self._endings: dict[tuple[Status, str], _Sum] = {}
        self._documents, self._accepted = Counter[str](), Counter[str]()
        self._failures: list[Problem] = []
        self._warnings: list[Problem] = []
        self._tokens = Counter[str]()
        self._tables = defaultdict[str, Counter[str]](Counter)

    def add(self, made: Counted) -> None:
        if not (ending := self._endings.get((made.status, made.cause))):
            ending = self._endings[made.status, made.cause] = _Sum(f"{made.id}: {made.reason}")
        ending.documents += 1
        ending.prompt_tokens += made.prompt_tokens
        ending.completion_tokens += made.completion_tokens
        ending.cost += made.cost
        self._documents[made.source] += 1
        for table, row in made.counts:
            self._tables[table][row] += 1
        if made.status == "accepted":
            self._accepted[made.source] += 1
            self._tokens[made.source] += made.tokens
        if made.status == "failed":
            self._failures.append(Problem(id=made.id, reason=made.reason))
        self._warnings += [Problem(id=made.id, reason=text) for text in made.warnings]

    def report(
        self, quotas: QuotaSettings, decisions: DecisionSummary, waiting: Sequence[str], **run: Any
    ) -> Report:
        """`run` holds the report's fields that the outcomes do not give."""
        statuses = Counter[str]()
        for (status, _), ending in self._endings.items():
            statuses[status] += ending.documents
        commonest = sorted(self._endings.items(), key=lambda pair: -pair[1].documents)
        tables = self._tables
        tested, helped = tables["direct"].total(), tables["direct"]["helped"]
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
            pruned_steps=dict(tables["pruned"].most_common()),
            images=dict(tables["images"].most_common()),
            decisions=decisions,
            direct_test=Agreement(images=tested, helped=helped) if tested else None,
            writing=Writing(**tables["writing"], faults=dict(tables["faults"].most_common())),
            planted=Planted(
                caught=tables["caught"], missed=tables["missed"], waiting=tuple(waiting)
            ),
            prompt_tokens=sum(each.prompt_tokens for each in sums),
            completion_tokens=sum(each.completion_tokens for each in sums),
            cost=sum(each.cost for each in sums),
            **run,
        )


def read_report(folder: Path) -> Report:
    return read_record(run_file(folder, REPORT_FILE), Report)
