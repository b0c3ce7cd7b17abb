"""The main job, from sources to shards. Running it again resumes it."""

from contextlib import closing
from pathlib import Path

from interleave.publishing.publish import publish, unchanged_report
from interleave.publishing.rejections import read_rejections
from interleave.publishing.report import Report
from interleave.publishing.run_folder import claimed, store_recipe
from interleave.recipes.recipe import Recipe
from interleave.running.freshness import Freshness
from interleave.running.planted_faults import PlantedFaults
from interleave.running.quotas import Quotas
from interleave.running.scheduler import Scheduler
from interleave.running.screening import Screen
from interleave.running.selection import run_documents
from interleave.running.spool import Spool
from interleave.running.stages import open_stages
from interleave.storage.corpus import rebuild_corpus
from interleave.terminal.progress import RunProgress
from schemas.errors import InterleaveError


async def run_pipeline(recipe: Recipe, out: Path, progress: RunProgress) -> Report:
    if any(folder.resolve() == out.resolve() for folder in recipe.screen.earlier_runs):
        raise InterleaveError(f"screen.earlier_runs names this run's own folder, {out}")
    with claimed(out):
        rejected = read_rejections(out)
        freshness = Freshness(recipe, out, rejected)
        if freshness.holds():
            return unchanged_report(out)
        async with open_stages(recipe, out, progress) as stages:
            with rebuild_corpus(out) as corpus:
                # One round does it, unless replies come in batches.
                while True:
                    progress.stage("Making chains", restart=True)
                    quotas, screen = Quotas(recipe.quotas), Screen(recipe)
                    planted = PlantedFaults(recipe.gates)
                    documents = run_documents(recipe, quotas.is_full, freshness.note)
                    with closing(Spool(documents, out)) as spool:
                        await Scheduler(
                            spool, screen, stages, quotas, corpus, rejected, planted, progress
                        ).run()
                    progress.stage("Waiting for batches")
                    if not await stages.calls.next_round(progress.reach):
                        break
                    corpus.clear()
                freshness.forget()
        progress.stage("Writing shards")
        stages.safety.write_ballots()
        store_recipe(out, recipe)
        report = publish(
            out, recipe, stages.calls.spend, screen.unsought_questions, planted.waiting
        )
        freshness.record(report)
        return report
