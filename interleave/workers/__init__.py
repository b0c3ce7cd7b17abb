"""Runs work in other processes, so that a crash or a hang costs only that piece of it."""

import os
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from interleave.workers.settings import WorkerSettings
from sources.pdf.isolation import DecodeError as WorkError
from sources.pdf.isolation import isolated

__all__ = ["WorkError", "Workers", "open_workers"]

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Workers:
    size = min(os.cpu_count() or 1, 8)

    def run(self, seconds: float, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Blocks; safe from any thread. Whatever goes wrong becomes a `WorkError`."""
        return isolated(seconds, function, *arguments)


def open_workers(settings: WorkerSettings) -> Workers:
    return Workers()
