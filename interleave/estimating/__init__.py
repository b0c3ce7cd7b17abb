"""Documents, tokens, cost and time before a run, from guesses or from a small paid pilot."""

from pathlib import Path

from interleave.estimating.pilot import open_pilot
from interleave.estimating.records import Estimate
from interleave.estimating.summarising import summarise
from interleave.estimating.survey import survey
from interleave.recipes.recipe import Recipe
from interleave.running.screening import Screen
from interleave.terminal.progress import RunProgress
from schemas.errors import InterleaveError

__all__ = ["Estimate", "estimate_run"]


async def estimate_run(
    recipe: Recipe, progress: RunProgress, pilot_size: int, out: Path | None
) -> Estimate:
    """Without a pilot, no model is called and nothing is written."""
    if pilot_size < 0:
        raise InterleaveError("pilot must not be negative")
    if not pilot_size:
        return summarise(recipe, await survey(recipe, Screen(recipe), progress, 0), None)
    if out is None:
        raise InterleaveError("a pilot needs --out, the run's folder, to keep what it pays for")
    async with open_pilot(recipe, out, progress) as pilot:
        found = await survey(recipe, pilot.screen, progress, pilot_size)
        await pilot.run(found.shelves, pilot_size)
    if pilot.lost and not any(shelf.measured for shelf in found.shelves.values()):
        raise InterleaveError(f"the pilot got no reply: {pilot.lost[0].reason}")
    return summarise(recipe, found, pilot)
