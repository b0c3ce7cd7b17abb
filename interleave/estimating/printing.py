"""An estimate for a terminal."""

from collections.abc import Callable

from interleave.estimating.records import Estimate, Range, SourceEstimate
from interleave.terminal.display import say
from interleave.writing.variants import SOURCE as VARIANTS
from schemas.counting import counted


def print_estimate(estimate: Estimate) -> None:
    lines = [f"{counted(estimate.documents, 'document')}, {estimate.eligible:,} eligible"]
    lines += map(_source_line, estimate.sources)
    unpriced = "no prices" if estimate.requests.high else "nothing"
    rows = {
        "Chains": _span(estimate.accepted),
        "Decision samples": _span(estimate.decisions),
        "Corpus tokens": _span(estimate.corpus_tokens),
        "New drawings": _span(estimate.drawings),
        "Requests": _span(estimate.requests),
        "Prompt tokens": _span(estimate.prompt_tokens),
        "Reply tokens": _span(estimate.completion_tokens),
        "Cost": _span(estimate.cost, _money) if estimate.cost else unpriced,
        "Time": _span(estimate.seconds, _time) if estimate.seconds else "that of its batches",
    }
    if estimate.render_cost and estimate.total_cost:
        rows["Rendering"] = _span(estimate.render_cost, _money)
        rows["Total cost"] = _span(estimate.total_cost, _money)
    elif estimate.render_tokens.high:
        rows["Rendering tokens"] = _span(estimate.render_tokens)
    lines += ["", *(f"{name:<18}{shown}" for name, shown in rows.items()), ""]
    for each in estimate.shortfalls:
        missing = each.wanted - each.expected.likely
        falls = f"falls about {missing:,.0f}" if missing else "may fall"
        lines.append(
            f"{each.quota} {falls} short of its quota of {each.wanted:,}: "
            f"expect {_span(each.expected)}."
        )
    if estimate.piloted:
        spent = estimate.pilot_spend
        piloted = counted(estimate.piloted, "document")
        lines.append(
            f"The ranges are 95% intervals from a pilot of {piloted}. It paid "
            f"for {spent.prompt_tokens + spent.completion_tokens:,} new tokens"
            + (f" ({_money(spent.cost)})" if estimate.cost else "")
            + ", which a run in the same folder reuses."
        )
    say("\n".join([*lines, *estimate.notes]))


def _source_line(each: SourceEstimate) -> str:
    eligible = f"{each.eligible:,} eligible, " if each.source != VARIANTS else ""
    chains, tokens = (
        f" of {quota:,} wanted" if quota else "" for quota in (each.quota, each.token_quota)
    )
    return (
        f"  {each.source}: {eligible}{_span(each.sent)} sent, {_span(each.accepted)} accepted"
        f"{chains}, {_span(each.corpus_tokens)} tokens{tokens}"
    )


def _span(span: Range, show: Callable[[float], str] = "{:,.0f}".format) -> str:
    likely, low, high = map(show, (span.likely, span.low, span.high))
    return likely if low == high else f"{likely} ({low} to {high})"


def _money(amount: float) -> str:
    return f"{amount:,.2f}" if amount >= 1 else f"{amount:.4f}"


def _time(seconds: float) -> str:
    for unit, size in ("days", 86400), ("h", 3600), ("min", 60):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds:.0f} s"
