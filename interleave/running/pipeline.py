"""The main job, from sources to shards. Running it again resumes it."""

from contextlib import closing
from pathlib import Path

from interleave.publishing.publish import publish, report_of, unchanged_report
from interleave.publishing.rejections import Heirs, read_rejections
from interleave.publishing.report import Report
from interleave.publishing.run_folder import claimed, store_recipe
from interleave.recipes.recipe import Recipe
from interleave.running.freshness import Freshness
from interleave.running.keeping import Earlier
from interleave.running.opening import open_stages
from interleave.running.planted_faults import PlantedFaults
from interleave.running.quotas import Quotas
from interleave.running.rows import Rows, rebuild_rows
from interleave.running.scheduler import Scheduler
from interleave.running.screening import Screen
from interleave.running.selection import cached_documents
from interleave.running.splits import Settled
from interleave.running.spool import Spool
from interleave.running.stages import Stages
from interleave.storage.parse_cache import ParseCache
from interleave.terminal.progress import RunProgress
from schemas.errors import InterleaveError


class _UnfinishedError(Exception):
    """Leaves the new corpus unused."""

    def __init__(self, report: Report) -> None:
        self.report = report


async def run_pipeline(
    recipe: Recipe, out: Path, progress: RunProgress, replace: bool = False
) -> Report:
    if any(folder.resolve() == out.resolve() for folder in recipe.screen.earlier_runs):
        raise InterleaveError(f"screen.earlier_runs names this run's own folder, {out}")
    with claimed(out):
        freshness = Freshness(recipe, out, read_rejections(out))
        if freshness.holds():
            return unchanged_report(out)
        earlier = Earlier(out, recipe)
        if not replace:
            earlier.refuse_another_job()
        try:
            return await _run(recipe, out, progress, freshness, earlier, replace)
        except _UnfinishedError as unfinished:
            return unfinished.report.model_copy(update={"earlier_chains": earlier.count})


async def _run(
    recipe: Recipe,
    out: Path,
    progress: RunProgress,
    freshness: Freshness,
    earlier: Earlier,
    replace: bool,
) -> Report:
    heirs = Heirs(out, read_rejections(out), (each.text_hash for each in earlier.chains()))
    settled = Settled(out)
    async with open_stages(recipe, out, progress) as stages:
        with rebuild_rows(out, recipe, stages.cache.settings) as rows:
            # One round does it, unless replies come in batches.
            while True:
                unsought, waiting = await _round(
                    stages, out, rows, freshness, settled, heirs, progress
                )
                progress.stage("Waiting for batches")
                if not await stages.calls.next_round(progress.reach):
                    break
                rows.clear()
            corpus, replay = rows.finished()
            facts = recipe, stages.calls.spend, unsought, waiting
            if not earlier.may_go(losses := earlier.losses(corpus), corpus, replace):
                raise _UnfinishedError(report_of(corpus, replay, *facts))
            replaced = earlier.set_aside(losses)
            heirs.record()
            settled.record(corpus)
            freshness.forget()
    progress.stage("Writing shards")
    stages.safety.write_ballots()
    store_recipe(out, recipe)
    report = publish(out, *facts, replaced)
    freshness.record(report)
    return report


async def _round(
    stages: Stages,
    out: Path,
    rows: Rows,
    freshness: Freshness,
    settled: Settled,
    heirs: Heirs,
    progress: RunProgress,
) -> tuple[list[str], list[str]]:
    """Fills the rows. Gives the unsought benchmark questions, and what planted faults wait for."""
    progress.stage("Making chains", restart=True)
    recipe = stages.recipe
    quotas, screen = Quotas(recipe.quotas), Screen(recipe, settled)
    planted = PlantedFaults(recipe.gates)
    with closing(ParseCache(out)) as parsed:
        documents = cached_documents(recipe, quotas.is_full, parsed, freshness)
        with closing(Spool(documents, out, quotas.endless)) as spool:
            await Scheduler(spool, screen, stages, quotas, rows, heirs, planted, progress).run()
    return screen.unsought_questions, planted.waiting
