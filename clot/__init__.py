"""Mid-training, and Creative Leap-of-Thought tuning, inference and evaluation."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clot.inference import infer, vote
    from clot.recipe import Recipe
    from clot.stages import clouds, evaluate, instructions, refine, tune
    from clot.training import MidtrainSettings, SftSettings, merge, midtrain, sft
    from clot.whole import run

__all__ = [
    "MidtrainSettings",
    "Recipe",
    "SftSettings",
    "clouds",
    "evaluate",
    "infer",
    "instructions",
    "merge",
    "midtrain",
    "refine",
    "run",
    "sft",
    "tune",
    "vote",
]

# `tune` on files, from the stages, comes before the training's `tune` on examples.
_MODULES = "recipe", "stages", "inference", "whole", "training"


def __getattr__(name: str) -> object:
    """Loads the API on first use, so that importing one part does not import the rest."""
    if name in __all__:
        modules = (vars(import_module(f"clot.{each}")) for each in _MODULES)
        return next(module[name] for module in modules if name in module)
    raise AttributeError(f"module 'clot' has no attribute {name!r}")
