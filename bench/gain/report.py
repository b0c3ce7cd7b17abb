"""How the shipped score does on images and chains that had no part in its tuning.

Run `python -m bench.gain.report [FOLDER]`; with a folder, it also saves the plot there.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from bench.gain.cases import GENUINE, SCORES, Measured, audited, held_out, is_sound
from gates.gain.controls import CONTROLS
from gates.gain.gate import InformationGain, shipped_weights
from gates.gain.thresholds import read_calibration
from interleave.api.waiting import finish
from interleave.gating.calibration import plot, separation
from interleave.gating.checking import by_score, check_chain
from interleave.models import ScorerSettings, open_scorer
from interleave.storage.ledger import Ledger, RecordedScorer
from schemas.statistics import share_reaching

Scores = dict[str, list[float]]


def grouped(measured: Sequence[Measured], found: Sequence[float]) -> Scores:
    scores = defaultdict(list)
    for each, score in zip(measured, found, strict=True):
        label = each.case.label
        scores[label if each.automatic or label in GENUINE else f"written {label}"].append(score)
    order = [*GENUINE, *CONTROLS, *sorted(scores)]
    return {name: scores[name] for name in order if name in scores}


def print_figures(scores: Scores, threshold: float) -> None:
    print(f"| Images | Count | AUC of the real against them | Pass at {threshold:.2f} |")
    print("|---|---|---|---|")
    real = [*scores.get("sound", []), *scores["needed"]]
    pools = {
        "all crude": [score for name in CONTROLS for score in scores.get(name, [])],
        "all written": [s for name, own in scores.items() if "written" in name for s in own],
    }
    for name, own in (scores | pools).items():
        found = separation(real, own, threshold)
        quality = "{:.2f} ({:.2f}–{:.2f})".format(found.auc, *found.interval)
        shown = "" if name in ("sound", "needed") else quality
        print(f"| {name} | {len(own)} | {shown} | {share_reaching(own, threshold):.0%} |")


def print_chains(threshold: float) -> None:
    """What `check` with no model makes of whole chains, beside their audits."""
    with closing(Ledger(SCORES)) as ledger:
        scorer = RecordedScorer(open_scorer(ScorerSettings()), ledger)
        judge = by_score(InformationGain(scorer, threshold))
        for half, name in enumerate(["tuning", "held out"]):
            counts = Counter[str]()
            for row in audited(half):
                checked = finish(check_chain(row["id"], row["text"], judge))
                unchanged = checked.accepted and checked.text == row["text"]
                audit = "sound" if is_sound(row) else "bad"
                counts[f"{audit}, {'accepted' if unchanged else 'rejected'}"] += 1
                if not unchanged:
                    print(f"{row['id']} ({audit}): {checked.reason}")
            print(f"Chains, {name}: {dict(sorted(counts.items()))}")


def main() -> None:
    measured, threshold = held_out(), read_calibration().threshold
    scores = grouped(measured, [each.score(shipped_weights()) for each in measured])
    print_figures(scores, threshold)
    print_chains(threshold)
    for folder in sys.argv[1:]:
        plot(scores, threshold, Path(folder, "gain.png"))


if __name__ == "__main__":
    main()
