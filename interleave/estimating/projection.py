"""From guesses and a pilot to a source's totals, with their uncertainty.

For each task, the pilot gives the ratio of what documents took to what was guessed for them. The
totals are worked out again for many ratios that would explain the pilot as well.
"""

from math import ceil, floor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from interleave.estimating.guesses import Figures
from interleave.estimating.survey import Shelf
from interleave.recipes.recipe import Recipe
from interleave.recipes.selection import QuotaSettings
from interleave.writing.kinds import FINISHED
from interleave.writing.variants import SOURCE

Array = NDArray[np.float64]

DRAWS = 400
COLUMNS = {name: column for column, name in enumerate(Figures._fields)}
_ACCEPTED, _CORPUS = COLUMNS["accepted"], COLUMNS["corpus"]
_COUNTS = [COLUMNS[name] for name in ("draws", "declines", "accepted", "drawings", "seeds")]
# Without a pilot: the deviation of each ratio's logarithm. It is judgement, not measured.
_DOUBT = np.array(
    Figures(
        requests=0.15,
        prompt=0.2,
        completion=0.5,
        cost=0.4,
        paced=0.15,
        draws=0.6,
        declines=0.6,
        accepted=0.35,
        drawings=0.6,
        corpus=0.4,
        seeds=0.4,
    )
)
# A small pilot may hold no retry, and no chain that fails or none that passes.
_SURPRISE = 0.5


class Projection(NamedTuple):
    """The first row is the likeliest; the others are draws."""

    sent: Array
    totals: Array


def project(
    shelf: Shelf, source: str, quotas: QuotaSettings, random: np.random.Generator
) -> Projection:
    quota, tokens = quotas.of(source), quotas.tokens.get(source)
    guesses = np.array(shelf.guesses).reshape(-1, len(COLUMNS))
    names, tasks = np.unique(shelf.tasks, return_inverse=True)
    known = np.zeros_like(guesses)
    is_known = np.zeros(len(guesses), dtype=bool)
    for place, figures in shelf.measured.items():
        known[place], is_known[place] = figures, True
    # Running sums, so that a total up to any place is one look-up.
    known_sums = _running(known)
    guessed_sums = np.zeros((len(names), *known_sums.shape))
    documents = np.concatenate([[0], np.cumsum(shelf.weights)])
    unknown = np.array(shelf.weights) - is_known
    reach = (
        documents[-1] if quota is None else max(quota, documents[max(shelf.measured, default=0)])
    )
    ratios = np.ones((DRAWS + 1, len(names), len(COLUMNS)))
    for task in range(len(names)):
        piloted, rest = (tasks == task) & is_known, (tasks == task) * unknown
        guessed_sums[task] = _running(guesses * rest[:, None])
        if names[task] == FINISHED.name:  # Its source made the chain, so nothing is in doubt.
            continue
        others = int(rest[documents[:-1] < reach].sum())
        ratios[:, task] = _ratios(known[piloted], guesses[piloted], others, random)
        chance = guesses[tasks == task, _ACCEPTED].max() or 1
        ratios[:, task, _ACCEPTED] = np.minimum(ratios[:, task, _ACCEPTED], 1 / chance)
    sent, totals = np.full(DRAWS + 1, documents[-1]), np.zeros((DRAWS + 1, len(COLUMNS)))
    for draw, ratio in enumerate(ratios):
        for column, wanted in (_ACCEPTED, quota), (_CORPUS, tokens):
            if wanted is not None:
                filled = known_sums[:, column] + ratio[:, column] @ guessed_sums[:, :, column]
                sent[draw] = min(np.ceil(np.interp(wanted - 1e-3, filled, documents)), sent[draw])
        # The run may end within a row.
        row = np.interp(sent[draw], documents, np.arange(len(documents)))
        before, after = (
            known_sums[at] + (ratio * guessed_sums[:, at]).sum(0) for at in (floor(row), ceil(row))
        )
        totals[draw] = before + (after - before) * (row % 1)
    totals[:, _ACCEPTED] = np.minimum(totals[:, _ACCEPTED], np.inf if quota is None else quota)
    return Projection(sent.astype(float), totals)


def project_variants(
    seeds: Array, one: Figures, recipe: Recipe, random: np.random.Generator
) -> Projection:
    """No pilot measures them."""
    each = np.array(one) * _ratios(np.empty(0), np.empty(0), 0, random)
    each[:, _ACCEPTED] = np.minimum(each[:, _ACCEPTED], 1)
    sent, quotas = seeds * recipe.variants.per_chain, recipe.quotas
    for column, wanted in (_ACCEPTED, quotas.of(SOURCE)), (_CORPUS, quotas.tokens.get(SOURCE)):
        sent = np.minimum(sent, (wanted or np.inf) / each[:, column])
    return Projection(sent, each * sent[:, None])


def _running(rows: Array) -> Array:
    return np.concatenate([np.zeros((1, len(COLUMNS))), rows.cumsum(0)])


def _ratios(took: Array, guessed: Array, others: int, random: np.random.Generator) -> Array:
    if not len(took):
        doubts = np.exp(random.normal(size=(DRAWS, len(COLUMNS))) * _DOUBT)
        return np.concatenate([np.ones((1, len(COLUMNS))), doubts])
    likeliest = _divided(took.sum(0), guessed.sum(0))
    # A Bayesian bootstrap, with two imagined documents: one took double, and one nothing.
    usual, double = guessed.mean(0), 2 * took.mean(0)
    double[_COUNTS] = 1
    shares = np.array([1.0] * len(took) + [_SURPRISE] * 2)
    weights = random.gamma(shares, size=(DRAWS, len(shares)))
    drawn = _divided(
        weights @ np.vstack([took, double, np.zeros_like(double)]),
        weights @ np.vstack([guessed, usual, usual]),
    )
    # The other documents are a sample too.
    spread = (drawn - likeliest) * np.sqrt(1 + len(took) / max(others, 1))
    return np.vstack([likeliest, np.maximum(likeliest + spread, 0)])


def _divided(took: Array, guessed: Array) -> Array:
    return took / np.where(guessed > 0, guessed, 1)
