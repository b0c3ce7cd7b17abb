"""Reading sources into a run, into documents, or into contests for CLoT."""

import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from interleave.api.inputs import Inputs, recipe_from
from interleave.api.waiting import finish
from interleave.publishing.report import Report
from interleave.recipes.recipe import Recipe
from interleave.running.selection import select
from interleave.terminal.progress import RunProgress, run_progress
from schemas.document import Document, Unreadable
from schemas.errors import InterleaveError
from schemas.files import rows_file, user_path, write_lines

if TYPE_CHECKING:
    from interleave.humour.report import Preparation


def run(
    inputs: Inputs,
    out: str | Path,
    *,
    model: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    limit: int | None = None,
    books: Sequence[str] = (),
    chapters: Sequence[str | int] = (),
    language: str | None = None,
    replace: bool = False,
    progress: bool = False,
) -> Report:
    """Makes shards in `out`, or resumes making them. Arguments override the recipe.

    It takes `replace` to lose accepted chains to another source, a fault or an upgrade.
    """
    from interleave.running.keeping import ReplaceError, UpgradeError
    from interleave.running.pipeline import run_pipeline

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
        try:
            return finish(run_pipeline(recipe, user_path(out), display, replace))
        except UpgradeError as old:
            why = f"of release 0.1.0, which this run would make anew. {_cost(recipe, display)}"
            raise ReplaceError(user_path(out), old.chains, why) from None
        except (OSError, sqlite3.OperationalError) as error:
            raise InterleaveError(
                f"the run in {out} stopped: {error}. Its replies are saved; run it again to go on"
            ) from error


def _cost(recipe: Recipe, display: RunProgress) -> str:
    from interleave.estimating import estimate_run

    if not recipe.model.is_named:
        return "No model is named, so the sources as printed would take their place"
    found = finish(estimate_run(recipe, display, 0, None))
    money = f"cost about {found.cost.likely:,.2f}, for" if found.cost else "take about"
    return (
        f"The stored replies do not fit the new prompts, so that would {money} "
        f"{found.requests.likely:,.0f} requests and {found.tokens.likely:,.0f} tokens, and give "
        f"about {found.accepted.likely:,.0f} chains"
    )


def extract(
    inputs: Inputs,
    out: str | Path,
    *,
    limit: int | None = None,
    books: Sequence[str] = (),
    chapters: Sequence[str | int] = (),
    progress: bool = False,
) -> tuple[int, list[Unreadable]]:
    """Writes documents as JSON Lines, whatever their licence. Returns their count and the rest."""
    recipe = recipe_from(inputs, limit=limit, books=books, chapters=chapters)
    file, unreadable = rows_file(out, Document), []
    with run_progress(progress) as display:
        display.stage("Reading sources")

        def rows() -> Iterator[str]:
            for item in select(recipe.admitting(), recipe.limit):
                display.advance()
                if isinstance(item, Document):
                    yield item.without_terms().model_dump_json()
                else:
                    unreadable.append(item)

        return write_lines(file, rows()), unreadable


def prepare(
    inputs: Inputs,
    out: str | Path,
    *,
    model: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    limit: int | None = None,
    progress: bool = False,
) -> "Preparation":
    """Writes the `oogiri` sources' screened contests to `out/contests.jsonl`, or resumes."""
    from interleave.running.contests import prepare_contests

    recipe = recipe_from(inputs, model, base_url, api_key_env, limit=limit)
    with run_progress(progress) as display:
        return finish(prepare_contests(recipe, user_path(out), display))
