"""An image's score: the chance that it is free of every fault, each judged by a logistic head."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gates.gain.probes import probe
from gates.gain.setting import setting_of
from gates.gain.signals import Signals, signals
from gates.leak import leak_in
from gates.text.numbers import numbers, spelled_numbers
from gates.text.symbols import symbols
from gates.text.words import terms
from gates.verdicts import Fault, text_of
from schemas.chain import Chain, Step
from schemas.models import Scorer

WEIGHTS = Path(__file__).with_name("weights.json")
Weights = Mapping[str, Mapping[str, float]]
"""For each head, the weight of each signal that it reads, and its `bias`."""

_HEADS = {
    "relevance": {
        "unrelated": "it does not belong to this problem",
        "neighbour": "it fits the topic, but not this problem's quantities",
        "filler": "it does not say what is drawn",
        "decoration": "it is a scene, not an aid to the reasoning",
    },
    "novelty": {
        "restates": "it only restates the problem",
        "leak": "it gives away what later steps derive",
        "copy": "it repeats the text that follows",
        "repeat": "it repeats an earlier image",
    },
    "usefulness": {"unnecessary": "the steps that follow are no harder without it"},
}
_REASONS = {code: reason for heads in _HEADS.values() for code, reason in heads.items()}
# An answer's graph and a paper's own figures hold results by right, and the text rests on them.
_HEADS_OF_ROLE = {
    "answer": ("unrelated", "filler", "decoration"),
    "evidence": ("unrelated",),
}
_VERBATIM = 0.9


class Assessment(NamedTuple):
    scores: dict[str, float]
    weakness: Fault


def assess(chain: Chain, images: Sequence[Step], scorer: Scorer) -> list[Assessment]:
    return [
        weigh(image, chain, found, _shipped())
        for image, found in zip(images, measure(chain, images, scorer), strict=True)
    ]


def measure(chain: Chain, images: Sequence[Step], scorer: Scorer) -> list[Signals]:
    settings = [setting_of(image, chain) for image in images]
    return list(map(signals, settings, probe(settings, scorer)))


def weigh(image: Step, chain: Chain, found: Signals, weights: Weights) -> Assessment:
    certain = _certain_faults(image, chain, found)
    free_of = {
        code: 0.0 if code in certain else _chance(weights[code], found)
        for code in _HEADS_OF_ROLE.get(image.role or "", _REASONS)
    }
    if image.role == "evidence":
        before, after = chain.around(image)
        free_of["repeat"] = float(all(step.text != image.text for step in before))
        free_of["unnecessary"] = float(bool(text_of(after, "TEXT", "CODE")))
    scores = {
        name: math.prod(free_of[code] for code in heads if code in free_of)
        for name, heads in _HEADS.items()
        if heads.keys() & free_of.keys()
    }
    weakest = min(free_of, key=free_of.__getitem__)
    return Assessment(
        {"score": math.prod(scores.values()), **scores}, Fault(weakest, _REASONS[weakest])
    )


def _certain_faults(image: Step, chain: Chain, found: Signals) -> set[str]:
    faults = {
        "unrelated": _names_nothing_known(image, chain),
        "leak": leak_in(image, chain) is not None,
        "restates": found["copies_before"] > _VERBATIM,
        "repeat": found["copies_earlier"] > _VERBATIM,
        "unnecessary": not found["words_left"],
    }
    return {code for code, holds in faults.items() if holds}


def _names_nothing_known(image: Step, chain: Chain) -> bool:
    """The heads reward words that later steps take up, even in a drawing that has no others."""
    text = image.text
    if image.figure or image.role != "reasoning":
        return False
    if "$" in text or numbers(text) or spelled_numbers(text) or symbols(text):
        return False
    return not terms(text) & terms(text_of(chain.around(image)[0], "TEXT", "IMAGE"))


def _chance(weights: Mapping[str, float], found: Signals) -> float:
    logit = sum(weight * (found | {"bias": 1.0})[name] for name, weight in weights.items())
    return (1 + math.tanh(logit / 2)) / 2


@cache
def _shipped() -> Weights:
    weights: Weights = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return weights
