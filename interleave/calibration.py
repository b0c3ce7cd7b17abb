"""Measures the gain gate on a corpus's own images: against fakes, or against reviewers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from random import Random

from gates.gain.controls import Case, controls
from gates.gain.metrics import auc, auc_interval, share_reaching, threshold_for
from gates.gain.score import assess
from gates.gain.thresholds import Calibration, Separation
from gates.verdicts import working
from interleave.progress import RunProgress
from interleave.restructure.assemble import book_chain
from interleave.restructure.units import outline
from schemas.chain import Chain
from schemas.document import Document
from schemas.errors import InterleaveError
from schemas.files import replacing, write_lines
from schemas.models import Scorer

REAL = "real"
BAD = "found bad"
_FEWEST_JUDGED = 3
_ROUNDING = 0.0005  # A run stores its scores to three decimals.


def real_images(made: Iterable[tuple[Document, Chain | None]]) -> Iterator[Case]:
    """The books' figures with working still to come, kept or not, and a run's new drawings."""
    for document, chain in made:
        printed = book_chain(outline(document)) if document.figures else None
        for source, is_figure in (printed, True), (chain, False):
            for step in source.steps if source and not document.holes else ():
                if source and step.role == "reasoning" and bool(step.figure) == is_figure:
                    following = working(source.around(step)[1])
                    if any(each.part == "solution" for each in following):
                        yield Case(REAL, document, source, step)


def with_controls(pool: Sequence[Case], images: int) -> list[Case]:
    if not pool:
        raise InterleaveError("there is no reasoning image to calibrate on")
    real = Random(0).sample(pool, min(images, len(pool)))
    return [*real, *controls(real, pool)]


def score_cases(
    cases: Sequence[Case], scorer: Scorer, progress: RunProgress
) -> dict[str, list[float]]:
    progress.stage("Scoring images", len(cases))
    scores = defaultdict(list)
    for case in cases:
        (found,) = assess(case.chain, [case.image], scorer)
        scores[case.label].append(found.scores["score"])
        progress.advance()
    return scores


def calibrated(
    real: Sequence[float], fakes: Mapping[str, Sequence[float]], scorer: str, rate: float
) -> Calibration:
    threshold = threshold_for([score for each in fakes.values() for score in each], rate)
    return Calibration(
        scorer=scorer,
        threshold=threshold,
        false_accept_rate=rate,
        real_images=len(real),
        real_accepted=share_reaching(real, threshold),
        controls={name: separation(real, each, threshold) for name, each in fakes.items()},
    )


def fitted(
    good: Sequence[float], bad: Sequence[float], scorer: str, rate: float | None
) -> Calibration:
    """To reviewers' verdicts. Without a `rate`, the threshold that best tells the two apart."""
    if min(len(good), len(bad)) < _FEWEST_JUDGED:
        raise InterleaveError(
            f"a fit needs {_FEWEST_JUDGED} good and {_FEWEST_JUDGED} bad images with scores, and "
            f"the reviews give {len(good)} and {len(bad)}; mark more with `interleave review`"
        )
    if auc(good, bad) <= 0.5:
        raise InterleaveError("the good images score no higher than the bad, so no threshold helps")

    def margin(threshold: float) -> float:
        return share_reaching(good, threshold) - share_reaching(bad, threshold)

    if rate is None:
        # Only between judged scores: nothing is known of the images under them.
        between = ((low + high) / 2 for low, high in pairwise(sorted({*good, *bad})))
        threshold = max(between, key=margin)
    else:
        threshold = threshold_for(bad, rate) + _ROUNDING
    return Calibration(
        scorer=scorer,
        threshold=threshold,
        false_accept_rate=share_reaching(bad, threshold) if rate is None else rate,
        real_images=len(good),
        real_accepted=share_reaching(good, threshold),
        controls={BAD: separation(good, bad, threshold)},
    )


def separation(real: Sequence[float], fakes: Sequence[float], threshold: float) -> Separation:
    return Separation(
        images=len(fakes),
        auc=auc(real, fakes),
        interval=auc_interval(real, fakes),
        accepted=share_reaching(fakes, threshold),
    )


def save(calibration: Calibration, scores: Mapping[str, Sequence[float]], out: Path) -> None:
    write_lines(out / "calibration.json", [calibration.model_dump_json(indent=2)])
    plot(scores, calibration.threshold, out / "calibration.png")


def plot(scores: Mapping[str, Sequence[float]], threshold: float, path: Path) -> None:
    """A row of dots for each group. The first group is the one that the others are set against."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1.2 + 0.4 * len(scores)), layout="constrained")
    axes, random, labels = figure.subplots(), Random(0), []
    real = next(iter(scores.values()))
    for row, (name, values) in enumerate(scores.items()):
        heights = [row + random.uniform(-0.3, 0.3) for _ in values]
        axes.scatter(values, heights, s=12, alpha=0.6, color="#c2571a" if row else "#1f6fb2")
        quality = "\nAUC {:.2f} ({:.2f}–{:.2f})".format(
            auc(real, values), *auc_interval(real, values)
        )
        labels.append(name + quality if row else name)
    axes.axvline(threshold, color="black", linestyle="--", linewidth=1)
    axes.set_yticks(range(len(labels)), labels, fontsize=8)
    axes.invert_yaxis()
    axes.set_xlabel(f"Gain score. The dashed line is the threshold, {threshold:.3f}.")
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png", dpi=130)
