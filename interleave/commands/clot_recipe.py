"""A CLoT recipe's file. It may also hold the recipes that make its contests and its corpus."""

from pathlib import Path
from typing import Any

from pydantic import Field

import clot
import interleave
from clot.stages.reports import Report
from interleave.api.inputs import given
from interleave.api.training import apply_reviews
from interleave.humour.report import summary
from interleave.recipe import Recipe, anchored, existing
from interleave.toml_files import load_toml, validated
from schemas.errors import InterleaveError

# These hold either a path or a name on the Hub.
_MODELS = {
    None: ("model",),
    "distractors": ("describer", "rewriter"),
    "evaluate": ("vectors",),
    "clouds": ("diffusion", "controlnet"),
}


class WholeRecipe(clot.Recipe):
    prepare: Recipe | None = Field(
        default=None, description="A run's recipe, which makes the contests first."
    )
    corpus: Recipe | None = Field(
        default=None, description="A run's recipe, which makes a run to mid-train on first."
    )


def load(file: Path | None, **options: dict[str, Any]) -> WholeRecipe:
    """A relative path starts at the file's folder. An option that is set replaces its key."""
    data: dict[str, Any] = {}
    if file:
        recipe = anchored(load_toml(file, WholeRecipe), file.parent)
        data = recipe.model_dump(exclude_unset=True)
        for name, keys in _MODELS.items():
            table = data.get(name, {}) if name else data
            for key in filter(table.get, keys):
                table[key] = str(existing(table[key], file.parent) or table[key])
    for name, values in options.items():
        data[name] = data.get(name, {}) | given(**values)
    return validated(data, WholeRecipe, "options")


def run_whole(file: Path, out: Path, progress: bool) -> Report:
    recipe = load(file)
    if not recipe.model:
        raise InterleaveError(f"{file} names no model")
    if bool(recipe.prepare) == bool(recipe.contests):
        raise InterleaveError(f"{file} needs either `contests` or a [prepare] table, and not both")
    context = recipe.context(out, progress)
    contests, corpus = out / "contests", out / "corpus"
    if context.processes.first:
        if recipe.prepare:
            prepared = interleave.prepare(recipe.prepare, contests, progress=progress)
            context.say(summary(prepared, contests))
        if recipe.corpus:
            made = interleave.run(recipe.corpus, corpus, progress=progress)
            context.say(
                f"Made {made.accepted:,} chains of {made.documents:,} documents in {corpus}"
            )
        for run in recipe.runs:
            apply_reviews(run)
    context.processes.gather([])
    runs = (*recipe.runs, corpus) if recipe.corpus else recipe.runs
    filled = recipe.model_copy(update={"contests": recipe.contests or contests, "runs": runs})
    return clot.run(filled, out, progress=progress)
