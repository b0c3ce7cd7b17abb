"""Fits the gain gate's weights and threshold on the tuning books, and rewrites the shipped files.

Run `python -m bench.gain.fit`. The figures that it prints are cross-validated by document.
"""

import json
from zlib import crc32

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from bench.gain.cases import GENUINE, Measured, tuning
from bench.gain.report import grouped, print_figures
from gates.gain.controls import CONTROLS
from gates.gain.score import WEIGHTS, Weights
from gates.gain.thresholds import SHIPPED
from interleave.gating.calibration import calibration_at
from interleave.models import ScorerSettings
from schemas.files import write_lines
from schemas.statistics import threshold_for

FOLDS = 5
FALSE_ACCEPT_RATE = 0.05
PENALTY = 0.5

# Each head's fakes, and its signals. A sign is fixed in advance, so that a head cannot learn
# an accident of the labelled set: + speaks for an image, and - against it.
HEADS = {
    "unrelated": (
        ["unrelated"],
        "+fit +total_fit +in_text +shared_subjects +of_topic +known_maths +known_numbers"
        " -alien_symbols -alien_share",
    ),
    "neighbour": (
        ["neighbour"],
        "+fit +total_fit +in_text +known_maths -alien_maths +known_numbers +given_numbers"
        " -alien_numbers -alien_share +taken_up +of_topic +shared_subjects -alien_symbols"
        " -alien_equations",
    ),
    "filler": (["filler"], "-vague +numbers +symbols +layout +equations +known_maths -photo"),
    "decoration": (["decoration"], "-photo -scene +layout +symbols +numbers +spatial"),
    "restates": (
        ["restatement"],
        "-foreseen -in_problem -of_problem -copies_before -given_numbers -asks +layout +spatial"
        " +only_later +hindsight +taken_up",
    ),
    "leak": (
        ["leak"],
        "-announces -calculates -worded_numbers -early_numbers -final_numbers -of_ending"
        " -later_maths -final_maths -equations -alien_numbers +layout +spatial -photo -only_later",
    ),
    "copy": (
        ["copied", "paraphrased leak"],
        "-copies_later -only_later -hindsight -of_ending -final_maths +layout +nowhere -gain",
    ),
    "repeat": (
        ["repeat"],
        "-has_earlier -drawn_before -adjacent -in_earlier -of_earlier -copies_earlier"
        " -foreseen_from_images +adds_to_earlier +builds_on -old_labels +new_labels +new_maths",
    ),
    "unnecessary": (
        ["unnecessary"],
        "+words_left +share_left +next_is_spatial +problem_is_spatial -next_is_routine +pointed_at"
        " +gain +taken_up +only_later +spatial +layout +symbols -known_numbers -in_problem"
        " -copies_before +builds_on +surprise -foreseen",
    ),
}
# Steepness and lean. A head that is seldom wrong may sink an image alone; a weak one may not.
SAY = {
    **dict.fromkeys(["filler", "decoration", "restates", "copy"], (3, -1)),
    "unrelated": (2, -0.5),
    "neighbour": (1.5, -0.5),
    "repeat": (2, 0),
    "leak": (1, 0),
    "unnecessary": (1.5, 0.7),
}


def fit(measured: list[Measured]) -> Weights:
    weights = {}
    for head, (faults, signed) in HEADS.items():
        sound = ["needed"] if head in ("unnecessary", "repeat", "leak") else GENUINE
        chosen = [each for each in measured if _label(each) in (*sound, *faults)]
        names = [name[1:] for name in signed.split()]
        table = np.array([[each.signals[name] for name in names] for each in chosen])
        passes = np.array([_label(each) in sound for each in chosen])
        found = _logistic(table, passes, [name[0] for name in signed.split()])
        steepness, lean = SAY[head]
        found[-1] += lean
        pairs = zip([*names, "bias"], (steepness * found).round(3).tolist(), strict=True)
        weights[head] = {name: weight for name, weight in pairs if weight}
    return weights


def _label(each: Measured) -> str:
    return "copied" if each.automatic and each.case.label == "leak" else each.case.label


def _logistic(table: np.ndarray, passes: np.ndarray, signs: list[str]) -> np.ndarray:
    mean, spread = table.mean(0), table.std(0) + 1e-9
    inputs = np.column_stack([(table - mean) / spread, np.ones(len(table))])
    penalised = PENALTY * np.append(np.ones(len(signs)), 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = inputs @ weights
        misfit = np.logaddexp(0, np.where(passes, -logits, logits)).sum()
        slope = inputs.T @ (expit(logits) - passes)
        return misfit + penalised @ weights**2, slope + 2 * penalised * weights

    bounds = [(0, None) if sign == "+" else (None, 0) for sign in signs] + [(None, None)]
    found = minimize(loss, np.zeros(inputs.shape[1]), jac=True, bounds=bounds).x
    return np.append(found[:-1] / spread, found[-1] - found[:-1] @ (mean / spread))


def cross_validated(measured: list[Measured]) -> list[dict[str, float]]:
    folds = [crc32(each.case.document.id.encode()) % FOLDS for each in measured]
    without = [
        fit([each for each, fold in zip(measured, folds, strict=True) if fold != left_out])
        for left_out in range(FOLDS)
    ]
    return [each.scores(without[fold]) for each, fold in zip(measured, folds, strict=True)]


def main() -> None:
    measured = tuning()
    scores = grouped(measured, cross_validated(measured))
    fakes = {name: each for name, each in scores.items() if name in CONTROLS}
    threshold = threshold_for([each for own in fakes.values() for each in own], FALSE_ACCEPT_RATE)
    scorer = ScorerSettings().name
    calibration = calibration_at(scores["needed"], fakes, scorer, threshold, FALSE_ACCEPT_RATE)
    write_lines(WEIGHTS, [json.dumps(fit(measured), indent=2)])
    write_lines(SHIPPED, [calibration.model_dump_json(indent=2)])
    print_figures(scores, calibration.threshold)


if __name__ == "__main__":
    main()
