"""Runs asynchronous work from plain code."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


def finish(job: Coroutine[Any, Any, T]) -> T:
    if not _in_event_loop():
        return asyncio.run(job)
    with ThreadPoolExecutor(1) as thread:  # A notebook's own loop is already running here.
        return thread.submit(asyncio.run, job).result()


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
