"""Fits the score's weights and threshold on the tuning images, and rewrites the shipped files.

Run `python -m bench.gain.fit`. The figures that it prints are cross-validated by section.
"""

import json
from zlib import crc32

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from bench.gain.cases import GENUINE, Measured, tuning
from bench.gain.report import grouped, print_figures
from gates.gain.controls import CONTROLS
from gates.gain.gate import WEIGHTS, Weights
from gates.gain.thresholds import SHIPPED
from interleave.gating.calibration import calibration_at
from interleave.models import ScorerSettings
from schemas.files import write_lines
from schemas.statistics import share_reaching

FOLDS = 5
PENALTY = 0.5
WRITTEN = 0.2
"""What a fake counts for if it was written to pass: many differ from real ones in meaning only."""
REAL_LOST = 0.09
"""The share of the real images that the threshold may fail. One such image rejects its chain."""

# Each fault's fakes, and its signals. A sign is fixed in advance, so that a model cannot learn
# an accident of the labelled set: + speaks for an image, and - against it.
MODELS = {
    "unrelated": (
        ["unrelated", "unrelated figure"],
        "+fit +total_fit +in_text +shared +known_numbers -alien_share -alien_symbols",
    ),
    "filler": (["filler", "decoration"], "-stock +fit +numbers +signs +length"),
    "restates": (["restatement"], "-in_before -of_problem -copies_before"),
    "copy": (["copy"], "-copies_later -only_later -of_ending"),
    "leak": (["leak"], "-bare_result -early_share -of_ending -copies_later"),
    "repeat": (["repeat"], "-has_earlier -follows_image -in_earlier -copies_earlier"),
}


def fit(measured: list[Measured]) -> Weights:
    weights = {}
    for fault, (fakes, signed) in MODELS.items():
        # A needless image belongs to its problem, but it may well be vague or a repeat.
        real = GENUINE if fault == "unrelated" else ("sound", "needed")
        chosen = [each for each in measured if each.case.label in (*real, *fakes)]
        names = [name[1:] for name in signed.split()]
        table = np.array([[each.signals[name] for name in names] for each in chosen])
        passes = np.array([each.case.label in GENUINE for each in chosen])
        counts = np.array([WRITTEN if _is_written_fake(each) else 1 for each in chosen])
        found = _logistic(table, passes, counts, [name[0] for name in signed.split()])
        pairs = zip([*names, "bias"], found.round(3).tolist(), strict=True)
        weights[fault] = {name: weight for name, weight in pairs if weight}
    return weights


def _is_written_fake(each: Measured) -> bool:
    return not each.automatic and each.case.label not in GENUINE


def _logistic(
    table: np.ndarray, passes: np.ndarray, counts: np.ndarray, signs: list[str]
) -> np.ndarray:
    mean, spread = table.mean(0), table.std(0) + 1e-9
    inputs = np.column_stack([(table - mean) / spread, np.ones(len(table))])
    penalised = PENALTY * np.append(np.ones(len(signs)), 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = inputs @ weights
        misfit = counts @ np.logaddexp(0, np.where(passes, -logits, logits))
        slope = inputs.T @ (counts * (expit(logits) - passes))
        return misfit + penalised @ weights**2, slope + 2 * penalised * weights

    bounds = [(0, None) if sign == "+" else (None, 0) for sign in signs] + [(None, None)]
    found = minimize(loss, np.zeros(inputs.shape[1]), jac=True, bounds=bounds).x
    return np.append(found[:-1] / spread, found[-1] - found[:-1] @ (mean / spread))


def cross_validated(measured: list[Measured]) -> list[float]:
    folds = [crc32(each.case.section.encode()) % FOLDS for each in measured]
    without = [
        fit([each for each, fold in zip(measured, folds, strict=True) if fold != left_out])
        for left_out in range(FOLDS)
    ]
    return [each.score(without[fold]) for each, fold in zip(measured, folds, strict=True)]


def main() -> None:
    measured = tuning()
    found = cross_validated(measured)
    scores = grouped(measured, found)
    real = [*scores["sound"], *scores["needed"]]
    threshold = round(float(np.quantile(real, REAL_LOST)), 2)
    fakes = {name: scores[name] for name in CONTROLS if name in scores}
    rate = share_reaching([each for own in fakes.values() for each in own], threshold)
    calibration = calibration_at(real, fakes, ScorerSettings().name, threshold, round(rate, 2))
    write_lines(WEIGHTS, [json.dumps(fit(measured), indent=2)])
    write_lines(SHIPPED, [calibration.model_dump_json(indent=2)])
    print_figures(scores, threshold)
    print("\nIn Chinese and Japanese alone:")
    pairs = [pair for pair in zip(measured, found, strict=True) if pair[0].is_unspaced]
    print_figures(grouped(*zip(*pairs, strict=True)), threshold)


if __name__ == "__main__":
    main()
