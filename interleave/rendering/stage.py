"""Gives every shipped chain its images. Running it again resumes it."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from interleave.concurrency import task_group
from interleave.publishing.publish import shipped_places
from interleave.publishing.run_folder import locked
from interleave.recipes.recipe import Recipe
from interleave.rendering.chain_images import render_chain
from interleave.rendering.context import RenderContext, open_context
from interleave.rendering.store import ImageStore, write_images
from interleave.rendering.summary import RenderSummary, Tally
from interleave.storage.corpus import Corpus, Summary, read_corpus
from interleave.storage.source_images import prune_copies, with_copies
from interleave.terminal.progress import RunProgress
from schemas.outcome import Outcome

Sample = Callable[[Iterable[Summary]], list[Summary]]
"""Picks the chains to render."""


async def render_run(
    folder: Path, recipe: Recipe, sample: Sample | None, prune: bool, progress: RunProgress
) -> RenderSummary:
    with locked(folder), read_corpus(folder) as corpus, write_images(folder) as store:
        shipped = shipped_places(folder, corpus)
        places = _sampled(corpus, shipped, sample) if sample else shipped
        async with open_context(recipe, folder, progress) as context:
            # One round does it, unless replies come in batches.
            while True:
                progress.stage("Rendering", len(places))
                tally = Tally(beyond_limit=len(shipped) - len(places))
                chains = (with_copies(folder, corpus.at(place)) for place in places)
                await _round(chains, store, context, tally, progress)
                progress.stage("Waiting for batches")
                if not await context.calls.next_round(progress.reach):
                    break
            pruned = 0
            if prune:  # A reviewer may take a rejection back, so those chains keep their pictures.
                pruned += store.keep_only(corpus.outcomes("accepted"))
                pruned += prune_copies(folder, corpus.outcomes("accepted"))
            return tally.write(folder, context.calls.spend, recipe, pruned)


def _sampled(corpus: Corpus, shipped: list[int], sample: Sample) -> list[int]:
    places = set(shipped)
    chains = (each for each in corpus.summaries("accepted") if each.place in places)
    return [each.place for each in sample(chains)]


async def _round(
    chains: Iterator[Outcome],
    store: ImageStore,
    context: RenderContext,
    tally: Tally,
    progress: RunProgress,
) -> None:
    async def work() -> None:
        for outcome in chains:
            tally.add(await render_chain(outcome, store, context))
            progress.advance()
            await asyncio.sleep(0)  # Lets Ctrl-C in while finished chains fly by.

    async with task_group() as group:
        for _ in range(context.width):
            group.create_task(work())
