"""Where every row of the rated answers went."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from shlex import quote

from interleave.storage.ledger import Spend
from schemas.base import Frozen
from schemas.counting import counted, plural
from schemas.document import Document, Unreadable
from schemas.game import Omission
from schemas.humour import CONTESTS_FILE, Screen

REPORT_FILE = "contests-report.json"
OMITTED_FILE = "contests-omitted.jsonl"


class Kept(Frozen):
    split: str
    task: str
    language: str
    contests: int
    answers: int
    rated: int
    """The answers that have likes."""


class Preparation(Frozen):
    format: int = 1
    rows: int
    """The answers of `kept` and the rows of `omitted` add up to this."""
    kept: tuple[Kept, ...]
    omitted: tuple[Omission, ...]
    """For each cause, with the reason of its first case."""
    screened: bool
    screened_by: Screen | None = None
    """None in a report of 0.1.0."""
    ballots: int
    """The doubtful cases that have no vote yet."""
    spent: Spend


def omissions(item: Document | Unreadable) -> Iterator[Omission]:
    if isinstance(item, Document):
        yield from item.game.omitted if item.game else ()
    elif re.search(r"#\d+(~\d+)?$", item.id):
        yield Omission(cause="bad-row", reason=item.reason)
    else:
        yield Omission(cause="bad-file", reason=item.reason, rows=0)


def tally(
    items: Sequence[Document | Unreadable], screened_by: Screen, ballots: int, spent: Spend
) -> Preparation:
    kept: dict[tuple[str, str, str], Counter[str]] = {}
    rows, reasons = Counter[str](), dict[str, str]()
    for item in items:
        for each in omissions(item):
            rows[each.cause] += each.rows
            reasons.setdefault(each.cause, each.reason)
        if isinstance(item, Document) and (game := item.game) and game.answers:
            rated = sum(answer.likes is not None for answer in game.answers)
            counts = kept.setdefault((game.split, game.task, game.language), Counter())
            counts.update(contests=1, answers=len(game.answers), rated=rated)
    return Preparation(
        rows=rows.total() + sum(counts["answers"] for counts in kept.values()),
        kept=tuple(
            Kept(split=split, task=task, language=language, **counts)
            for (split, task, language), counts in sorted(kept.items())
        ),
        omitted=tuple(
            Omission(cause=cause, reason=reasons[cause], rows=count)
            for cause, count in rows.most_common()
        ),
        screened=screened_by != "nobody",
        screened_by=screened_by,
        ballots=ballots,
        spent=spent,
    )


def summary(report: Preparation, folder: Path) -> str:
    lines = [f"{report.rows:>8,} {plural(report.rows, 'row')}"]
    lines += [
        f"{each.answers:>8,} answers ({each.rated:,} rated) in "
        f"{counted(each.contests, 'contest')}: {each.split}, {each.task}, {each.language}"
        for each in report.kept
    ]
    for each in report.omitted:
        reason = "".join(letter if letter.isprintable() else " " for letter in each.reason)
        lines.append(f"{each.rows:>8,} omitted, {each.cause}, such as: {reason}")
    if not report.screened:
        lines.append("Nothing was screened: safety.enabled is off.")
    if report.screened_by == "classifiers":
        lines.append(
            "No model has judged these jokes, and the small classifiers miss innuendo and veiled "
            "bias. Before you publish them or train a model for others, add --model."
        )
    if report.ballots:
        # To cmd.exe, a single quotation mark is part of the name.
        typed = f'"{folder}"' if os.name == "nt" else quote(str(folder))
        lines.append(
            f"{report.ballots:,} doubtful cases stay out until they are voted safe: "
            f"interleave review {typed} --ballot safety"
        )
    return "\n".join([*lines, f"Wrote {folder / CONTESTS_FILE}"])
