"""Keeps the shards in step with the rejections, off the path of a keystroke."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread
from time import monotonic

from interleave.audit.rejections import rejected_texts
from interleave.audit.reviews import FILE
from interleave.progress import run_progress
from interleave.publishing import republish
from schemas.errors import InterleaveError

_PAUSE_SECONDS = 1.0
_REST_FACTOR = 3
_FAILURES = InterleaveError, OSError, sqlite3.Error


def refresh_shards(folder: Path, progress: bool = False) -> str:
    """Returns what went wrong, if anything did."""
    try:
        if (folder / FILE).is_file():
            with run_progress(progress) as display:
                display.stage("Bringing the shards up to date")
                republish(folder)
    except _FAILURES as error:
        return (
            f"the verdicts are saved, but the shards may still hold rejected chains ({error}); "
            "`interleave review-summary` tries again"
        )
    return ""


class ShardKeeper:
    """Works at the start, in case a server was killed, and whenever the rejections change."""

    def __init__(self, folder: Path) -> None:
        self.error = ""
        self._folder = folder
        self._stopped = Event()

    @contextmanager
    def working(self, progress: bool) -> Iterator[None]:
        (thread := Thread(target=self._work, daemon=True)).start()
        try:
            yield
        finally:
            self._stopped.set()
            with run_progress(progress) as display:
                display.stage("Bringing the shards up to date")
                thread.join()
                error = refresh_shards(self._folder)
        if error:
            raise InterleaveError(error)

    def _work(self) -> None:
        rest, applied = 0.0, None
        while not self._stopped.wait(rest):
            started = monotonic()
            try:
                if (rejected := rejected_texts(self._folder)) != applied or self.error:
                    self.error, applied = refresh_shards(self._folder), rejected
            except _FAILURES as error:
                self.error = str(error)
            # Large shards take long to write, and the page needs the processor too.
            rest = _PAUSE_SECONDS + _REST_FACTOR * (monotonic() - started)
