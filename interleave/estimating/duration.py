"""How long a run takes. Its stages overlap, so the slowest decides."""

import numpy as np

from interleave.estimating.clocks import work
from interleave.estimating.pilot import Pilot
from interleave.estimating.projection import COLUMNS, DRAWS, Array
from interleave.recipes.recipe import Recipe

# Without a pilot. Reply tokens a second for one request to a server, and for a CPU's whole batch.
SERVED_SPEED, EMBEDDED_SPEED = 40, 35
_SERVED_GATE_SECONDS, _EMBEDDED_GATE_SECONDS = 0.02, 0.8
_DOUBT = 0.6
# Of a measured pace, for what a short pilot cannot see: a server's or a machine's changing load.
_DRIFT = 0.1


def duration(
    recipe: Recipe,
    totals: Array,
    sent: Array,
    reading: Array,
    pilot: Pilot | None,
    random: np.random.Generator,
) -> Array:
    def uncertain(value: float, error: float) -> Array:
        return np.concatenate([[value], value * random.lognormal(sigma=error, size=DRAWS)])

    model = recipe.model
    requests, prompt, completion = (
        totals[:, COLUMNS[n]] for n in ("requests", "prompt", "completion")
    )
    if pilot and pilot.fresh and (measured := pilot.clock.pace()):
        pace = uncertain(measured.seconds, np.hypot(measured.relative_error, _DRIFT))
        gating = uncertain(pilot.judge.seconds / pilot.fresh, np.hypot(pilot.fresh**-0.5, _DRIFT))
    else:
        pace = uncertain(
            1 / SERVED_SPEED if model.base_url else model.concurrency / EMBEDDED_SPEED, _DOUBT
        )
        gating = uncertain(
            _SERVED_GATE_SECONDS if recipe.scorer.base_url else _EMBEDDED_GATE_SECONDS, _DOUBT
        )
    slot_seconds = pace * work(prompt, completion)
    one_request = slot_seconds / np.maximum(requests, 1)
    limits = [
        # While the last requests end, the slots are half idle.
        (slot_seconds / model.concurrency + one_request / 2),
        reading + gating * sent,
        60 * requests / (model.requests_per_minute or np.inf),
        60 * totals[:, COLUMNS["paced"]] / (model.tokens_per_minute or np.inf),
    ]
    return np.asarray(np.max(limits, axis=0))
