"""A page of scores, plots and transcripts, which opens from disk."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from interleave.evaluating.scores import OWN, Score, table
from schemas.files import replacing

_SHOWN_OF_A_FAMILY = 20


def write_page(page: Path, title: str, scores: Sequence[Score], transcripts: Path) -> None:
    _plot(scores, page.with_name("accuracy.png"))
    _render(page, title=title, table=table(scores), families=list(_shown(transcripts)))


def write_solution(page: Path, title: str, attempts: Sequence[dict[str, Any]]) -> None:
    _render(page, title=title, table=None, attempts=attempts)


def is_ours(page: Path) -> bool:
    return page.is_file() and b'<meta name="generator" content="Interleave">' in page.read_bytes()


def _render(page: Path, **values: Any) -> None:
    source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    with replacing(page) as scratch:
        scratch.write_text(template.render(values), encoding="utf-8", errors="replace")


def _shown(transcripts: Path) -> Iterator[tuple[str, list[list[dict[str, Any]]]]]:
    with transcripts.open(encoding="utf-8") as lines:
        for family, rows in groupby(map(json.loads, lines), lambda row: row["family"]):
            problems = (list(own) for _, own in groupby(rows, lambda row: row["id"]))
            yield (
                family,
                [each for _, each in zip(range(_SHOWN_OF_A_FAMILY), problems, strict=False)],
            )


def _plot(scores: Sequence[Score], file: Path) -> None:
    from matplotlib.figure import Figure

    families = {it.family: it for it in scores if not it.difficulty}
    levels = {
        f"level {it.difficulty}": it
        for it in scores
        if it.difficulty and it.family == scores[0].family
    }
    rows = families | levels
    figure = Figure(figsize=(9, 1.3 + 0.5 * len(rows)), layout="constrained")
    right, drew = figure.subplots(1, 2, sharey=True, width_ratios=(2, 1))
    series = {OWN: [it.accuracy for it in rows.values()]} | {
        name: [it.ablations[name].accuracy for it in rows.values()] for name in scores[0].ablations
    }
    drawn = [(right, *each) for each in series.items()]
    for number, (axes, name, found) in enumerate(
        [*drawn, (drew, "", [it.drew for it in rows.values()])]
    ):
        shift = 0.17 * (number - (len(series) - 1) / 2) if name else 0
        axes.errorbar(
            [100 * it.value for it in found],
            [place + shift for place in range(len(rows))],
            xerr=[
                [100 * abs(getattr(it, end) - it.value) for it in found] for end in ("low", "high")
            ],
            fmt="o",
            label=name,
        )
        axes.set(xlim=(-3, 103), xlabel="Right, %" if name else "Chose to draw, %")
    right.set(yticks=range(len(rows)), yticklabels=list(rows), ylim=(len(rows) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=len(series), title="Pictures", frameon=False)
    with replacing(file) as scratch:
        figure.savefig(scratch, format="png")
