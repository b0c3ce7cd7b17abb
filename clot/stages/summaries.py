"""The stages' reports as text. Importing it is quick, as the command line needs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from clot.judging import ALL, FEWEST_PROMPTS
from schemas.counting import counted

if TYPE_CHECKING:
    from clot.judging.evaluation import Evaluation, Result
    from clot.judging.statistics import Estimate
    from clot.stages.reports import Data, Refinement, Report, Tuning

_DETAILED = "choice", "ndcg", "top1"


def left_out(causes: Mapping[str, int]) -> list[str]:
    return [f"  Left out: {count:,} {cause}" for cause, count in causes.items() if count]


def data(made: Data) -> Iterator[str]:
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in sorted(made.examples.items()))
    examples = counted(sum(made.examples.values()), "example")
    yield f"{examples} of {counted(made.prompts, 'prompt')} in {made.file}"
    yield f"  {kinds}"
    yield f"  Nouns: {', '.join(f'{n:,} {language}' for language, n in made.nouns.items()) or 0}"
    if made.unjudged:
        yield (
            f"  No model judged the safety of the answers to {counted(made.unjudged, 'prompt')}: "
            "for that, give `clot prepare` a --model"
        )
    yield from left_out(made.left_out)


def tuning(made: Tuning) -> Iterator[str]:
    rows, steps = counted(made.examples, "row"), counted(made.steps, "step")
    yield f"Trained for {steps} on a set of {rows}: {made.adapter}"
    yield from left_out(made.left_out)


def refinement(made: Refinement) -> Iterator[str]:
    for number, each in enumerate(made.rounds, 1):
        unchanged = "" if each.tuning else ", so the model is unchanged"
        yield f"Round {number}: kept {each.kept:,} of {counted(each.leaps, 'leap')}{unchanged}"
        yield from left_out(each.left_out)
        yield from tuning(each.tuning) if each.tuning else ()
    yield from left_out(made.left_out)


def whole(made: Report) -> Iterator[str]:
    yield from tuning(made.midtraining) if made.midtraining else ()
    yield from data(made.data)
    yield from tuning(made.direct) if made.direct else ()
    yield from tuning(made.tuning)
    yield from refinement(made.refinement)
    yield ""
    yield from evaluation(made.evaluation)


def evaluation(made: Evaluation) -> Iterator[str]:
    """A table for each task and language, then every metric over all of them."""
    first = made.results[0]
    cells = [(s.task, s.language) for s in first.scores if ALL not in (s.task, s.language)]
    for task, language in dict.fromkeys(cells) if len(set(cells)) > 1 else ():
        found = [s for s in first.scores if (s.task, s.language) == (task, language)]
        if metrics := [s.metric for s in found if s.metric in _DETAILED]:
            prompts = max(s.prompts for s in found)
            yield from _means(
                made, f"{task} {language}, prompts: {prompts}", metrics, task, language
            )
    metrics = [s.metric for s in first.scores if (s.task, s.language) == (ALL, ALL)]
    yield from _means(made, "All", metrics, ALL, ALL)
    for metric in (each for each in metrics if each in ("choice", "ndcg", "clouds", "distance")):
        score = first.score(metric)
        title = (
            f"{metric}: {counted(score.questions, 'question')}, {counted(score.prompts, 'prompt')}"
        )
        rows = [_compared(result, metric) for result in made.results]
        yield from _table([[title, "mean [95%]", "gain [95%]", "over", "unreadable"], *rows])
    yield f"In percent, scored by {made.scoring}. An interval needs {FEWEST_PROMPTS} prompts."
    yield from left_out(made.left_out)


def _means(
    made: Evaluation, title: str, metrics: list[str], task: str, language: str
) -> Iterator[str]:
    rows = [
        [result.name, *(_percent(result.score(m, task, language).value.mean) for m in metrics)]
        for result in made.results
    ]
    chance = [_percent(made.results[0].score(m, task, language).chance) for m in metrics]
    return _table([[title, *metrics], *rows, ["chance", *chance]])


def _compared(result: Result, metric: str) -> list[str]:
    score = result.score(metric)
    gain = interval(score.gain, "+") if score.gain else ""
    return [result.name, interval(score.value), gain, result.against or "", f"{score.unreadable:,}"]


def interval(estimate: Estimate, sign: str = "") -> str:
    mean = _percent(estimate.mean, sign)
    if estimate.low is None or estimate.high is None:
        return mean
    return f"{mean} [{_percent(estimate.low, sign)}, {_percent(estimate.high, sign)}]"


def _percent(share: float, sign: str = "") -> str:
    return f"{100 * share:{sign}z.1f}"


def _table(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
    yield ""
