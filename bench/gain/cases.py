"""The labelled images with their automatic controls, and the signals of each."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path
from random import Random
from typing import NamedTuple

from rich.progress import track

from bench.common import examples, labelled_cases, rows, written_cases
from gates.gain.controls import Case, controls
from gates.gain.probes import probe
from gates.gain.score import Weights, weigh
from gates.gain.setting import setting_of
from gates.gain.signals import Signals, signals
from interleave.gating.calibration import real_images
from interleave.models import ScorerSettings, open_scorer
from interleave.storage.ledger import Ledger, RecordedScorer

SCORES = Path(__file__).parents[2] / "runs" / "gain-scores.sqlite"
GENUINE = "needed", "unnecessary"
_TUNING_CONTROLS = 20


class Measured(NamedTuple):
    case: Case
    automatic: bool
    signals: Signals

    def scores(self, weights: Weights) -> dict[str, float]:
        return weigh(self.case.image, self.case.chain, self.signals, weights).scores


def tuning() -> list[Measured]:
    labelled = list(labelled_cases(rows("images-tuning.jsonl")))
    real = Random(0).sample([case for case in labelled if case.label == "needed"], _TUNING_CONTROLS)
    return _measured([*labelled, *written_cases(rows("chains-tuning.jsonl"))], _controls(real))


def held_out() -> list[Measured]:
    labelled = list(labelled_cases(rows("images-held-out.jsonl")))
    return _measured(labelled, _controls([case for case in labelled if case.label == "needed"]))


def _controls(real: list[Case]) -> list[Case]:
    books = {case.document.attribution for case in real}
    lenders = (each for each in examples().values() if each.attribution in books)
    return list(controls(real, list(real_images((each, None) for each in lenders))))


def _measured(labelled: list[Case], automatic: list[Case]) -> list[Measured]:
    by_document = defaultdict(list)
    for place, case in enumerate([*labelled, *automatic]):
        by_document[case.document.id].append((case, place >= len(labelled)))
    SCORES.parent.mkdir(exist_ok=True)
    measured = []
    with closing(Ledger(SCORES)) as ledger:
        scorer = RecordedScorer(open_scorer(ScorerSettings()), ledger)
        for group in track(by_document.values(), "Scoring", transient=True):
            settings = [setting_of(case.image, case.chain) for case, _ in group]
            found = map(signals, settings, probe(settings, scorer))
            measured += [Measured(*pair, each) for pair, each in zip(group, found, strict=True)]
    return measured
