"""The labelled images with their automatic fakes, and the signals of each."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from rich.progress import track

from bench.common import books, rows
from bench.gain.labelled import labelled_cases, written_cases
from gates.gain.controls import Case, controls
from gates.gain.gate import Weights, weigh
from gates.gain.signals import Signals, measure, surroundings
from interleave.gating.checking import chain_of
from interleave.models import ScorerSettings, open_scorer
from interleave.storage.ledger import Ledger, RecordedScorer
from schemas.maths import CHINESE
from schemas.tagged import parse_tagged

SCORES = Path(__file__).parents[2] / "runs" / "gain-scores.sqlite"
_BATCH = 16
GENUINE = "sound", "needed", "unnecessary"
"""`sound` is an image of a chain that passed both audits."""


class Measured(NamedTuple):
    case: Case
    automatic: bool
    signals: Signals

    @property
    def is_unspaced(self) -> bool:
        return bool(re.search(f"[{CHINESE}]", self.case.chain.steps[0].text))

    def score(self, weights: Weights) -> float:
        return weigh(self.case.image, self.signals, weights).scores["score"]


def audited(half: int) -> list[dict]:
    """Every other one of the audited chains that a model wrote whole. Half 0 is for tuning."""
    lines = (books().with_name("audited") / "chains.jsonl").read_bytes().splitlines()
    return [row for row in map(json.loads, lines) if row["id"].startswith("written-")][half::2]


def is_sound(row: dict) -> bool:
    return all(label["accept"] for label in row["labels"])


def tuning() -> list[Measured]:
    in_books = list(labelled_cases(rows("images-tuning.jsonl")))
    own = list(written_cases(rows("chains-tuning.jsonl")))
    needed = [case for case in own if case.label == "needed"]
    sound = list(_audited_cases(0))
    fakes = [*_fakes(sound), *_fakes(needed), *_swapped(in_books)]
    return _measured([*sound, *own, *in_books], fakes)


def held_out() -> list[Measured]:
    sound = list(_audited_cases(1))
    in_books = list(labelled_cases(rows("images-held-out.jsonl")))
    return _measured([*sound, *in_books], [*_fakes(sound), *_swapped(in_books)])


def _audited_cases(half: int) -> Iterator[Case]:
    for row in filter(is_sound, audited(half)):
        chain = chain_of(parse_tagged(row["text"]))
        yield from (Case("sound", row["id"], chain, step) for step in chain.steps if step.role)


def _fakes(real: list[Case]) -> list[Case]:
    drawn = [case for case in real if case.image.role == "reasoning"]
    return list(controls(drawn, drawn))


def _swapped(cases: list[Case]) -> Iterator[Case]:
    """One book figure in another's place. All alt text is worded alike, so these are harder."""
    figures = [case for case in cases if case.image.figure]
    for case in controls(figures, figures):
        if case.label == "unrelated":
            yield case._replace(label="unrelated figure")


def _measured(labelled: list[Case], automatic: list[Case]) -> list[Measured]:
    marked = [*((case, False) for case in labelled), *((case, True) for case in automatic)]
    marked.sort(key=lambda pair: pair[0].chain.steps[0].text)  # So that prefixes are shared.
    SCORES.parent.mkdir(exist_ok=True)
    measured = []
    with closing(Ledger(SCORES)) as ledger:
        scorer = RecordedScorer(open_scorer(ScorerSettings()), ledger)
        for start in track(range(0, len(marked), _BATCH), "Scoring", transient=True):
            group = marked[start : start + _BATCH]
            found = measure([surroundings(case.image, case.chain) for case, _ in group], scorer)
            measured += [Measured(*pair, each) for pair, each in zip(group, found, strict=True)]
    return measured
