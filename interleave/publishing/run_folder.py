"""A run's folder: who may write to it, and the recipe that made it."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from interleave.models.server.endpoint import Endpoint
from interleave.publishing.report import REPORT_FILE
from interleave.recipes.recipe import Recipe, anchored
from interleave.storage import corpus, outcome_cache, parse_cache, replay
from interleave.storage.finished import run_file
from interleave.storage.ledger import LEDGER_FILE
from interleave.storage.shards import shard_files
from schemas.errors import InterleaveError
from schemas.files import read_record, write_lines
from schemas.locks import exclusive
from sources.git import without_credentials

RECIPE_FILE = "recipe.json"


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Makes it a run's folder, unless that would overwrite a file of the user's."""
    ours = [folder / name for name in (REPORT_FILE, corpus.FILE, outcome_cache.FILE, RECIPE_FILE)]
    ours += [folder / parse_cache.FILE, folder / replay.FILE]
    ours += [*shard_files(folder / "shards"), *shard_files(folder / "decisions")]
    if not (folder / LEDGER_FILE).exists() and (taken := [path for path in ours if path.exists()]):
        raise InterleaveError(f"{taken[0]} would be overwritten, and {folder} is not a run folder")
    with locked(folder):
        yield


def locked(folder: Path) -> AbstractContextManager[None]:
    return exclusive(folder / ".lock", "run", folder)


def store_recipe(folder: Path, recipe: Recipe) -> None:
    given = anchored(recipe, Path.cwd()).model_dump(mode="json", exclude_unset=True)
    write_lines(folder / RECIPE_FILE, [json.dumps(_without_secrets(given), indent=2)])


def stored_recipe(folder: Path) -> Recipe:
    """The recipe of the last finished run, less any secret in its URLs."""
    return read_record(run_file(folder, RECIPE_FILE), Recipe)


def _without_secrets(value: Any, field: str = "") -> Any:
    match value:
        case dict():
            return {name: _without_secrets(each, name) for name, each in value.items()}
        case list():
            return [_without_secrets(each, field) for each in value]
        case str() if field != "location" and value.strip().lower().startswith(("http:", "https:")):
            endpoint = Endpoint(value, None)
            return endpoint.redact(endpoint.url)
        case str():
            return without_credentials(value)
    return value
