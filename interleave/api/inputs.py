"""What a command is given, as a recipe."""

from collections.abc import Sequence
from pathlib import Path

from interleave.config.toml_files import given, validated
from interleave.recipes.recipe import Recipe, load_settings
from schemas.errors import InterleaveError
from schemas.files import one_or_many
from sources import is_source, parse_source

Inputs = Recipe | str | Path | Sequence[str | Path]
"""A recipe, a recipe's file, or one or more `KIND:LOCATION` sources."""


def recipe_from(
    inputs: Inputs,
    model: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    *,
    limit: int | None = None,
    books: Sequence[str] = (),
    chapters: Sequence[str | int] = (),
    language: str | None = None,
) -> Recipe:
    """Each option that is given takes the place of the recipe's setting."""
    data = unchanged_recipe(inputs, bool(base_url)).model_dump(exclude_unset=True)
    data |= given(limit=limit)
    served = given(name=model, base_url=base_url, api_key_env=api_key_env)
    data["model"] = data.get("model", {}) | served
    if language:
        data["writer"] = data.get("writer", {}) | {"language": language}
    if chosen := given(books=books or None, chapters=chapters or None):
        if not (textbooks := [each for each in data["sources"] if each["kind"] == "openstax"]):
            raise InterleaveError(
                "--book and --chapter select within OpenStax books, and none is read"
            )
        for source in textbooks:
            source.update(chosen)
    return validated(data, Recipe, "options")


def unchanged_recipe(inputs: Inputs, is_served: bool = False) -> Recipe:
    if isinstance(inputs, Recipe):
        return inputs
    names = [*map(str, one_or_many(inputs))]
    if any(map(_is_recipe, names)):
        if len(names) > 1:
            raise InterleaveError("give either one recipe or sources, not both")
        return load_settings(names[0], Recipe, is_served)
    return validated({"sources": [parse_source(name) for name in names]}, Recipe, "options")


def _is_recipe(name: str) -> bool:
    """Notepad saves `recipe.toml` as `recipe.toml.txt`."""
    return ".toml" in Path(name.lower()).suffixes[-2:] and not is_source(name)
