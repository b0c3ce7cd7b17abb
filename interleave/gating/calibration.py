"""Measures the score on a corpus's own images: against fakes, or against reviewers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nsmallest
from itertools import pairwise
from pathlib import Path
from random import Random
from zlib import crc32

from gates.gain.controls import Case, controls
from gates.gain.gate import assess
from gates.gain.thresholds import WEIGHTS_VERSION, Calibration, Separation, read_calibration
from interleave.terminal.progress import RunProgress
from interleave.writing.kinds import kind_of
from interleave.writing.printed import printed_chain
from schemas.chain import Chain
from schemas.document import Document
from schemas.errors import InterleaveError
from schemas.files import replacing, write_lines
from schemas.models import Scorer
from schemas.statistics import auc, auc_interval, share_reaching, threshold_for

Scores = Sequence[float]
Groups = Mapping[str, Scores]

REAL = "real"
BAD = "found bad"
USUAL_RATE = 0.05
_POOL = 5000
_FEWEST_JUDGED = 3
# What it takes to go under the built-in threshold: real images, or good and bad ones each.
_ENOUGH_REAL, _ENOUGH_JUDGED = 50, 20
_ROUNDING = 0.0005  # A run stores its scores to three decimals.


def real_images(made: Iterable[tuple[Document, Chain | None]]) -> Iterator[Case]:
    """The books' figures with working still to come, and a run's new drawings."""
    for document, chain in made:
        if document.holes:
            continue
        if document.figures and kind_of(document).printable and not document.chain:
            yield from _aids(printed_chain(document), document)
        if chain:
            yield from (case for case in _aids(chain, document) if not case.image.figure)


def _aids(chain: Chain, document: Document) -> Iterator[Case]:
    for image in (step for step in chain.steps if step.role == "reasoning"):
        if any(step.tag == "TEXT" for step in chain.around(image)[1]):
            yield Case(REAL, document.section, chain, image)


def with_controls(found: Iterable[Case], images: int) -> list[Case]:
    # Of a large corpus it holds some whole sections, so that an image still has its neighbours.
    pool = nsmallest(max(images, _POOL), found, lambda case: crc32(case.section.encode()))
    if not pool:
        raise InterleaveError(
            "there is no reasoning image to calibrate on; "
            "given figures, and those of papers, designs and jokes, do not count"
        )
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


def calibrated(real: Scores, fakes: Groups, scorer: str, rate: float) -> Calibration:
    """Most of these fakes score near 0, so they alone may set it too low."""
    doubt = ""
    if len(real) < _ENOUGH_REAL:
        doubt = f"a lower one needs {_ENOUGH_REAL} real images"
    elif rate <= USUAL_RATE:
        doubt = f"a lower one passes more of the harder fakes, and needs a rate over {USUAL_RATE}"
    # A neighbour's figure often fits as well as the real one, so stopping it would stop those too.
    crude = [score for name, each in fakes.items() if name != "neighbour" for score in each]
    threshold, warning = _held_up(threshold_for(crude, rate), doubt)
    return calibration_at(real, fakes, scorer, threshold, rate, warning)


def fitted(good: Scores, bad: Scores, scorer: str, rate: float | None) -> Calibration:
    """To reviewers' verdicts. Without a `rate`, the threshold that best tells the two apart."""
    if (fewest := min(len(good), len(bad))) < _FEWEST_JUDGED:
        raise InterleaveError(
            f"a fit needs {_FEWEST_JUDGED} good and {_FEWEST_JUDGED} bad images with scores, and "
            f"the reviews give {len(good)} and {len(bad)}; mark more with `interleave review`, "
            "in a run with no model, since only that has scores"
        )
    if auc(good, bad) <= 0.5:
        raise InterleaveError("the good images score no higher than the bad, so no threshold helps")

    def margin(threshold: float) -> float:
        return share_reaching(good, threshold) - share_reaching(bad, threshold)

    # Only between judged scores: nothing is known of the images under them.
    between = ((low + high) / 2 for low, high in pairwise(sorted({*good, *bad})))
    best = max(between, key=margin) if rate is None else threshold_for(bad, rate) + _ROUNDING
    doubt = f"a lower one needs {_ENOUGH_JUDGED} good and {_ENOUGH_JUDGED} bad images"
    threshold, warning = _held_up(best, doubt if fewest < _ENOUGH_JUDGED else "")
    rate = share_reaching(bad, threshold) if rate is None else rate
    return calibration_at(good, {BAD: bad}, scorer, threshold, rate, warning)


def _held_up(threshold: float, doubt: str) -> tuple[float, str]:
    """In doubt it goes no lower than the built-in threshold, and says so."""
    if not doubt or threshold >= (built_in := read_calibration().threshold):
        return threshold, ""
    return (
        built_in,
        f"These scores give {threshold:.3f}, but the built-in threshold stays: {doubt}.",
    )


def calibration_at(
    real: Scores, fakes: Groups, scorer: str, threshold: float, rate: float, warning: str = ""
) -> Calibration:
    if not (kept := share_reaching(real, threshold)):
        raise InterleaveError(
            f"a threshold of {threshold:.3f} would keep none of the {len(real)} real images; "
            "calibrate on more of them, or allow a higher false-accept rate"
        )
    return Calibration(
        scorer=scorer,
        threshold=threshold,
        false_accept_rate=rate,
        real_images=len(real),
        real_accepted=kept,
        controls={name: separation(real, each, threshold) for name, each in fakes.items()},
        warning=warning,
        weights=WEIGHTS_VERSION,
    )


def separation(real: Scores, fakes: Scores, threshold: float) -> Separation:
    return Separation(
        images=len(fakes),
        auc=auc(real, fakes),
        interval=auc_interval(real, fakes),
        accepted=share_reaching(fakes, threshold),
    )


def save(calibration: Calibration, scores: Groups, out: Path) -> None:
    write_lines(out / "calibration.json", [calibration.model_dump_json(indent=2)])
    plot(scores, calibration.threshold, out / "calibration.png")


def plot(scores: Groups, threshold: float, path: Path) -> None:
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
