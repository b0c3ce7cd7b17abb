"""Turns textbooks, papers, designs and jokes into reasoning chains of text and images."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from interleave.api.estimating import *  # noqa: F403
    from interleave.api.exporting import *  # noqa: F403
    from interleave.api.gating import *  # noqa: F403
    from interleave.api.making import *  # noqa: F403
    from interleave.api.preparing import *  # noqa: F403
    from interleave.api.reading import *  # noqa: F403
    from interleave.api.rendering import *  # noqa: F403
    from interleave.api.reviewing import *  # noqa: F403
    from interleave.api.starting import *  # noqa: F403
    from interleave.api.training import *  # noqa: F403

_MODULES = (
    "starting",
    "reading",
    "making",
    "exporting",
    "reviewing",
    "rendering",
    "gating",
    "preparing",
    "estimating",
    "training",
)


def __getattr__(name: str) -> object:
    """Loads the API on first use, so that `interleave --help` is quick."""
    # Importing a submodule by `from interleave import x` asks here first.
    if not name.startswith("_") and not find_spec(f"interleave.{name}"):
        for module in (import_module(f"interleave.api.{each}") for each in _MODULES):
            if name in module.__all__:
                return getattr(module, name)
    raise AttributeError(f"module 'interleave' has no attribute {name!r}")
