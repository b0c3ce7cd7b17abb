"""Users' own sources, gates and exports: by a package's entry point, or `module:name`."""

import sys
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

from schemas.errors import InterleaveError, first_line

Group = Literal["sources", "gates", "exports"]


@cache
def registered(group: Group) -> dict[str, str]:
    """Each name's `module:name`. Nothing is imported."""
    from importlib.metadata import entry_points

    return {each.name.lower(): each.value for each in entry_points(group=f"interleave.{group}")}


def plugin(group: Group, name: str) -> Any:
    """A module may also lie in the working folder, where it hides no installed one."""
    if ":" not in (target := registered(group).get(name.lower(), name)):
        known = ", ".join(registered(group)) or "none"
        raise InterleaveError(f"{name} is not a module:name; interleave.{group} has {known}")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return resolve_name(target)
    except (ImportError, AttributeError, ValueError) as error:
        raise InterleaveError(f"{target} cannot be loaded: {first_line(error)}") from error
