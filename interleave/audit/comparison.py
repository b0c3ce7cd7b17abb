"""Whether one run's chains are better than another's."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from scipy.special import bdtr  # type: ignore[import-untyped]

from interleave.audit.audited import AuditedRun
from interleave.audit.intervals import Estimate, Stratum, difference, stratified
from interleave.audit.summary import ReviewSummary, summarise
from interleave.storage.reviews import is_accepted, read_reviews
from schemas.base import Frozen
from schemas.errors import InterleaveError

_ENDLESS = 1_000_000

Finding = Literal["better", "worse", "no clear change", "too early"]
Verdicts = dict[str, bool]
"""Whether each judged chain of a batch is accepted, by its id."""


class Paired(Frozen):
    """Documents that were judged in both batches."""

    documents: int
    changed: int
    """Those whose chains differ."""
    fixed: int
    broken: int
    p_value: float
    """Of McNemar's exact test: the chance of so uneven a split if nothing had changed."""


class Comparison(Frozen):
    format: int = 1
    before: ReviewSummary
    after: ReviewSummary
    change: Estimate | None
    """None while it is too early."""
    finding: Finding
    """Too early while verdicts still to come could change it."""
    sources: dict[str, Estimate]
    paired: Paired


def compare(before: AuditedRun, after: AuditedRun) -> Comparison:
    old, new = summarise(before), summarise(after)
    if not (old.overall.rate and new.overall.rate):
        raise InterleaveError(f"{(new if old.overall.rate else old).run} has no judged chain yet")
    earlier, later = _verdicts(before, after), _verdicts(after, before)

    def extremes(old_sources: Iterable[str], new_sources: Iterable[str]) -> list[Estimate]:
        """Unjudged chains are taken both ways. They are no fair sample: after an import, they
        are just the chains that changed."""
        return [
            difference(
                _rate(after, later, new_sources, unjudged=hopeful),
                _rate(before, earlier, old_sources, unjudged=not hopeful),
            )
            for hopeful in (False, True)
        ]

    worst, best = extremes(old.sources, new.sources)
    is_decided = _finding(worst) == _finding(best)
    shared = [n for n, e in old.sources.items() if e.judged and n in new.sources and is_decided]
    return Comparison(
        before=old,
        after=new,
        change=_spanning(worst, best) if is_decided else None,
        finding=_finding(worst) if is_decided else "too early",
        sources={n: _spanning(*extremes([n], [n])) for n in shared if new.sources[n].judged},
        paired=_paired(before, after, earlier, later),
    )


def _finding(change: Estimate) -> Finding:
    return "better" if change.low > 0 else "worse" if change.high < 0 else "no clear change"


def _spanning(worst: Estimate, best: Estimate) -> Estimate:
    """Its value is the smallest change that the verdicts so far allow."""
    return Estimate(value=min(max(0, worst.value), best.value), low=worst.low, high=best.high)


def _rate(run: AuditedRun, verdicts: Verdicts, sources: Iterable[str], unjudged: bool) -> Estimate:
    """Of what the recipe would go on making. Two fully judged pilots still differ by chance."""
    strata = [
        Stratum(
            run.batch.populations[name] * _ENDLESS,
            len(run.batch.strata[name]),
            sum(verdicts.get(each.id, unjudged) for each in run.batch.strata[name]),
        )
        for name in sources
    ]
    rate = stratified(strata)
    assert rate, "these sources have a judged chain"
    return rate


def _verdicts(run: AuditedRun, other: AuditedRun) -> Verdicts:
    """A text that either run's reviewers rejected is rejected in both: it did not change."""
    own, theirs = read_reviews(run.folder), read_reviews(other.folder)
    return {
        each.id: accepted and is_accepted(theirs.get(text, {})) is not False
        for each in run.batch.chains
        if (accepted := is_accepted(own.get(text := run.key_of(each), {}))) is not None
    }


def _paired(before: AuditedRun, after: AuditedRun, earlier: Verdicts, later: Verdicts) -> Paired:
    both = earlier.keys() & later.keys()
    old, new = ({e.id: e.text_hash for e in run.batch.chains} for run in (before, after))
    moves = Counter((earlier[name], later[name]) for name in both)
    fixed, broken = moves[False, True], moves[True, False]
    return Paired(
        documents=len(both),
        changed=sum(old[name] != new[name] for name in both),
        fixed=fixed,
        broken=broken,
        p_value=min(1, 2 * bdtr(min(fixed, broken), fixed + broken, 0.5)),
    )
