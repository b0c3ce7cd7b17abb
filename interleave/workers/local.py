"""Workers on this machine."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from interleave.models import ScorerSettings, open_scorer
from schemas.models import Scorer
from sources.isolation import PROCESSES, CrashError, isolated

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# One model computes for all of them; more threads would only queue.
_GATE_THREADS = 4


def run_apart(seconds: float, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    try:
        return isolated(seconds, function, *arguments)
    except CrashError:  # Something else may have killed the process.
        return isolated(seconds, function, *arguments)


class Workers:
    size = PROCESSES

    def run(self, seconds: float, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Blocks; safe from any thread. What goes wrong in `function` becomes a `WorkError`."""
        return run_apart(seconds, function, *arguments)

    def scorer(self, settings: ScorerSettings) -> tuple[Scorer, int]:
        """The scorer, and how many threads keep it busy."""
        return open_scorer(settings), settings.concurrency if settings.base_url else _GATE_THREADS
