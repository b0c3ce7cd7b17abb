"""Runs a decoder in a child process, which is kept for the next call.

PyMuPDF is not thread-safe, and a bad file can hang or crash any native decoder. Unlike
`multiprocessing`, this does not import the user's script again, and it can end one call alone.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import BoundedSemaphore
from time import monotonic
from typing import TypeVar, TypeVarTuple

from schemas.errors import first_line

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_MAX_MEMORY = 3 << 30

_idle: list[subprocess.Popen[bytes]] = []
PROCESSES = min(os.cpu_count() or 1, 8)
_places = BoundedSemaphore(PROCESSES)


class DecodeError(Exception):
    """Why a file cannot be used, in words that follow its name."""


class CrashError(DecodeError):
    """The process died, which may be no fault of the file's."""


def isolated(seconds: float, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """`function(*arguments)`. Whatever goes wrong in it becomes a `DecodeError`."""
    with _places:
        child = _child()
        assert child.stdin and child.stdout, "both are pipes"
        deadline = monotonic() + seconds
        result: T
        try:
            pickle.dump(seconds, child.stdin)
            pickle.dump((function, arguments), child.stdin)
            child.stdin.flush()
            result, cause = pickle.load(child.stdout)
        except BaseException as error:
            _end(child)
            if not isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise
            if monotonic() >= deadline:
                raise DecodeError(f"takes over {seconds:g} s to decode") from None
            raise CrashError("crashes its decoder") from None
        _idle.append(child)
    if cause:
        raise DecodeError(cause)
    return result


def _child() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            _end(child)
        return child
    start = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"
    return subprocess.Popen(
        [sys.executable, "-c", start, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # Each of numpy's threads would count against the memory limit.
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        # Out of reach of Ctrl-C, which would look like a crash: on POSIX, and on Windows.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _end(child: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), child:
        child.kill()


@atexit.register
def _end_idle() -> None:
    while _idle:
        _end(_idle.pop())


def _serve() -> None:
    """The child's loop. It ends when the parent's pipe closes."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    # What a library prints must not land among the results.
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while True:
        # This ends a call that hangs, even in native code, and even if the parent was killed.
        faulthandler.dump_traceback_later(pickle.load(sys.stdin.buffer), exit=True)
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            outcome = function(*arguments), ""
        except DecodeError as error:
            outcome = None, str(error)
        except Exception as error:
            detail = first_line(error)[:200] or type(error).__name__
            outcome = None, f"does not decode ({detail})"
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(outcome, results)
        results.flush()
