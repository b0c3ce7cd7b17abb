"""Libraries that only some jobs need."""

from importlib.util import find_spec

from schemas.errors import InterleaveError


def require(extra: str, *modules: str) -> None:
    if missing := [name for name in modules if not find_spec(name)]:
        raise InterleaveError(
            f"this needs {', '.join(missing)}: in a clone of Interleave, "
            f"run pip install '.[{extra}]'"
        )
