"""How the shipped gain gate does on books that had no part in its tuning.

Run `python -m bench.gain.report [FOLDER]`; with a folder, it also saves the plot there.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from bench.gain.cases import GENUINE, Measured, held_out
from gates.gain.controls import CONTROLS
from gates.gain.score import WEIGHTS
from gates.gain.thresholds import threshold_of
from interleave.gating.calibration import plot, separation
from interleave.models import ScorerSettings
from schemas.statistics import share_reaching

Scores = dict[str, list[float]]


def grouped(measured: list[Measured], found: list[dict[str, float]]) -> Scores:
    scores = defaultdict(list)
    for each, own in zip(measured, found, strict=True):
        label = each.case.label
        if label in GENUINE:
            scores[label].append(own["score"])
            label += ", book" if each.case.image.figure else ", drawn"
        elif not each.automatic:
            label = f"written {label}"
        scores[label].append(own["score"])
    return dict(sorted(scores.items(), key=lambda pair: (not pair[0].startswith(GENUINE), pair[0])))


def print_figures(scores: Scores, threshold: float) -> None:
    print(f"| Images | Count | AUC of needed against them | Kept at {threshold:.3f} |")
    print("|---|---|---|---|")
    for name, own in scores.items():
        # Book figures are compared with book figures, and drawings with drawings.
        needed = scores.get(name.replace("unnecessary", "needed")) if "unnec" in name else None
        found = separation(needed or scores["needed"], own, threshold)
        quality = "{:.3f} ({:.2f}–{:.2f})".format(found.auc, *found.interval)
        shown = "" if name.startswith("needed") else quality
        print(f"| {name} | {len(own)} | {shown} | {found.accepted:.1%} |")
    fakes = {name: own for name, own in scores.items() if not name.startswith(GENUINE)}
    pools = {"all controls": CONTROLS, "all written fakes": "written", "all fakes": ""}
    for title, start in pools.items():
        pooled = [score for name, own in fakes.items() if name.startswith(start) for score in own]
        print(f"| {title} | {len(pooled)} | | {share_reaching(pooled, threshold):.1%} |")


def main() -> None:
    measured, weights = held_out(), json.loads(WEIGHTS.read_bytes())
    scores = grouped(measured, [each.scores(weights) for each in measured])
    threshold = threshold_of(ScorerSettings().name, None)
    print_figures(scores, threshold)
    need = [
        [each.scores(weights)["usefulness"] for each in measured if each.case.label == label]
        for label in GENUINE
    ]
    found = separation(*need, threshold)
    print("Usefulness alone: AUC {:.3f} ({:.2f}–{:.2f})".format(found.auc, *found.interval))
    for folder in sys.argv[1:]:
        shown = {name: own for name, own in scores.items() if "," not in name}
        plot(shown, threshold, Path(folder, "gain.png"))


if __name__ == "__main__":
    main()
