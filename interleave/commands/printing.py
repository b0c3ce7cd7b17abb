"""What became of the documents, for a terminal."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from interleave.publishing.report import Cause, Problem, Report
from interleave.terminal.display import STATUS_STYLES, say
from schemas.counting import counted, plural
from schemas.document import Unreadable

_LISTED = 5
_GOOD_CRITIC = 0.9
_FEWEST_PAIRS = 50  # For their statistics to mean anything.


def print_report(report: Report, folder: Path) -> None:
    say(f"{report.documents:>7,} {plural(report.documents, 'document')}", "bold")
    for status, style in STATUS_STYLES.items():
        say(f"{getattr(report, status):>7,} {status}", style)
        for cause in report.causes:
            if cause.status == status:
                say(f"{cause.documents:>11,} {cause.cause}, such as {cause.example}")
    for name, missing in report.shortfalls.items():
        say(f"{missing:>7,} short of the quota for {name}", "red")
    _print_problems("Failures", report.failures)
    _print_problems("Warnings", report.warnings)
    say()
    if len(report.sources) > 1:
        yields = (f"{name} {n.accepted:,} of {n.documents:,}" for name, n in report.sources.items())
        say(f"Accepted by source: {', '.join(yields)}")
    _print_counts("Images", {_image_words(kind): n for kind, n in report.images.items()})
    _print_counts("Steps pruned", report.pruned_steps)
    _print_writing(report)
    _print_decisions(report)
    if direct := report.direct_test:
        say(f"Direct test: {direct.helped:,} of {counted(direct.images, 'image')} helped.")
    if report.unsought_questions:
        say(f"{len(report.unsought_questions):,} benchmark questions are too short to look for.")
    spent = report.spent
    if report.model:
        say(
            f"Model: {report.model}, {report.prompt_tokens:,} prompt and "
            f"{report.completion_tokens:,} reply tokens. The last run made "
            f"{counted(spent.requests, 'new request')}, "
            f"of {spent.prompt_tokens + spent.completion_tokens:,} tokens."
        )
    elif report.sources.keys() - {"tasks"}:
        say(
            "No model was named, so nothing was restructured: these chains are the sources' text "
            "and figures as printed, and no critic has read them. --model names a writer.",
            "yellow",
        )
    _print_costs(report)
    for shard in report.shards:
        say(f"{folder / shard.path}: {counted(shard.rows, 'row')}, {shard.tokens:,} tokens")
    if replaced := report.replaced:
        gone = f"{counted(replaced.chains, 'earlier chain')} left the shards or changed"
        say(f"{gone}: see {folder / replaced.folder}", "yellow")
    if report.earlier_chains:
        held = counted(report.earlier_chains, "earlier chain")
        say(f"The shards keep their {held} until this run is finished.", "yellow")
    elif not report.accepted:
        say("No chain was accepted, so the run has no shard of chains.", "red")
        if report.causes:
            say(f"`interleave show {folder} ID` shows what became of one document.")


def _image_words(kind: str) -> str:
    role, _, origin = kind.partition("/")
    return f"{role} ({'new drawings' if origin == 'new' else 'source figures'})"


def _print_decisions(report: Report) -> None:
    found = report.decisions
    if found.could_draw or found.could_not_draw:
        say(
            f"Decision samples, which teach when to draw: {counted(found.pairs, 'pair')}, from "
            f"{found.could_draw:,} choices to draw and {found.could_not_draw:,} not to."
        )
    if found.distinct_trigrams and found.pairs >= _FEWEST_PAIRS:
        say(
            f"  Length alone tells the two apart with AUC {found.length_auc} (0.5 is best), and "
            f"{found.distinct_trigrams:.0%} of the reasons' trigrams are distinct."
        )


def _print_writing(report: Report) -> None:
    writing, planted = report.writing, report.planted
    if writing.drafts:
        say(
            f"Drafts: {writing.drafts:,}. Repairs: {writing.repairs:,}, of which "
            f"{writing.repaired:,} were accepted. Accepted chains that decide not to draw: "
            f"{writing.in_words:,}; that correct their source: {writing.source_errors:,}."
        )
    _print_counts("Faults in drafts", writing.faults)
    caught, missed = sum(planted.caught.values()), sum(planted.missed.values())
    if total := caught + missed:
        share = f"{caught:,} of {counted(total, 'planted fault')} ({caught / total:.0%})"
        say(f"The critic caught {share}.", "red" if caught < _GOOD_CRITIC * total else None)
    _print_counts("It missed", planted.missed)
    if planted.waiting:
        say(f"{counted(len(planted.waiting), 'planted fault')} waiting: {planted.waiting[0]}")


def _print_costs(report: Report) -> None:
    """In money where the recipe has prices, and else in tokens."""

    def paid(part: Report | Cause) -> float:
        return part.cost if report.cost else part.prompt_tokens + part.completion_tokens

    if not (total := paid(report)):
        return
    if report.accepted:
        each = total / report.accepted
        amount = f"{each:.3g}, of {total:,.2f} in all" if report.cost else f"{each:,.0f} tokens"
        say(f"Cost of an accepted chain: {amount}.")
    lost = sorted(((paid(cause) / total, cause.cause) for cause in report.causes), reverse=True)
    if chief := [f"{share:.0%} {cause}" for share, cause in lost[:_LISTED] if share >= 0.005]:
        share = sum(share for share, _ in lost)
        say(f"{share:.0%} went to documents that gave no chain: {', '.join(chief)}.")


def _print_problems(title: str, problems: Sequence[Problem]) -> None:
    if problems:
        say(f"\n{title} ({len(problems):,}, all listed in report.json):", "bold")
    for problem in problems[:_LISTED]:
        say(f"  {problem.id}: {problem.reason}")


def _print_counts(title: str, counts: Mapping[str, int]) -> None:
    if counts:
        say(f"{title}: {', '.join(f'{count:,} {name}' for name, count in counts.items())}")


def print_extraction(count: int, unreadable: Sequence[Unreadable], out: Path) -> None:
    for item in unreadable:
        say(f"unreadable: {item.reason}", "red", stderr=True)
    say(f"Wrote {counted(count, 'document')} to {out}; {len(unreadable):,} unreadable")
