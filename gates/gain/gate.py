"""An image's score: the chance that it is no crude fake, by a logistic model of each fault."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gates.gain.signals import Signals, measure, surroundings
from gates.verdicts import Fault, verdict
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document
from schemas.models import Scorer

WEIGHTS = Path(__file__).with_name("weights.json")
Weights = Mapping[str, Mapping[str, float]]
"""For each fault, the weight of each signal that its model reads, and its `bias`."""

_FAULTS = {
    "relevance": {
        "unrelated": "it does not belong to this problem",
        "filler": "it is a stock caption or a scene, and does not say what is drawn",
    },
    "novelty": {
        "restates": "it only restates the text before it",
        "copy": "it repeats the text that follows",
        "leak": "it gives away the result",
        "repeat": "it repeats an earlier image",
    },
}
_REASONS = {code: reason for faults in _FAULTS.values() for code, reason in faults.items()}
# A given holds the problem's data by right, and an answer's graph or a paper's plot holds results.
_EXCUSED = {"given": ("restates", "leak"), "answer": ("leak",), "evidence": ("leak",)}
_WORKING = 12
"""In nats. Working shown as a picture may have a mere title, which names nothing of its problem."""


class Assessment(NamedTuple):
    scores: dict[str, float]
    weakness: Fault


@dataclass(frozen=True)
class InformationGain:
    """A verdict on each image of a chain."""

    scorer: Scorer
    threshold: float

    def __call__(self, chain: Chain, document: Document) -> Iterator[Verdict]:
        images = [step for step in chain.steps if step.tag == "IMAGE"]
        for image, found in zip(images, assess(chain, images, self.scorer), strict=True):
            fault = found.weakness if found.scores["score"] < self.threshold else None
            yield verdict("gain", fault, image, **found.scores)


def assess(chain: Chain, images: Sequence[Step], scorer: Scorer) -> list[Assessment]:
    measured = measure([surroundings(image, chain) for image in images], scorer)
    return [weigh(*pair, shipped_weights()) for pair in zip(images, measured, strict=True)]


def weigh(image: Step, signals: Signals, weights: Weights) -> Assessment:
    excused = _EXCUSED.get(image.role or "", ())
    if image.role == "reasoning" and signals["working"] > _WORKING:
        excused = tuple(_FAULTS["relevance"])
    free_of = {code: _chance(weights[code], signals) for code in _REASONS if code not in excused}
    scores = {
        aspect: math.prod(free_of.get(code, 1) for code in faults)
        for aspect, faults in _FAULTS.items()
    }
    weakest = min(free_of, key=free_of.__getitem__)
    return Assessment(
        {"score": math.prod(scores.values()), **scores}, Fault(weakest, _REASONS[weakest])
    )


def _chance(weights: Mapping[str, float], signals: Signals) -> float:
    logit = sum(weight * (signals | {"bias": 1.0})[name] for name, weight in weights.items())
    return (1 + math.tanh(logit / 2)) / 2


@cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return weights
