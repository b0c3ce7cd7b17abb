"""Reads ahead onto the disk, so that parsing and downloads overlap with the model's work."""

import asyncio
import pickle
from collections import Counter
from collections.abc import AsyncIterator, Container, Iterator
from contextlib import suppress
from io import SEEK_END
from pathlib import Path
from tempfile import TemporaryFile
from threading import Condition, Thread

from sources.pieces import Parsed

_IN_MEMORY = 256


class Spool:
    def __init__(self, items: Iterator[Parsed], folder: Path, endless: Container[str] = ()) -> None:
        """The `endless` sources come last, and are read only as fast as they are taken."""
        self.counts = Counter[str]()
        """Of the items read so far, by source."""
        self.is_counted = False
        """All have been read, but those of endless sources."""
        self._endless = endless
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        self._position = 0
        self._newest: list[Parsed] = []
        self._taken = Condition()
        self._arrived = asyncio.Event()
        self._is_complete = False
        self._error: BaseException | None = None
        # A daemon, because nothing can interrupt a download.
        loop = asyncio.get_running_loop()
        Thread(target=self._fill, args=(items, loop), name="spool", daemon=True).start()

    async def __aiter__(self) -> AsyncIterator[Parsed]:
        while True:
            self._arrived.clear()
            was_complete = self._is_complete
            if self._error:
                raise self._error
            if items := self._take():
                for item in items:
                    yield item
                await asyncio.sleep(0)  # Lets replies and Ctrl-C in.
            elif was_complete:
                return
            else:
                await self._arrived.wait()

    def close(self) -> None:
        """The thread ends at its next item."""
        with self._taken, suppress(OSError):
            self._taken.notify()
            self._file.close()

    def _take(self) -> list[Parsed]:
        with self._taken:
            self._file.seek(self._position)
            if self._file.peek(1):
                items: list[Parsed] = pickle.load(self._file)
                self._position = self._file.tell()
            else:
                items, self._newest = self._newest, []
                self._taken.notify()
            return items

    def _fill(self, items: Iterator[Parsed], loop: asyncio.AbstractEventLoop) -> None:
        try:
            for item in items:
                self.counts[item.source] += 1
                self.is_counted |= (is_endless := item.source in self._endless)
                with self._taken:
                    if self._file.closed:
                        return
                    self._newest.append(item)
                    if len(self._newest) == 1:
                        loop.call_soon_threadsafe(self._arrived.set)
                    elif len(self._newest) >= _IN_MEMORY and is_endless:
                        self._taken.wait()
                    elif len(self._newest) >= _IN_MEMORY:
                        self._file.seek(0, SEEK_END)
                        pickle.dump(self._newest, self._file)
                        self._newest = []
            self.is_counted = self._is_complete = True
        except BaseException as error:
            self._error = error
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(self._arrived.set)
