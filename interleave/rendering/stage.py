"""Gives every shipped chain its images. Running it again resumes it."""

import asyncio
from pathlib import Path

from interleave.corpus import read_corpus
from interleave.progress import RunProgress
from interleave.publishing import shipped, shipped_places
from interleave.recipe import Recipe
from interleave.rendering.illustrating import illustrate
from interleave.rendering.store import ImageStore, write_images
from interleave.rendering.studio import Studio, open_studio
from interleave.rendering.summary import RenderSummary, Tally
from interleave.run_folder import locked
from interleave.tasks import task_group


async def render_run(
    folder: Path, recipe: Recipe, limit: int | None, progress: RunProgress
) -> RenderSummary:
    with locked(folder), write_images(folder) as store:
        async with open_studio(recipe, folder) as studio:
            # One round does it, unless replies come in batches.
            while True:
                tally = await _round(folder, limit, store, studio, progress)
                progress.stage("Waiting for batches")
                if not await studio.calls.next_round(progress.reach):
                    return tally.write(folder, studio.calls.spend, recipe)


async def _round(
    folder: Path, limit: int | None, store: ImageStore, studio: Studio, progress: RunProgress
) -> Tally:
    total, tally = _count(folder) or 1, Tally()
    taken = min(limit or total, total)
    progress.stage("Rendering", taken)
    chains = enumerate(shipped(folder))

    async def work() -> None:
        for place, outcome in chains:
            if place * taken % total < taken:  # An even spread of `taken` in `total`.
                tally.add(await illustrate(outcome, store, studio))
                progress.advance()
            else:
                tally.skip()
            if not place % 64:
                await asyncio.sleep(0)  # Lets Ctrl-C in while finished chains fly by.

    async with task_group() as group:
        for _ in range(studio.width):
            group.create_task(work())
    return tally


def _count(folder: Path) -> int:
    with read_corpus(folder) as corpus:
        return len(shipped_places(folder, corpus))
