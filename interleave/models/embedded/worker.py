"""The one thread that runs every embedded model.

Jobs take turns in order, so the chat and the scorer each get all the cores and never fight for
them. It is a daemon, unlike an executor's threads, so that Ctrl-C need not wait for a download.
"""

import atexit
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_EXIT_WAIT_SECONDS = 3

_jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
_started = threading.Lock()
_busy = threading.Lock()


def submit(job: Callable[[], T]) -> Future[T]:
    if _started.acquire(blocking=False):
        threading.Thread(target=_serve, name="embedded-models", daemon=True).start()
        # Python aborts if it shuts down while a thread is inside torch.
        atexit.register(_busy.acquire, timeout=_EXIT_WAIT_SECONDS)
    future: Future[T] = Future()
    _jobs.put((job, future))
    return future


def _serve() -> None:
    while True:
        _run(*_jobs.get())


def _run(job: Callable[[], T], future: Future[T]) -> None:
    with _busy:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)
