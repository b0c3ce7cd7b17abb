"""What the reviewers found in a run's batches."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from interleave.audit.agreement import (
    CriticAgreement,
    GateAgreement,
    Pair,
    critic_agreement,
    gate_agreement,
    reviewer_pairs,
)
from interleave.audit.audited import AuditedRun
from interleave.audit.batches import Batch
from interleave.audit.images import judged_scores
from interleave.audit.intervals import Estimate, Stratum, stratified
from interleave.storage.corpus import REPAIRED
from interleave.storage.reviews import (
    Panel,
    Reason,
    faults_of,
    is_accepted,
    is_disputed,
    read_reviews,
)
from schemas.base import Frozen
from schemas.statistics import auc

Panels = Mapping[str, Panel]


class Rate(Frozen):
    population: int
    drawn: int
    judged: int
    accepted: int
    rate: Estimate | None


class Reviewer(Frozen):
    name: str
    judged: int
    accepted: int


class Finding(Frozen):
    """A rejection or a note, in or out of the batches."""

    id: str
    text_hash: str
    title: str
    reviewer: str
    faults: list[Reason]
    note: str
    disputed: bool
    """Another reviewer gave the opposite verdict."""


class ImageScores(Frozen):
    good: list[float]
    bad: list[float]
    auc: float | None


class ReviewSummary(Frozen):
    format: int = 1
    run: str
    seed: int
    min_acceptance: float
    bar: Literal["met", "missed", "undecided"]
    """Decided once no verdict still to come could change it."""
    overall: Rate
    sources: dict[str, Rate]
    faults: dict[Reason, int]
    """Chains of the batch with each fault, the commonest first."""
    reviewers: list[Reviewer]
    pairs: list[Pair]
    disputed: int
    gate_rejects: Rate
    """Here a chain is `accepted` if reviewers would have kept it."""
    gates: list[GateAgreement]
    critic: CriticAgreement
    images: ImageScores
    withheld: int
    """Chains that the gates accepted and reviewers keep out of the shards."""
    held: int
    """Chains that stay out until judged, as an earlier chain or their seed was rejected."""
    outdated: int
    """Reviewed texts that the run no longer holds."""
    findings: list[Finding]
    shard_error: str
    """Why the shards could not be brought up to date. Empty if they were."""


def summarise(run: AuditedRun, shard_error: str = "") -> ReviewSummary:
    panels = read_reviews(run.folder)
    in_batch = [panels[each.text_hash] for each in run.batch.chains if each.text_hash in panels]
    reviewed = [
        (run.outcome(each), panels[each.text_hash])
        for each in (*run.batch.chains, *run.gate_rejects.chains)
        if each.text_hash in panels
    ]
    good, bad = judged_scores(reviewed)
    current = {text: panel for text, panel in panels.items() if text in run.by_text}
    repaired = sum(e.status == "accepted" and f"{REPAIRED}/" in e.pruned for e in run.summaries)
    return ReviewSummary(
        run=str(run.folder),
        seed=run.settings.seed,
        min_acceptance=run.settings.min_acceptance,
        bar=_bar(run.batch, panels, run.settings.min_acceptance),
        overall=_rate(run.batch, panels, list(run.batch.strata)),
        sources={name: _rate(run.batch, panels, [name]) for name in run.batch.strata},
        faults=dict(Counter(f for panel in in_batch for f in faults_of(panel)).most_common()),
        reviewers=_reviewers(in_batch),
        pairs=list(reviewer_pairs(in_batch)),
        disputed=sum(map(is_disputed, in_batch)),
        gate_rejects=_rate(run.gate_rejects, panels, list(run.gate_rejects.strata)),
        gates=list(gate_agreement(reviewed)),
        critic=critic_agreement(reviewed, repaired),
        images=ImageScores(good=good, bad=bad, auc=auc(good, bad) if good and bad else None),
        withheld=sum(
            run.by_text[text].status == "accepted" and is_accepted(panel) is False
            for text, panel in current.items()
        ),
        held=len(run.held()),
        outdated=len(panels) - len(current),
        findings=_findings(run, current),
        shard_error=shard_error,
    )


def _stratum(batch: Batch, panels: Panels, name: str) -> Stratum:
    found = Counter(is_accepted(panels.get(e.text_hash or "", {})) for e in batch.strata[name])
    return Stratum(batch.populations[name], found[True] + found[False], found[True])


def _rate(batch: Batch, panels: Panels, names: Sequence[str]) -> Rate:
    strata = [_stratum(batch, panels, name) for name in names]
    return Rate(
        population=sum(each.population for each in strata),
        drawn=sum(len(batch.strata[name]) for name in names),
        judged=sum(each.judged for each in strata),
        accepted=sum(each.accepted for each in strata),
        rate=stratified(strata),
    )


def _bar(batch: Batch, panels: Panels, bar: float) -> Literal["met", "missed", "undecided"]:
    """Unjudged chains are taken both ways, so that skipping the hard ones passes nothing."""
    worst = best = 0.0
    for name, members in batch.strata.items():
        found = _stratum(batch, panels, name)
        rejected = found.judged - found.accepted
        worst += found.population * found.accepted / (len(members) or 1)
        best += found.population * (1 - rejected / (len(members) or 1))
    needed = bar * sum(batch.populations.values()) - 1e-6
    return "met" if worst >= needed and batch.chains else "missed" if best < needed else "undecided"


def _reviewers(panels: Sequence[Panel]) -> list[Reviewer]:
    votes = Counter((name, review.accepts) for panel in panels for name, review in panel.items())
    return [
        Reviewer(name=name, judged=judged, accepted=votes[name, True])
        for name in sorted({name for name, _ in votes})
        if (judged := votes[name, True] + votes[name, False])
    ]


def _findings(run: AuditedRun, panels: Panels) -> list[Finding]:
    return [
        Finding(
            id=run.by_text[text].id,
            text_hash=text,
            title=run.by_text[text].title,
            reviewer=name,
            faults=review.faults,
            note=review.note,
            disputed=is_disputed(panels[text]),
        )
        for text in sorted(panels, key=lambda text: run.by_text[text].place)
        for name, review in panels[text].items()
        if review.note or (review.faults and run.by_text[text].status == "accepted")
    ]
