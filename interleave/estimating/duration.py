"""How long a run takes. Its stages overlap, so the slowest decides."""

import numpy as np

from interleave.estimating.clocks import work
from interleave.estimating.pilot import Pilot
from interleave.estimating.projection import COLUMNS, DRAWS, Array
from interleave.estimating.survey import Survey
from interleave.recipes.recipe import Recipe

# Without a pilot: reply tokens a second for one request to a server, and for a CPU's whole batch.
SERVED_SPEED, EMBEDDED_SPEED = 40, 35
# Seconds to check and score documents, for each chain that is accepted as printed.
_SERVED_SCORING, _EMBEDDED_SCORING = 0.05, 2.0
_DOUBT = 0.6
# Of a measured pace, for what a short pilot cannot see: a server's or a machine's changing load.
_DRIFT = 0.1


def duration(
    recipe: Recipe,
    found: Survey,
    totals: Array,
    scored: Array,
    reading: Array,
    pilot: Pilot | None,
    random: np.random.Generator,
) -> Array:
    def uncertain(value: float, error: float) -> Array:
        return np.concatenate([[value], value * random.lognormal(sigma=error, size=DRAWS)])

    scoring = _SERVED_SCORING if recipe.scorer.base_url else _EMBEDDED_SCORING
    limits = [reading + scored * uncertain(scoring, _DOUBT)]
    guessed = np.sum(list(found.loads.values()), axis=0)
    for model, load in found.loads.items():
        own = totals * load / np.where(guessed > 0, guessed, 1)
        requests, prompt, completion, paced = (
            own[:, COLUMNS[name]] for name in ("requests", "prompt", "completion", "paced")
        )
        clock = pilot.clocks.get(model) if pilot else None
        if clock and (measured := clock.pace()):
            pace = uncertain(measured.seconds, np.hypot(measured.relative_error, _DRIFT))
        else:
            usual = 1 / SERVED_SPEED if model.base_url else model.concurrency / EMBEDDED_SPEED
            pace = uncertain(usual, _DOUBT)
        slot_seconds = pace * work(prompt, completion)
        limits += [
            # While the last requests end, the slots are half idle.
            slot_seconds / model.concurrency + slot_seconds / np.maximum(requests, 1) / 2,
            60 * requests / (model.requests_per_minute or np.inf),
            60 * paced / (model.tokens_per_minute or np.inf),
        ]
    return np.asarray(np.max(limits, axis=0))
