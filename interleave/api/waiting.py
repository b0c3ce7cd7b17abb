"""Runs asynchronous work from plain code."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

# On Windows, Ctrl-C does not end a wait for another thread, so waits are short.
_WAIT_SECONDS = 0.2


def finish(job: Coroutine[Any, Any, T]) -> T:
    """Ctrl-C cancels the job, lets it clear up, and is then raised."""
    return _finish_in_a_thread(job) if _in_event_loop() else asyncio.run(job)


def _finish_in_a_thread(job: Coroutine[Any, Any, T]) -> T:
    """For a notebook, whose own loop is already running."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(job)

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([task]))

    interrupt = None
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(run)
        while not running.done():
            try:
                wait([running], _WAIT_SECONDS)
            except KeyboardInterrupt as error:
                interrupt = error
                with suppress(RuntimeError):  # The loop has just closed.
                    loop.call_soon_threadsafe(task.cancel)
    if interrupt:
        raise interrupt
    return task.result()


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
