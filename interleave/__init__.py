"""Turns textbooks, papers, designs and jokes into reasoning chains of text and images."""

from importlib.util import find_spec
from pathlib import Path

import lazy_loader


def _refuse_clashes() -> None:
    """Python looks beside a script first, so a user's module can hide one of our packages."""
    for name in "schemas", "sources", "gates", "clot":
        ours = Path(__file__).parents[1] / name / "__init__.py"
        found = find_spec(name)
        if found and found.origin and Path(found.origin).resolve() != ours.resolve():
            theirs = Path(found.origin)
            raise ImportError(
                f"{theirs.parent if found.submodule_search_locations else theirs} hides "
                f"Interleave's own package `{name}`. Rename it, or move it into a package of yours"
            )


_refuse_clashes()

# The stub beside this file lists the API. Each part loads on first use, for a quick start.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
