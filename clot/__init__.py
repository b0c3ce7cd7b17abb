"""Mid-training, and Creative Leap-of-Thought tuning, inference and evaluation."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clot.recipe import Recipe as Recipe
    from clot.stages.evaluating import clouds as clouds
    from clot.stages.evaluating import evaluate as evaluate
    from clot.stages.inference import infer as infer
    from clot.stages.instructing import instructions as instructions
    from clot.stages.pipeline import run as run
    from clot.stages.tuning import refine as refine
    from clot.stages.tuning import tune as tune
    from clot.stages.voting import vote as vote
    from clot.training import MidtrainSettings as MidtrainSettings
    from clot.training import SftSettings as SftSettings
    from clot.training import merge as merge
    from clot.training import midtrain as midtrain
    from clot.training import sft as sft

_HOMES = {
    "Recipe": "recipe",
    "clouds": "stages.evaluating",
    "evaluate": "stages.evaluating",
    "infer": "stages.inference",
    "instructions": "stages.instructing",
    "run": "stages.pipeline",
    "refine": "stages.tuning",
    "tune": "stages.tuning",
    "vote": "stages.voting",
    **dict.fromkeys(("MidtrainSettings", "SftSettings", "merge", "midtrain", "sft"), "training"),
}


def __getattr__(name: str) -> object:
    """Loads the API on first use, so that importing one part does not import the rest."""
    if name in _HOMES:
        return getattr(import_module(f"clot.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'clot' has no attribute {name!r}")
