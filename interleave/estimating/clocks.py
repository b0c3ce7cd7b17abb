"""Times the pilot's requests and gates, to tell how fast a long run goes."""

import asyncio
from statistics import stdev
from threading import Lock
from time import monotonic
from typing import NamedTuple, TypeVar

from gates.judge import Judge
from interleave.estimating.projection import Array
from schemas.chain import Chain, Verdict
from schemas.document import Document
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
        self.requests: list[ChatRequest] = []
        self.replies: list[Reply] = []
        self.identity, self.concurrency = chat.identity, chat.concurrency

    async def complete(self, request: ChatRequest) -> Reply:
        self.requests.append(request)
        self.replies.append(reply := await self._clock.time(self._chat, request))
        return reply

    async def aclose(self) -> None:
        """The stages close the chat."""


class TimedJudge(Judge):
    def __init__(self, judge: Judge) -> None:
        self._judge, self._lock = judge, Lock()
        self._at_work, self._since = 0, 0.0
        self.seconds = 0.0
        """For which any chain was being judged."""

    def __call__(self, chain: Chain, document: Document) -> tuple[Chain, list[Verdict]]:
        self._count(1)
        try:
            return self._judge(chain, document)
        finally:
            self._count(-1)

    def _count(self, change: int) -> None:
        with self._lock:
            now = monotonic()
            self.seconds += (now - self._since) * bool(self._at_work)
            self._at_work, self._since = self._at_work + change, now
