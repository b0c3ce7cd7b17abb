"""Keeps the shards in step with the rejections, in a process of its own.

There it takes no time from the page, and if the server is killed it still applies the last
verdicts before it ends.
"""

import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from time import monotonic

from interleave.publishing.publish import republish
from interleave.publishing.rejections import read_rejections
from interleave.storage.reviews import FILE
from interleave.terminal.progress import run_progress
from schemas.errors import InterleaveError

_PAUSE_SECONDS = 1.0
_REST_FACTOR = 3
_FAILURES = InterleaveError, OSError, sqlite3.Error
_STAGE = "Bringing the shards up to date"


def refresh_shards(folder: Path, progress: bool = False) -> str:
    """Waits for any keeper that is at work. Returns what went wrong, if anything did."""
    if not (folder / FILE).is_file():
        return ""
    try:
        with run_progress(progress) as display:
            display.stage(_STAGE)
            republish(folder)
    except _FAILURES as error:
        return (
            f"the verdicts are saved, but the shards may still hold rejected chains ({error}); "
            "`interleave review-summary` tries again"
        )
    return ""


class ShardKeeper:
    def __init__(self, folder: Path) -> None:
        self.error = ""
        """Of the latest attempt."""
        self._folder = folder

    @contextmanager
    def working(self, progress: bool) -> Iterator[None]:
        start = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import _keep; _keep()"
        keeper = subprocess.Popen(
            [sys.executable, "-X", "utf8", "-c", start, self._folder, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
            # Out of reach of Ctrl-C, and of the terminal's closing.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        Thread(target=self._listen, args=[keeper], daemon=True).start()
        try:
            yield
        finally:
            assert keeper.stdin, "it is a pipe"
            keeper.stdin.close()
            with run_progress(progress) as display:
                display.stage(_STAGE)
                keeper.wait()
        if error := refresh_shards(self._folder, progress):
            raise InterleaveError(error)

    def _listen(self, keeper: "subprocess.Popen[str]") -> None:
        assert keeper.stdout, "it is a pipe"
        with keeper.stdout as lines:
            for line in lines:
                self.error = line.strip()


def _keep() -> None:
    """Works at the start, whenever the rejections change, and when the server's pipe closes."""
    folder = Path(sys.argv[1])
    (server := Thread(target=sys.stdin.read, daemon=True)).start()
    applied = None
    while server.is_alive():
        started = monotonic()
        with suppress(*_FAILURES):
            if (rejected := read_rejections(folder)) != applied:
                error = refresh_shards(folder)
                applied = None if error else rejected
                print(error, flush=True)
        # Large shards take long to write, so rejections are gathered in between.
        server.join(_PAUSE_SECONDS + _REST_FACTOR * (monotonic() - started))
    refresh_shards(folder)
