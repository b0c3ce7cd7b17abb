"""The one thread that runs every embedded model.

Jobs take turns in order, so the chat and the scorer each get all the cores and never fight for
them. It is a daemon, unlike an executor's threads, so that Ctrl-C need not wait for a download.
"""

import atexit
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from queue import SimpleQueue
from typing import TypeVar

T = TypeVar("T")

_EXIT_WAIT_SECONDS = 5

_jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
_started = threading.Lock()
_exiting = threading.Event()


def submit(job: Callable[[], T]) -> Future[T]:
    if _started.acquire(blocking=False):
        thread = threading.Thread(target=_serve, name="embedded-models", daemon=True)
        thread.start()
        atexit.register(_stop, thread)
    future: Future[T] = Future()
    _jobs.put(lambda: _run(job, future))
    return future


def resolve(future: Future[T], outcome: T | Exception) -> None:
    """Unless it is done: its caller may cancel it at any moment."""
    with suppress(InvalidStateError):
        if isinstance(outcome, Exception):
            future.set_exception(outcome)
        else:
            future.set_result(outcome)


def _serve() -> None:
    while not _exiting.is_set():
        _jobs.get()()


def _run(job: Callable[[], T], future: Future[T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)


def _stop(thread: threading.Thread) -> None:
    """Python aborts if it shuts down while a thread is inside torch."""
    _exiting.set()
    _jobs.put(lambda: None)
    thread.join(_EXIT_WAIT_SECONDS)
