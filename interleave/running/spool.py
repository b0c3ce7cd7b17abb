"""Reads ahead onto the disk, so that parsing and downloads overlap with the model's work."""

import asyncio
import pickle
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from io import SEEK_END
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock, Thread

from schemas.document import Item


class Spool:
    def __init__(self, items: Iterator[Item], folder: Path) -> None:
        self.counts = Counter[str]()
        """Of the items read so far, by source."""
        self.is_complete = False
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        self._lock = Lock()
        self._arrived = asyncio.Event()
        self._error: BaseException | None = None
        # A daemon, because nothing can interrupt a download.
        loop = asyncio.get_running_loop()
        Thread(target=self._fill, args=(items, loop), name="spool", daemon=True).start()

    async def __aiter__(self) -> AsyncIterator[Item]:
        position = 0
        while True:
            self._arrived.clear()
            was_complete = self.is_complete
            if self._error:
                raise self._error
            with self._lock:
                self._file.seek(position)
                item = pickle.load(self._file) if self._file.peek(1) else None
                position = self._file.tell()
            if item:
                yield item
            elif was_complete:
                return
            else:
                await self._arrived.wait()

    def close(self) -> None:
        """The thread ends at its next write."""
        with self._lock, suppress(OSError):
            self._file.close()

    def _fill(self, items: Iterator[Item], loop: asyncio.AbstractEventLoop) -> None:
        try:
            for item in items:
                record = pickle.dumps(item)
                with self._lock:
                    self._file.seek(0, SEEK_END)
                    self._file.write(record)
                self.counts[item.source] += 1
                if not self._arrived.is_set():
                    loop.call_soon_threadsafe(self._arrived.set)
            self.is_complete = True
        except BaseException as error:
            self._error = error
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(self._arrived.set)
