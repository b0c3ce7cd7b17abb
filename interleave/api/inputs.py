"""What a command is given, as a recipe."""

from collections.abc import Sequence
from pathlib import Path

from interleave.config.toml_files import given, validated
from interleave.recipes.recipe import Recipe, load_settings
from schemas.errors import InterleaveError
from sources import is_source, parse_source

Inputs = Recipe | str | Path | Sequence[str | Path]
"""A recipe, a recipe's file, or one or more `KIND:LOCATION` sources."""


def recipe_from(
    inputs: Inputs,
    limit: int | None,
    books: Sequence[str],
    chapters: Sequence[str | int],
    model: dict[str, str | None],
) -> Recipe:
    data = unchanged_recipe(inputs, bool(model.get("base_url"))).model_dump(exclude_unset=True)
    data |= given(limit=limit)
    data["model"] = data.get("model", {}) | given(**model)
    chosen = given(books=books or None, chapters=chapters or None)
    if chosen and all(source["kind"] != "openstax" for source in data["sources"]):
        raise InterleaveError("--book and --chapter select within OpenStax books, and none is read")
    data["sources"] = [it | chosen if it["kind"] == "openstax" else it for it in data["sources"]]
    return validated(data, Recipe, "options")


def unchanged_recipe(inputs: Inputs, is_served: bool = False) -> Recipe:
    if isinstance(inputs, Recipe):
        return inputs
    names = [str(inputs)] if isinstance(inputs, str | Path) else [str(each) for each in inputs]
    if any(map(_is_recipe, names)):
        if len(names) > 1:
            raise InterleaveError("give either one recipe or sources, not both")
        return load_settings(names[0], Recipe, is_served)
    return validated({"sources": [parse_source(name) for name in names]}, Recipe, "options")


def _is_recipe(name: str) -> bool:
    """Notepad saves `recipe.toml` as `recipe.toml.txt`."""
    return ".toml" in Path(name.lower()).suffixes[-2:] and not is_source(name)
