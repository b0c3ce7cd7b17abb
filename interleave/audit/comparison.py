"""Whether one run's chains are better than another's."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from scipy.special import bdtr  # type: ignore[import-untyped]

from interleave.audit.audited import AuditedRun
from interleave.audit.intervals import Estimate, Stratum, difference, stratified
from interleave.audit.summary import Rate, ReviewSummary, summarise
from interleave.storage.reviews import is_accepted, read_reviews
from schemas.base import Frozen
from schemas.errors import InterleaveError

_ENDLESS = 1_000_000


class Paired(Frozen):
    """Documents that were judged in both batches."""

    documents: int
    fixed: int
    broken: int
    p_value: float
    """Of McNemar's exact test: the chance of so uneven a split if nothing had changed."""


class Comparison(Frozen):
    format: int = 1
    before: ReviewSummary
    after: ReviewSummary
    change: Estimate
    finding: Literal["better", "worse", "no clear change"]
    sources: dict[str, Estimate]
    paired: Paired


def compare(before: AuditedRun, after: AuditedRun) -> Comparison:
    old, new = summarise(before), summarise(after)
    if not (change := _change(old.sources.values(), new.sources.values())):
        raise InterleaveError(f"{(new if old.overall.rate else old).run} has no judged chain yet")
    earlier, later = _verdicts(before), _verdicts(after)
    moves = Counter((earlier[name], later[name]) for name in earlier.keys() & later.keys())
    fixed, broken = moves[False, True], moves[True, False]
    return Comparison(
        before=old,
        after=new,
        change=change,
        finding="better" if change.low > 0 else "worse" if change.high < 0 else "no clear change",
        sources={
            name: found
            for name, rate in old.sources.items()
            if name in new.sources and (found := _change([rate], [new.sources[name]]))
        },
        paired=Paired(
            documents=moves.total(),
            fixed=fixed,
            broken=broken,
            p_value=min(1, 2 * bdtr(min(fixed, broken), fixed + broken, 0.5)),
        ),
    )


def _change(before: Iterable[Rate], after: Iterable[Rate]) -> Estimate | None:
    """Of what each recipe would go on making. Two fully judged pilots still differ by chance."""
    old, new = (
        stratified([Stratum(e.population * _ENDLESS, e.judged, e.accepted) for e in sources])
        for sources in (before, after)
    )
    return difference(new, old) if old and new else None


def _verdicts(run: AuditedRun) -> dict[str, bool]:
    panels = read_reviews(run.folder)
    found = {e.id: is_accepted(panels.get(e.text_hash or "", {})) for e in run.batch.chains}
    return {name: accepted for name, accepted in found.items() if accepted is not None}
