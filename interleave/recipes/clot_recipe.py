"""A CLoT recipe's file. It may also hold the recipes that make its contests and its corpus."""

from pathlib import Path
from typing import Any

from pydantic import Field

import clot
from interleave.config.toml_files import given, validated
from interleave.recipes.recipe import Recipe, load_settings


class WholeRecipe(clot.Recipe):
    prepare: Recipe | None = Field(default=None, description="Makes the contests first.")
    corpus: Recipe | None = Field(default=None, description="Makes a run to mid-train on first.")


def load_clot_recipe(file: str | Path | None, **tables: dict[str, Any]) -> WholeRecipe:
    """A relative path starts at the file's folder. The values in `tables` replace the file's."""
    data: dict[str, Any] = {}
    if file:
        data = load_settings(file, WholeRecipe).model_dump(exclude_unset=True)
    for name, values in tables.items():
        data[name] = data.get(name, {}) | given(**values)
    return validated(data, WholeRecipe, "options")
