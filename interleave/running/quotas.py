"""How many chains of each source a run makes, and when it may pay for another document."""

import asyncio
from collections import Counter
from collections.abc import Mapping
from math import ceil

from interleave.recipes.selection import QuotaSettings

# A quota in tokens is filled in legs. The first is short, since no chain's length is known yet.
_FIRST_LEG, _LONG_CHAIN = 200, 4000
_USUAL_TASK = 600
_CAUTION = 1.25
"""How much longer than those so far a leg's chains may be, and still not pass the quota."""


class Quotas:
    """A document starts only if it is needed even when all those before it are accepted.

    So none is paid for in vain, and which ones are made does not depend on timing.
    """

    def __init__(self, settings: QuotaSettings) -> None:
        self._settings = settings
        self._filled = Counter[str]()
        self._open = Counter[str]()
        self._tokens = Counter[str]()
        self._waiting: set[str] = set()
        self._goals = settings.counts
        for source, tokens in settings.tokens.items():
            self._add_leg(source, min(_FIRST_LEG, ceil(tokens / _LONG_CHAIN)), 0)
        self._full: set[str] = set()
        self._changed = asyncio.Event()

    def is_full(self, source: str) -> bool:
        """For any thread."""
        return source in self._full

    async def needs_more(self, source: str) -> bool:
        """Waits while the documents under way could fill the quota, or its present leg."""
        while self._open[source] and self._reached(source, self._open[source]):
            self._changed.clear()
            await self._changed.wait()
        return not self.is_full(source)

    def start(self, source: str) -> None:
        self._open[source] += 1

    def end(self, source: str, counts: bool, tokens: int | None = None) -> None:
        """One that counts with no `tokens` waits for its chain, and so does the next leg."""
        self._open[source] -= 1
        if counts:
            self._filled[source] += 1
            self._tokens[source] += tokens or 0
            if tokens is None:
                self._waiting.add(source)
        if counts and self._reached(source):
            filled, made = self._filled[source], self._tokens[source]
            lacking = self._settings.tokens.get(source, 0) - made
            if lacking > 0 and source not in self._waiting:
                self._add_leg(source, ceil(lacking * filled / (_CAUTION * made or 1)), filled)
            if self._reached(source):
                self._full.add(source)
        self._changed.set()

    @property
    def endless(self) -> set[str]:
        """The sources of which only the chains' lengths will tell how many are needed."""
        return {"tasks"} & self._settings.tokens.keys()

    def expected(self, read: Mapping[str, int], done: Counter[str]) -> int:
        """How many documents will be needed, of those that have been read, at the yield so far."""
        total = 0
        for source, count in read.items():
            quotas = self._settings.of(source), self._settings.tokens.get(source)
            pairs = zip(quotas, (self._filled[source], self._tokens[source]), strict=True)
            needed = [done[source] * quota // filled for quota, filled in pairs if quota and filled]
            if source in self.endless:
                needed = needed or [self._settings.tokens[source] // _USUAL_TASK]
            total += min(needed if source in self.endless else [count, *needed])
        return total

    def _reached(self, source: str, more: int = 0) -> bool:
        return self._filled[source] + more == self._goals.get(source)

    def _add_leg(self, source: str, chains: int, filled: int) -> None:
        self._goals[source] = min(filled + chains, self._settings.of(source) or filled + chains)
