"""An audit's results for a terminal."""

from interleave.audit import phrases
from interleave.audit.ballots import Tally
from interleave.audit.comparison import Comparison
from interleave.audit.importing import Imported
from interleave.audit.phrases import points, rate, share, words
from interleave.audit.summary import ReviewSummary
from interleave.terminal.display import print_table, say
from schemas.counting import counted

_LISTED = 20


def print_summary(summary: ReviewSummary) -> None:
    overall = summary.overall
    say(f"Acceptance rate, with 95% interval: {rate(overall.rate)}", "bold")
    say(
        f"{overall.judged:,} judged of a batch of {overall.drawn:,}, drawn from "
        f"{counted(overall.population, 'chain')} with seed {summary.seed}."
    )
    print_table(
        ["Source", "Chains", "Judged", "Accepted", "Rate"],
        [
            [name, f"{e.population:,}", f"{e.judged} of {e.drawn}", e.accepted, rate(e.rate)]
            for name, e in summary.sources.items()
        ],
    )
    print_table(["Fault", "Chains"], [[words(name), n] for name, n in summary.faults.items()])
    print_table(
        ["Reviewer", "Judged", "Accepted"],
        [[each.name, each.judged, each.accepted] for each in summary.reviewers],
    )
    print_table(
        ["Reviewers", "Chains", "Agreement", "Cohen's kappa"],
        [
            [", ".join(each.reviewers), each.chains, rate(each.agreement), phrases.kappa(each)]
            for each in summary.pairs
        ],
    )
    print_table(
        ["Reviewers accept", ""],
        [[name, share(found)] for name, found in phrases.critic_rows(summary)],
    )
    gates = [[e.gate, share(e.passed), share(e.rejected), share(e.pruned)] for e in summary.gates]
    columns = 4 if any(each.pruned for each in summary.gates) else 3
    print_table(
        ["Gate", "Passes upheld", "Rejections upheld", "Pruned images upheld"][:columns],
        [row[:columns] for row in gates],
    )
    say()
    if summary.images.auc is not None:
        say(phrases.image_scores(summary))
    if summary.gate_rejects.judged:
        say(phrases.gate_rejects(summary))
    say(phrases.withheld(summary))
    if summary.held:
        say(phrases.held(summary), "yellow")


def print_bar(summary: ReviewSummary) -> None:
    say(phrases.bar(summary), "green" if summary.bar == "met" else "yellow")


def print_comparison(found: Comparison) -> None:
    before, after = found.before, found.after
    change = f", {points(found.change)}" if found.change else ""
    say(f"From {before.run} to {after.run}: {found.finding}{change}", "bold")
    if left := phrases.unjudged(found):
        say(left, "yellow")
    if not found.change:
        return say(phrases.paired(found))
    rows = [("all", before.overall, after.overall, found.change)]
    rows += [(n, before.sources[n], after.sources[n], e) for n, e in found.sources.items()]
    print_table(
        ["Source", "Before", "After", "Change"],
        [[name, rate(old.rate), rate(new.rate), points(change)] for name, old, new, change in rows],
    )
    print_table(
        ["Fault", "Before", "After"],
        [
            [
                words(name),
                *(f"{e.faults.get(name, 0)} of {e.overall.judged}" for e in (before, after)),
            ]
            for name in before.faults | after.faults
        ],
    )
    print_table(["Critic", "Before", "After"], phrases.critic_changes(found))
    return say(f"\n{phrases.paired(found)}")


def print_tally(tally: Tally) -> None:
    voters = counted(len(tally.reviewers), "reviewer")
    say(f"{tally.voted:,} of {counted(tally.ballots, 'ballot')} have votes, from {voters}.")
    print_table(
        ["Choice", "Won", "Share, with 95% interval"],
        [[key, f"{e.won:g} of {e.offered}", rate(e.share)] for key, e in tally.choices.items()],
    )


def print_import(found: Imported) -> None:
    for problem in found.problems[:_LISTED]:
        say(f"left out: {problem}", "red", stderr=True)
    names = f" by {', '.join(found.reviewers)}" if found.reviewers else ""
    say(
        f"Reviews{names}: {found.added:,} added, {found.changed:,} changed, {found.unchanged:,} "
        f"already there. Passed over: {counted(found.blank, 'chain')} left blank, "
        f"{counted(found.superseded, 'review')} since replaced by a newer one, "
        f"{counted(found.outdated, 'review')} of texts that the run does not hold, "
        f"{counted(len(found.problems), 'row')} with a problem."
    )
    if found.held:
        say(
            f"Held out until judged again: {counted(found.held, 'chain')}. "
            "`interleave review --held` shows them.",
            "yellow",
        )
