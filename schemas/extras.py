"""Libraries that only some jobs need."""

import sys
from importlib.util import find_spec
from subprocess import list2cmdline

from schemas.errors import InterleaveError


def require(extra: str, *modules: str) -> None:
    if missing := [name for name in modules if not find_spec(name)]:
        # This interpreter's pip finds Interleave installed, and so fetches only what it lacks.
        python = list2cmdline([sys.executable])
        raise InterleaveError(
            f"this needs {', '.join(missing)}, from the {extra} extra: "
            f'{python} -m pip install "interleave[{extra}]"'
        )
