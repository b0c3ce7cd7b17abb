"""Making a run, or only its documents."""

import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from interleave.api.inputs import Inputs, recipe_from
from interleave.api.waiting import finish
from interleave.publishing.report import Report
from interleave.running.selection import select
from interleave.terminal.progress import run_progress
from schemas.document import Document, Unreadable
from schemas.errors import InterleaveError
from schemas.files import rows_file, user_path, write_lines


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
    progress: bool = False,
) -> Report:
    """Makes shards in `out`, or resumes making them. Arguments override the recipe."""
    from interleave.running.pipeline import run_pipeline

    served = {"name": model, "base_url": base_url, "api_key_env": api_key_env}
    recipe = recipe_from(inputs, limit, books, chapters, served)
    with run_progress(progress) as display:
        try:
            return finish(run_pipeline(recipe, user_path(out), display))
        except (OSError, sqlite3.OperationalError) as error:
            raise InterleaveError(
                f"the run in {out} stopped: {error}. Its replies are saved; run it again to go on"
            ) from error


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
    recipe = recipe_from(inputs, limit, books, chapters, {})
    file, unreadable = rows_file(out, Document), []
    with run_progress(progress) as display:
        display.stage("Reading sources")

        def rows() -> Iterator[str]:
            for item in select(recipe.admitting(), recipe.limit):
                display.advance()
                if isinstance(item, Document):
                    yield item.model_dump_json()
                else:
                    unreadable.append(item)

        return write_lines(file, rows()), unreadable
