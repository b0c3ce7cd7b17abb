"""A run's folder: who may write to it, and the recipe that made it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from interleave.files import write_lines
from interleave.recipe import Recipe
from schemas.errors import InterleaveError

RECIPE_FILE = "recipe.json"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InterleaveError(f"another run is using {folder}") from None
    with lock:
        yield


def store_recipe(folder: Path, recipe: Recipe) -> None:
    write_lines(folder / RECIPE_FILE, [recipe.model_dump_json(exclude_unset=True, indent=2)])


def stored_recipe(folder: Path) -> Recipe:
    """The recipe of the last finished run, less any secret in its URLs."""
    if not (folder / RECIPE_FILE).is_file():
        raise InterleaveError(f"{folder} holds no finished run: {RECIPE_FILE} is missing")
    return Recipe.model_validate_json((folder / RECIPE_FILE).read_bytes())
