"""Lets requests that are already paid for reach the ledger when a run is stopped."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from interleave.terminal.progress import RunProgress
from schemas.models import Chat, ChatRequest, Reply

DRAIN_SECONDS = 60


class DrainingChat:
    """Cancelling a caller drops its request only if that has not been sent."""

    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self.identity = chat.identity
        self.concurrency = chat.concurrency
        self._slots = asyncio.Semaphore(chat.concurrency)
        self.in_flight: set[asyncio.Task[Reply]] = set()

    async def complete(self, request: ChatRequest) -> Reply:
        await self._slots.acquire()
        self.in_flight.add(sent := asyncio.create_task(self._chat.complete(request)))
        sent.add_done_callback(self._landed)
        await asyncio.wait([sent])  # Unlike `await sent`, this does not pass a cancellation on.
        return sent.result()

    async def aclose(self) -> None:
        for request in self.in_flight:
            request.cancel()
        await asyncio.gather(*self.in_flight, return_exceptions=True)

    def _landed(self, request: asyncio.Task[Reply]) -> None:
        self.in_flight.remove(request)
        self._slots.release()
        if not request.cancelled():
            request.exception()  # Its caller may be gone, and asyncio would print it.


@asynccontextmanager
async def drained(chats: Sequence[DrainingChat], progress: RunProgress) -> AsyncIterator[None]:
    """Closes the chats. On Ctrl-C it first waits for what they have sent."""
    try:
        yield
    except asyncio.CancelledError:
        if paid := [request for chat in chats for request in chat.in_flight]:
            progress.say(
                f"Waiting up to {DRAIN_SECONDS} s for {len(paid)} replies that are already "
                "paid for. Ctrl-C again leaves at once."
            )
            await asyncio.wait(paid, timeout=DRAIN_SECONDS)
        raise
    finally:
        for chat in chats:
            await chat.aclose()
