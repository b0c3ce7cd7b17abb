"""What a run will cost."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from interleave.api.inputs import Inputs, recipe_from
from interleave.api.waiting import finish
from interleave.terminal.progress import run_progress
from schemas.files import user_path

if TYPE_CHECKING:
    from interleave.estimating import Estimate


def estimate(
    inputs: Inputs,
    out: str | Path | None = None,
    *,
    pilot: int = 0,
    model: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    limit: int | None = None,
    books: Sequence[str] = (),
    chapters: Sequence[str | int] = (),
    language: str | None = None,
    progress: bool = False,
) -> "Estimate":
    """Calls no model, unless `pilot` documents are to be made in the run folder `out`."""
    from interleave.estimating import estimate_run

    recipe = recipe_from(
        inputs,
        model,
        base_url,
        api_key_env,
        limit=limit,
        books=books,
        chapters=chapters,
        language=language,
    )
    with run_progress(progress) as display:
        return finish(estimate_run(recipe, display, pilot, None if out is None else user_path(out)))
