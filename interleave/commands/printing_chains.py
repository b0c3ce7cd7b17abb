"""One chain with its verdicts, for a terminal."""

from collections.abc import Mapping
from pathlib import Path

from interleave.terminal.display import STATUS_STYLES, say
from schemas.chain import Verdict
from schemas.outcome import Outcome
from schemas.tagged import to_tagged


def print_outcome(outcome: Outcome, pictures: Mapping[int, Path]) -> None:
    ending = f" ({outcome.cause}): {outcome.reason}" if outcome.cause else ""
    say(f"{outcome.id}: {outcome.status}{ending}", f"bold {STATUS_STYLES[outcome.status]}")
    if outcome.document:
        say(f"{outcome.document.attribution} [{outcome.document.licence}]", "dim")
        for warning in outcome.document.warnings:
            say(f"note: {warning}", "dim")
    if outcome.chain:
        say()
        for step in outcome.chain.steps:
            say(to_tagged([step]), "cyan" if step.author == "model" else None)
            if step.id in pictures:
                say(f"        {pictures[step.id]}", "dim")
        say()
        notes = {
            "Short answer": outcome.chain.answer,
            "The source's mistake": outcome.chain.source_error,
        }
        for name, note in notes.items():
            if note:
                say(f"{name}: {note}", "bold")
        _print_graph(outcome)
    for verdict in outcome.draft_verdicts:
        say(_verdict_line(verdict, "in draft"), "dim")
    is_pruned = outcome.chain and outcome.chain.is_pruned
    for verdict in outcome.verdicts:
        failure = "pruned" if is_pruned and verdict.step is not None else "rejected"
        if not verdict.passed or verdict.scores or verdict.reason or verdict.step is None:
            line = _verdict_line(verdict, "passed" if verdict.passed else failure)
            say(line, "green" if verdict.passed else "yellow")


def _print_graph(outcome: Outcome) -> None:
    """Each figure, numbered as in its source, under it those that build on it."""
    assert outcome.document and outcome.chain, "a chain has its document"
    uses: dict[str, dict[str, list[str]]] = {}
    for each in (*outcome.document.graph, *outcome.chain.graph):
        uses.setdefault(each.earlier, {}).setdefault(each.later, []).append(each.by)
    here = {figure.label: " *" for figure in outcome.document.figures}
    if uses:
        say("\nThe source's figures (* is in this passage):", "bold")
    for earlier, later in uses.items():
        name = f"{earlier}{here.get(earlier, '')}"
        for row, (label, evidence) in enumerate(later.items(), start=1):
            branch = ("─", "┬")[len(later) > 1] if row == 1 else ("├", "└")[row == len(later)]
            stem = f"{name} ".ljust(14, "─") if row == 1 else " " * 14
            say(f"  {stem}{branch}─▶ {label}{here.get(label, '')} ({', '.join(evidence)})")


def _verdict_line(verdict: Verdict, word: str) -> str:
    scores = ", ".join(f"{name} {score:g}" for name, score in verdict.scores.items())
    judged = verdict.text and f'"{verdict.text[:70]}{"…" * (len(verdict.text) > 70)}"'
    details = "; ".join(filter(None, [verdict.reason, scores, judged]))
    return f"{word:>8} {verdict.gate}{': ' * bool(details)}{details}"
