"""Results in words, the same on the page and in a terminal."""

from typing import TYPE_CHECKING

from schemas.counting import counted

if TYPE_CHECKING:
    from interleave.audit.agreement import Pair, Share
    from interleave.audit.comparison import Comparison
    from interleave.audit.intervals import Estimate
    from interleave.audit.summary import ReviewSummary


def words(code: str) -> str:
    return code.replace("-", " ")


def percent(share: float) -> str:
    return f"{share:.1%}".replace(".0%", "%")


def rate(found: "Estimate | None") -> str:
    if found is None:
        return "not judged"
    if found.low == found.high:
        return f"{percent(found.value)} (all judged)"
    return f"{percent(found.value)} ({percent(found.low)} to {percent(found.high)})"


def points(change: "Estimate") -> str:
    return f"{change.value * 100:+.1f} points ({change.low * 100:+.1f} to {change.high * 100:+.1f})"


def share(found: "Share | None") -> str:
    return f"{found.agreed} of {found.judged}" if found else "–"


def kappa(pair: "Pair") -> str:
    return "–" if pair.kappa is None else f"{pair.kappa:.2f}"


def bar(summary: "ReviewSummary") -> str:
    name, overall = f"the quality bar of {percent(summary.min_acceptance)}", summary.overall
    if not overall.drawn:
        return "The run has no accepted chain to review."
    if summary.bar == "undecided":
        left = overall.drawn - overall.judged
        return f"Too early to hold the batch to {name}: {left:,} of {overall.drawn:,} are unjudged."
    if summary.bar == "missed":
        return f"The batch is under {name}."
    is_close = overall.rate and overall.rate.low < summary.min_acceptance
    return f"The batch meets {name}{', though its interval reaches below it' * bool(is_close)}."


def gate_rejects(summary: "ReviewSummary") -> str:
    found = summary.gate_rejects
    return (
        f"Reviewers would keep {found.accepted:,} of the {found.judged:,} gate rejects that they "
        f"judged. Of all {found.population:,}, that makes {rate(found.rate)}."
    )


def image_scores(summary: "ReviewSummary") -> str:
    found = summary.images
    return (
        f"The gain score tells {counted(len(found.good), 'good image')} from "
        f"{len(found.bad):,} bad with AUC {found.auc:.2f}; 0.5 is chance."
    )


def withheld(summary: "ReviewSummary") -> str:
    outdated = f" Judged texts that a rerun changed are not in the rate: {summary.outdated:,}."
    return (
        f"Reviewers keep {counted(summary.withheld, 'chain')} out of the shards and exports."
        + outdated * bool(summary.outdated)
    )


def held(summary: "ReviewSummary") -> str:
    return (
        f"Held out until judged again: {counted(summary.held, 'chain')} that follow from a "
        "rejected one. See the page's Judge again tab, or give review the option --held."
    )


_CRITIC_ROWS = {
    "first_drafts": "chains that passed as first written",
    "repairs": "chains that passed after a repair",
    "passed_images": "images that the critic passed",
    "failed_images": "images that the critic faulted",
}


def critic_rows(summary: "ReviewSummary") -> list[tuple[str, "Share"]]:
    rows = ((name, getattr(summary.critic, field)) for field, name in _CRITIC_ROWS.items())
    return [(name, found) for name, found in rows if found]


def critic_changes(comparison: "Comparison") -> list[list[str]]:
    runs = comparison.before, comparison.after
    rows = [dict(critic_rows(each)) for each in runs]
    repaired = [f"{each.critic.repaired:,} of {each.overall.population:,}" for each in runs]
    accepted = [
        [f"accepted, of {name}", *(share(each.get(name)) for each in rows)]
        for name in rows[0] | rows[1]
    ]
    return [["chains repaired", *repaired], *accepted] if accepted else []


def unjudged(comparison: "Comparison") -> str:
    left = [
        f"{count:,} of {each.overall.drawn:,} in {each.run}"
        for each in (comparison.before, comparison.after)
        if (count := each.overall.drawn - each.overall.judged)
    ]
    ending = "The finding holds either way." if comparison.change else "They could decide it."
    return f"Still unjudged: {' and '.join(left)}. {ending}" if left else ""


def paired(comparison: "Comparison") -> str:
    found = comparison.paired
    return (
        f"Of {counted(found.documents, 'document')} judged in both runs, {found.changed:,} "
        f"changed: {found.fixed:,} became acceptable and {found.broken:,} ceased to be "
        f"(McNemar's p = {found.p_value:.2g})."
    )
