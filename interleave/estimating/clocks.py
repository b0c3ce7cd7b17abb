"""Times the pilot's requests, to tell how fast a long run goes."""

import asyncio
from statistics import stdev
from time import monotonic
from typing import NamedTuple, TypeVar

from interleave.estimating.projection import Array
from schemas.models import Chat, ChatRequest, Reply

_PROMPT_TOKENS_PER_REPLY_TOKEN = 30
_FEWEST_TIMINGS = 8
Count = TypeVar("Count", float, Array)


def work(prompt: Count, completion: Count) -> Count:
    """In reply tokens: a prompt is read much faster than a reply is written."""
    return completion + prompt / _PROMPT_TOKENS_PER_REPLY_TOKEN


class Pace(NamedTuple):
    seconds: float
    """Of one slot, for a unit of work."""
    relative_error: float


class _Timing(NamedTuple):
    seconds: float
    work: float
    was_full: bool


class ModelClock:
    def __init__(self, concurrency: int) -> None:
        self._slots = asyncio.Semaphore(concurrency)
        self._timings: list[_Timing] = []

    async def time(self, chat: Chat, request: ChatRequest) -> Reply:
        was_full = self._slots.locked()
        async with self._slots:
            started = monotonic()
            reply = await chat.complete(request)
        if not reply.from_ledger:
            size = work(reply.prompt_tokens, reply.completion_tokens)
            self._timings.append(_Timing(monotonic() - started, size, was_full))
        return reply

    def pace(self) -> Pace | None:
        # Only a request that joins a full server meets the queue that a long run has.
        loaded = [each for each in self._timings if each.was_full]
        timings = loaded if len(loaded) >= _FEWEST_TIMINGS else self._timings
        seconds, size = sum(each.seconds for each in timings), sum(each.work for each in timings)
        # On Windows the clock ticks so slowly that quick replies take no time.
        if len(timings) < 2 or not (seconds and size):
            return None
        errors = [each.seconds - seconds / size * each.work for each in timings]
        return Pace(seconds / size, stdev(errors) * len(timings) ** 0.5 / seconds)


class TimedChat:
    """One document's view of a chat."""

    def __init__(self, chat: Chat, clock: ModelClock) -> None:
        self._chat, self._clock = chat, clock
        self.exchanges: list[tuple[ChatRequest, Reply]] = []
        self.identity, self.concurrency = chat.identity, chat.concurrency

    async def complete(self, request: ChatRequest) -> Reply:
        self.exchanges.append((request, reply := await self._clock.time(self._chat, request)))
        return reply

    async def aclose(self) -> None:
        """The stages close the chat."""
