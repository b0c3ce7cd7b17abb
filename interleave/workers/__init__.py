"""Runs work in other processes, so that a crash or a hang costs only that piece of it."""

from interleave.workers.local import Workers
from interleave.workers.settings import WorkerSettings
from schemas.extras import require
from sources.isolation import DecodeError as WorkError

__all__ = ["WorkError", "Workers", "open_workers"]


def open_workers(settings: WorkerSettings) -> Workers:
    if settings.ray is None:
        return Workers()
    require("ray", "ray")
    from interleave.workers.cluster import RayWorkers

    return RayWorkers(settings)
