"""Giving a run its pictures."""

import sqlite3
from functools import partial
from pathlib import Path

from interleave.api.inputs import recipe_from
from interleave.api.waiting import finish
from interleave.audit.audited import first_to_review
from interleave.publishing.run_folder import stored_recipe
from interleave.recipes.recipe import Recipe, load_settings
from interleave.rendering.stage import render_run
from interleave.rendering.summary import RenderSummary
from interleave.terminal.progress import run_progress
from schemas.errors import InterleaveError
from schemas.files import user_path
from sources import SourceSettings


class _Tables(Recipe):
    """A recipe that may leave out its sources, which a render does not read."""

    sources: tuple[SourceSettings, ...] = ()


def render(
    folder: str | Path,
    *,
    recipe: Recipe | str | Path | None = None,
    model: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    limit: int | None = None,
    prune: bool = False,
    progress: bool = False,
) -> RenderSummary:
    """Gives each shipped chain its images, or resumes doing so.

    Each table of `recipe` replaces the run's own, and the other arguments override both.
    `prune` then deletes the pictures that no accepted chain shows.
    """
    if limit is not None and limit < 1:
        raise InterleaveError(f"limit must be at least 1, not {limit}")
    settings = stored_recipe(user_path(folder))
    if isinstance(recipe, str | Path):
        recipe = load_settings(recipe, _Tables, bool(base_url))
    if recipe:
        tables = {name: getattr(recipe, name) for name in recipe.model_fields_set - {"sources"}}
        settings = settings.model_copy(update=tables)
    settings = recipe_from(settings, model, base_url, api_key_env)
    for server in (settings.model, settings.vision, settings.render.scenes):
        if server and any("***" in url for url in server.base_urls):
            raise InterleaveError(
                f"the URL of {server.name} held a secret, which the run did not store: "
                "give it again with --base-url or --recipe"
            )
    # The chains that the review shows, so that their pictures get looked at.
    sample = partial(first_to_review, user_path(folder), size=limit) if limit else None
    with run_progress(progress) as display:
        try:
            return finish(render_run(user_path(folder), settings, sample, prune, display))
        except (OSError, sqlite3.OperationalError) as error:
            raise InterleaveError(
                f"the render of {folder} stopped: {error}. Run it again to go on"
            ) from error
