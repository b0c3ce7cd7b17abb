"""What several stages are given, and the check that something is left of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from clot.data.conditions import Pool, noun_pool, read_pool
from clot.data.rows import nothing_left
from clot.recipe import Recipe
from schemas.errors import InterleaveError
from schemas.humour import Contest

Place = str | Path
Models = Mapping[str, Place] | Sequence[Place] | Place
"""By name, or each under its own."""

DEFAULTS = Recipe()


def pool_of(train: Sequence[Contest], recipe: Recipe) -> Pool:
    own = recipe.leap.nouns
    return read_pool(own) if own else noun_pool(train, recipe.instructions.answers)


def named(models: Models) -> dict[str, str]:
    given = [models] if isinstance(models, str | Path) else models
    pairs = given.items() if isinstance(given, Mapping) else zip(given, given, strict=True)
    if not (entered := {str(name): str(model) for name, model in pairs}):
        raise InterleaveError("give at least one model")
    return entered


def needed(items: Sequence[object], problem: str, left_out: Counter[str]) -> None:
    if not items:
        raise nothing_left(problem, left_out)
