"""Workers on a Ray cluster. They run what local ones run, so the results are the same."""

import logging
import socket
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, islice
from threading import Lock
from time import sleep
from typing import Any, TypeVar, TypeVarTuple

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from interleave.models import ScorerSettings, open_scorer
from interleave.workers.local import Workers, run_apart
from interleave.workers.settings import WorkerSettings
from schemas.errors import InterleaveError, first_line
from schemas.models import Continuation, Likelihood, Scorer

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_CONNECT_SECONDS = 10
_RETRIES = 2
_ROUNDS_OF_RETRIES, _PAUSE_SECONDS = 30, 3
_CALLS_PER_SCORER = 4

_run_apart: Any = ray.remote(max_retries=_RETRIES, scheduling_strategy="SPREAD")(run_apart)


class RayWorkers(Workers):
    def __init__(self, settings: WorkerSettings) -> None:
        self._settings = settings
        if not ray.is_initialized():
            try:
                host, _, port = str(settings.ray).rpartition(":")
                if host:  # Ray itself would go on trying for a quarter of an hour.
                    address = host.strip("[]"), int(port)
                    socket.create_connection(address, _CONNECT_SECONDS).close()
                ray.init(settings.ray, logging_level=logging.ERROR, log_to_driver=False)
            except (OSError, ValueError) as error:
                raise InterleaveError(f"cannot reach Ray at {settings.ray}: {error}") from None
        self._resources = ray.cluster_resources()
        self.size = max(int(self._resources.get("CPU", 0)), 1)

    def run(self, seconds: float, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        result: T = _result(_run_apart, seconds, function, *arguments)
        return result

    def scorer(self, settings: ScorerSettings) -> tuple[Scorer, int]:
        if settings.base_url:
            return super().scorer(settings)
        gpus = self._resources.get("GPU", 0)
        share = self._settings.gpus_per_scorer if gpus else 0
        machines = [node["NodeID"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
        count = self._settings.scorers or (max(int(gpus / share), 1) if share else len(machines))
        if count * share > gpus:
            raise InterleaveError(f"{count} scorers need {count * share:g} GPUs; Ray has {gpus:g}")
        places = [
            {"num_gpus": share}
            if share
            else {"scheduling_strategy": NodeAffinitySchedulingStrategy(machine, soft=True)}
            for machine in islice(cycle(machines), count)
        ]
        return _Scorers(settings, places), count * _CALLS_PER_SCORER


class _Scorers:
    def __init__(self, settings: ScorerSettings, places: Sequence[Mapping[str, object]]) -> None:
        self._local = open_scorer(settings)
        self.identity = self._local.identity
        # No CPU, so that parsing always has some. Ray places one that claims nothing at random.
        remote = ray.remote(num_cpus=0, memory=2**29, max_restarts=-1, max_task_retries=_RETRIES)
        holder: Any = remote(type(self._local))
        self._calls = Counter({holder.options(**place).remote(settings): 0 for place in places})
        self._lock = Lock()

    def check(self) -> None:
        self._local.check()

    def score(self, continuations: Sequence[Continuation]) -> list[Likelihood]:
        with self._lock:
            idlest = min(self._calls, key=self._calls.__getitem__)
            self._calls[idlest] += 1
        try:
            return list(_result(idlest.score, continuations))
        finally:
            with self._lock:
                self._calls[idlest] -= 1


def _result(function: Any, *arguments: object) -> Any:
    # Ray's own retries run out before it has noticed that a machine is gone.
    for _ in range(_ROUNDS_OF_RETRIES):
        try:
            return ray.get(function.remote(*arguments))
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.RayError as error:
            cause = first_line(error)
            sleep(_PAUSE_SECONDS)
    # The cluster's fault is no verdict on a document, so it stops the run.
    raise InterleaveError(f"Ray failed: {cause}")
