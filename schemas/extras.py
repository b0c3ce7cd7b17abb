"""Libraries that only some jobs need."""

import sys
from importlib.util import find_spec
from subprocess import list2cmdline

from schemas.errors import InterleaveError


def require(extra: str, *modules: str) -> None:
    if missing := [name for name in modules if not find_spec(name)]:
        raise InterleaveError(
            f"this needs {', '.join(missing)}, from the {extra} extra: {_installing(extra)}"
        )


def require_pytorch(job: str) -> None:
    """Every install has it but that of `make demo`."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise InterleaveError(
            f"{job} needs PyTorch and transformers: run `make torch` in the clone, or "
            f"{_installing('train')}"
        )


def _installing(extra: str) -> str:
    """This interpreter's pip finds Interleave installed, and so fetches only what it lacks."""
    return f'{list2cmdline([sys.executable])} -m pip install "interleave[{extra}]"'
