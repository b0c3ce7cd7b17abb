"""Every stage of CLoT from one recipe's file, with the contests and the corpus that it names."""

from pathlib import Path
from typing import TYPE_CHECKING

import clot
import interleave
from clot.libraries import require_training
from interleave.api.training import apply_reviews
from interleave.humour.report import summary
from schemas.counting import counted
from schemas.errors import InterleaveError
from schemas.files import user_path

if TYPE_CHECKING:
    from clot.stages.reports import Report


def clot_run(
    recipe: str | Path, out: str | Path, *, replace: bool = False, progress: bool = False
) -> "Report":
    """Call it again to resume. `replace` is that of `run`, for the recipe's corpus."""
    require_training()
    whole = interleave.load_clot_recipe(recipe)
    if not whole.model:
        raise InterleaveError(f"{recipe} names no model")
    if bool(whole.prepare) == bool(whole.contests):
        raise InterleaveError(f"{recipe} needs either `contests` or [prepare], and not both")
    folder = user_path(out)
    context = whole.context(folder, progress)
    contests, corpus = folder / "contests", folder / "corpus"
    if context.processes.first:
        if whole.prepare:
            prepared = interleave.prepare(whole.prepare, contests, progress=progress)
            context.say(summary(prepared, contests))
        if whole.corpus:
            made = interleave.run(whole.corpus, corpus, replace=replace, progress=progress)
            chains = counted(made.accepted, "chain")
            context.say(f"Made {chains} of {counted(made.documents, 'document')} in {corpus}")
        for run in whole.runs:
            apply_reviews(run)
    context.processes.gather([])
    runs = (*whole.runs, corpus) if whole.corpus else whole.runs
    filled = whole.model_copy(update={"contests": whole.contests or contests, "runs": runs})
    return clot.run(filled, out, progress=progress)
