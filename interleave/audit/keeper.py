"""Keeps the shards in step with the rejections, off the path of a keystroke."""

import sqlite3
from pathlib import Path
from threading import Event, Thread
from time import monotonic

from interleave.audit.rejections import rejected_texts
from interleave.audit.reviews import FILE
from interleave.publishing import republish
from schemas.errors import InterleaveError

_PAUSE_SECONDS = 1.0
_REST_FACTOR = 3


def refresh_shards(folder: Path) -> None:
    if (folder / FILE).is_file():
        try:
            republish(folder)
        except (InterleaveError, OSError, sqlite3.Error) as error:
            raise InterleaveError(
                f"the verdicts are saved, but the shards may still hold rejected chains: {error}; "
                "`interleave review-summary` tries again"
            ) from None


class ShardKeeper:
    """Works at the start, for a server that was killed, soon after each verdict, and at the end."""

    def __init__(self, folder: Path) -> None:
        self.state = ""
        """Empty when the shards are up to date."""
        self._folder = folder
        self._woken, self._stopped = Event(), Event()
        self._thread = Thread(target=self._work, daemon=True)

    def __enter__(self) -> "ShardKeeper":
        self._woken.set()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._woken.set()
        self._thread.join()
        refresh_shards(self._folder)

    def wake(self) -> None:
        self._woken.set()
        self.state = self.state or "The shards are about to be brought up to date."

    def _work(self) -> None:
        rest, applied = 0.0, None
        while not self._stopped.wait(rest) and self._woken.wait() and not self._stopped.is_set():
            self._woken.clear()
            started = monotonic()
            try:
                if (rejected := rejected_texts(self._folder)) != applied:
                    applied = None
                    refresh_shards(self._folder)
                    applied = rejected
                if not self._woken.is_set():
                    self.state = ""
            except (InterleaveError, sqlite3.Error) as error:
                self.state = f"Warning: {error}."
                self._woken.set()
            # Large shards take long to write, and the page needs the processor too.
            rest = _PAUSE_SECONDS + _REST_FACTOR * (monotonic() - started)
