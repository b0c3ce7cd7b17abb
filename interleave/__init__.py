"""Turns textbooks into gated reasoning chains that alternate text, images and decisions."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from interleave.api import calibrate, check, export, extract, init, outcomes, report, run, show
    from interleave.recipe import Recipe
    from schemas.errors import InterleaveError

__all__ = [
    "InterleaveError",
    "Recipe",
    "calibrate",
    "check",
    "export",
    "extract",
    "init",
    "outcomes",
    "report",
    "run",
    "show",
]


def __getattr__(name: str) -> object:
    """Loads the API on first use, so that `interleave --help` is quick."""
    if name not in __all__:
        raise AttributeError(f"module 'interleave' has no attribute {name!r}")
    return getattr(import_module("interleave.api"), name)
