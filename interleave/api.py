"""The Python API. Each command of the command line calls one of these."""

import asyncio
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from interleave.corpus import read_corpus
from interleave.exports import FORMATS
from interleave.files import write_lines
from interleave.funnel import Report, read_report
from interleave.progress import run_progress
from interleave.recipe import Recipe, load_recipe, starter_recipe
from interleave.selection import select
from interleave.toml_files import validated
from schemas.document import Document, Unreadable
from schemas.errors import InterleaveError
from schemas.outcome import Outcome, Status
from sources import parse_source

Inputs = Recipe | str | Path | Sequence[str | Path]
"""A recipe, a recipe's file, or one or more `KIND:LOCATION` sources."""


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
    from interleave.pipeline import run_pipeline

    served = {"name": model, "base_url": base_url, "api_key_env": api_key_env}
    recipe = _recipe(inputs, limit, books, chapters, served)
    with run_progress(progress) as display:
        job = run_pipeline(recipe, Path(out), display)
        if not _in_event_loop():
            return asyncio.run(job)
        with ThreadPoolExecutor(1) as thread:  # A notebook's own loop is already running here.
            return thread.submit(asyncio.run, job).result()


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
    recipe = _recipe(inputs, limit, books, chapters, {})
    unreadable = []
    with run_progress(progress) as display:
        display.stage("Reading sources")

        def rows() -> Iterator[str]:
            for item in select(recipe.sources, recipe.limit):
                display.advance()
                if isinstance(item, Document):
                    yield item.model_dump_json()
                else:
                    unreadable.append(item)

        return write_lines(Path(out), rows()), unreadable


def init(path: str | Path = "recipe.toml") -> Path:
    """Writes a commented recipe. It never overwrites a file."""
    if Path(path).exists():
        raise InterleaveError(f"{path} already exists")
    write_lines(Path(path), [starter_recipe()])
    return Path(path)


def report(folder: str | Path) -> Report:
    return read_report(Path(folder))


def outcomes(folder: str | Path, status: Status | None = None) -> Iterator[Outcome]:
    with read_corpus(Path(folder)) as corpus:
        yield from corpus.outcomes(status)


def show(folder: str | Path, id: str | None = None) -> Outcome:
    """One document's chain and verdicts. Without an id, the first accepted one."""
    with read_corpus(Path(folder)) as corpus:
        if id:
            return corpus.find(id)
        if first := next(corpus.outcomes("accepted"), None):
            return first
    raise InterleaveError(f"{folder} has no accepted chain; `interleave report` says why")


def export(folder: str | Path, format: str, out: str | Path) -> int:
    """Returns the number of chains written."""
    if format not in FORMATS:
        raise InterleaveError(f"unknown format {format}; the formats are: {', '.join(FORMATS)}")
    return FORMATS[format](Path(folder), Path(out))


def _recipe(
    inputs: Inputs,
    limit: int | None,
    books: Sequence[str],
    chapters: Sequence[str | int],
    model: dict[str, str | None],
) -> Recipe:
    data = _unchanged_recipe(inputs).model_dump(exclude_unset=True)
    data |= _given(limit=limit)
    data["model"] = data.get("model", {}) | _given(**model)
    chosen = _given(books=books or None, chapters=chapters or None)
    data["sources"] = [source | chosen for source in data["sources"]]
    return validated(data, Recipe, "options")


def _unchanged_recipe(inputs: Inputs) -> Recipe:
    if isinstance(inputs, Recipe):
        return inputs
    names = [str(inputs)] if isinstance(inputs, str | Path) else [str(each) for each in inputs]
    if any(name.lower().endswith(".toml") or Path(name).is_file() for name in names):
        if len(names) > 1:
            raise InterleaveError("give either one recipe or sources, not both")
        return load_recipe(Path(names[0]))
    return validated({"sources": [parse_source(name) for name in names]}, Recipe, "options")


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
