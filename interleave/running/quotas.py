"""How many chains of each source a run makes, and when it may pay for another document."""

import asyncio
from collections import Counter

from interleave.recipes.selection import QuotaSettings


class Quotas:
    """A document starts only if it is needed even when all those before it are accepted.

    So none is paid for in vain, and which ones are made does not depend on timing.
    """

    def __init__(self, settings: QuotaSettings) -> None:
        self._settings = settings
        self._filled = Counter[str]()
        self._open = Counter[str]()
        self._changed = asyncio.Event()

    def is_full(self, source: str) -> bool:
        return self._filled[source] == self._settings.of(source)

    async def needs_more(self, source: str) -> bool:
        """Waits while the documents under way could fill the quota."""
        quota = self._settings.of(source)
        while self._open[source] and self._filled[source] + self._open[source] == quota:
            self._changed.clear()
            await self._changed.wait()
        return not self.is_full(source)

    def start(self, source: str) -> None:
        self._open[source] += 1

    def end(self, source: str, counts: bool) -> None:
        self._open[source] -= 1
        self._filled[source] += counts
        self._changed.set()

    def expected(self, source: str, read: int, done: int) -> int:
        """How many of the documents that have been read will be needed, at the yield so far."""
        quota = self._settings.of(source)
        if quota is None or not self._filled[source]:
            return read
        return min(read, done * quota // self._filled[source])
