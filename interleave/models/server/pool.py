"""The servers that share a model's load, and which of them takes the next request."""

import asyncio
import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from time import monotonic

from interleave.models.server.endpoint import Endpoint
from interleave.models.server.faults import Failure
from interleave.models.server.window import Window
from schemas.errors import InterleaveError


@dataclass(eq=False)
class Server:
    endpoint: Endpoint
    window: Window
    listing: asyncio.Task[Failure | None] | None = None
    """Its result is the failure that shows the server to be away. Cleared by any failure."""
    lists_models: bool = False
    in_flight: int = 0
    new_failures: int = 0
    """Requests that failed here on their first try, since its last reply."""
    absences: int = 0
    """Looks in a row that found it away. Until it is back, it gets one request at a time."""
    next_look: float = 0
    paused_until: float = 0

    def is_free(self, now: float, wary: bool) -> bool:
        if self.absences and wary:
            return not self.in_flight and now >= max(self.next_look, self.paused_until)
        return self.in_flight < self.window.size and now >= self.paused_until


class Pool:
    def __init__(self, servers: Sequence[Server], waits_out: bool) -> None:
        self.servers = servers
        self.stopped: InterleaveError | None = None
        self._waits_out = waits_out
        self._waiting: dict[asyncio.Future[Server], Collection[Server]] = {}

    @property
    def is_away(self) -> bool:
        return all(server.absences for server in self.servers)

    def has_untried(self, tried: Collection[Server]) -> bool:
        return any(not each.absences and each not in tried for each in self.servers)

    async def take(self, tried: Collection[Server]) -> Server:
        """The least busy server, and one in `tried` only if no other is there."""
        self.raise_if_stopped()
        if not self._waiting and (server := self._pick(tried)):
            return server
        turn: asyncio.Future[Server] = asyncio.get_running_loop().create_future()
        self._waiting[turn] = tried
        self._hand_out()
        try:
            return await turn
        except asyncio.CancelledError:
            if not turn.cancelled() and not turn.exception():
                self.give_back(turn.result())
            raise

    def give_back(self, server: Server) -> None:
        server.in_flight -= 1
        if self._waiting:
            self._hand_out()

    def pause(self, server: Server, seconds: float) -> None:
        server.paused_until = max(server.paused_until, self._wake_in(seconds))

    def found_away(self, server: Server, seconds: float) -> None:
        # The requests that were in flight when it went count as one look.
        if monotonic() >= server.next_look:
            server.absences += 1
            server.next_look = self._wake_in(seconds * random.uniform(1, 1.25))

    def stop(self, error: InterleaveError) -> None:
        """Spares the servers the requests that are queued."""
        self.stopped = self.stopped or error
        for turn in self._waiting:
            if not turn.done():
                turn.set_exception(self.stopped)
        self._waiting.clear()

    def raise_if_stopped(self) -> None:
        if self.stopped:
            raise self.stopped

    def _wake_in(self, seconds: float) -> float:
        due = monotonic() + seconds
        # A timer may fire early by the clock's resolution, which is 16 ms on Windows.
        asyncio.get_running_loop().call_later(seconds + 0.02, self._hand_out)
        return due

    def _hand_out(self) -> None:
        for turn, tried in list(self._waiting.items()):
            if not turn.done() and (server := self._pick(tried)):
                turn.set_result(server)
            if turn.done():
                del self._waiting[turn]
            elif not tried:
                break

    def _pick(self, tried: Collection[Server]) -> Server | None:
        now, wary = monotonic(), self._waits_out or not self.is_away
        avoided = tried if tried and self.has_untried(tried) else ()
        free = [each for each in self.servers if each not in avoided and each.is_free(now, wary)]
        if not free:
            return None
        server = min(free, key=lambda each: each.in_flight)
        server.in_flight += 1
        return server
