"""An audit's results for a terminal."""

from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len, set_cell_size

from gates.gain.thresholds import Calibration
from interleave.audit import phrases
from interleave.audit.ballots import Tally
from interleave.audit.comparison import Comparison
from interleave.audit.importing import Imported
from interleave.audit.phrases import points, rate, share, words
from interleave.audit.summary import ReviewSummary
from interleave.terminal.display import say
from schemas.counting import counted

_LISTED = 20


def _print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [list(map(str, row)) for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells if rows else ()):
        line = "  ".join(map(set_cell_size, row, widths))
        say(("" if number else "\n") + line.rstrip(), None if number else "bold")


def print_summary(summary: ReviewSummary) -> None:
    overall = summary.overall
    say(f"Acceptance rate, with 95% interval: {rate(overall.rate)}", "bold")
    say(
        f"{overall.judged:,} judged of a batch of {overall.drawn:,}, drawn from "
        f"{counted(overall.population, 'chain')} with seed {summary.seed}."
    )
    _print_table(
        ["Source", "Chains", "Judged", "Accepted", "Rate"],
        [
            [name, f"{e.population:,}", f"{e.judged} of {e.drawn}", e.accepted, rate(e.rate)]
            for name, e in summary.sources.items()
        ],
    )
    _print_table(["Fault", "Chains"], [[words(name), n] for name, n in summary.faults.items()])
    _print_table(
        ["Reviewer", "Judged", "Accepted"],
        [[each.name, each.judged, each.accepted] for each in summary.reviewers],
    )
    _print_table(
        ["Reviewers", "Chains", "Agreement", "Cohen's kappa"],
        [
            [", ".join(each.reviewers), each.chains, rate(each.agreement), phrases.kappa(each)]
            for each in summary.pairs
        ],
    )
    _print_table(
        ["Gate", "Passes upheld", "Rejections upheld", "Pruned images upheld"],
        [[e.gate, share(e.passed), share(e.rejected), share(e.pruned)] for e in summary.gates],
    )
    say()
    if summary.images.auc is not None:
        say(phrases.image_scores(summary))
    if summary.gate_rejects.judged:
        say(phrases.gate_rejects(summary))
    say(phrases.withheld(summary))


def print_bar(summary: ReviewSummary) -> None:
    say(phrases.bar(summary), "green" if summary.bar == "met" else "yellow")


def print_comparison(found: Comparison) -> None:
    before, after = found.before, found.after
    say(f"From {before.run} to {after.run}: {found.finding}, {points(found.change)}", "bold")
    rows = [("all", before.overall, after.overall, found.change)]
    rows += [(n, before.sources[n], after.sources[n], e) for n, e in found.sources.items()]
    _print_table(
        ["Source", "Before", "After", "Change"],
        [[name, rate(old.rate), rate(new.rate), points(change)] for name, old, new, change in rows],
    )
    _print_table(
        ["Fault", "Before", "After"],
        [
            [
                words(name),
                *(f"{e.faults.get(name, 0)} of {e.overall.judged}" for e in (before, after)),
            ]
            for name in before.faults | after.faults
        ],
    )
    say(f"\n{phrases.paired(found)}")


def print_tally(tally: Tally) -> None:
    voters = counted(len(tally.reviewers), "reviewer")
    say(f"{tally.voted:,} of {counted(tally.ballots, 'ballot')} have votes, from {voters}.")
    _print_table(
        ["Choice", "Won", "Share, with 95% interval"],
        [[key, f"{e.won:g} of {e.offered}", rate(e.share)] for key, e in tally.choices.items()],
    )


def print_import(found: Imported) -> None:
    for problem in found.problems[:_LISTED]:
        say(f"left out: {problem}", "red", stderr=True)
    say(
        f"Reviews: {found.added:,} added, {found.changed:,} changed, {found.unchanged:,} already "
        f"there. Passed over: {counted(found.blank, 'chain')} left blank, "
        f"{counted(found.outdated, 'review')} of texts that the run does not hold, "
        f"{counted(len(found.problems), 'unreadable row')}."
    )


def print_fit(calibration: Calibration, out: Path) -> None:
    (bad,) = calibration.controls.values()
    say(
        f"Threshold {calibration.threshold:.3f} for {calibration.scorer} keeps "
        f"{calibration.real_accepted:.0%} of the {calibration.real_images} images that reviewers "
        f"found good, and {bad.accepted:.0%} of the {bad.images} that they found bad."
    )
    say(
        "The score tells them apart with AUC {:.2f} ({:.2f}-{:.2f}).".format(bad.auc, *bad.interval)
    )
    if bad.interval[0] <= 0.5:
        say("That may be chance. Mark more images before you rely on it.", "yellow")
    say(f"Plot: {out / 'calibration.png'}")
    say(f"To use it, set calibration = '{out / 'calibration.json'}' under [gates].")
