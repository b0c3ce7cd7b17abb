"""For the chat and the scorer: what to retry, what costs one document and what stops the run."""

import asyncio
import random
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from time import monotonic
from typing import Any, Protocol, TypeVar

from pydantic_core import to_json

from interleave.models.server.endpoint import Endpoint
from interleave.models.server.faults import (
    ABOUT_THE_REQUEST,
    FATAL,
    FATAL_UNTIL_IT_WORKS,
    Failure,
    Fault,
    cause,
    classify,
    may_be_billed,
    retry_after,
)
from interleave.models.server.health import Health
from interleave.models.server.pacing import Pacer
from interleave.models.server.pool import Pool, Server
from interleave.models.server.window import Window
from interleave.models.settings import ServerSettings
from schemas.errors import InterleaveError, PromptTooLongError, RequestError

__all__ = ["Client", "Failure", "Meter", "backoff"]

T = TypeVar("T")

FIRST_WAIT_SECONDS = 1.0
_LONGEST_DOUBLING = 5
_SLOW_SHARE_OF_TIMEOUT = 1 / 3


class Meter(Protocol):
    """Hears of every try. The last one stays held if it gets a reply or is cancelled."""

    async def hold(self) -> None: ...

    def release(self, billed: bool) -> None: ...


def backoff(attempt: int) -> float:
    return FIRST_WAIT_SECONDS * (1 << min(attempt, _LONGEST_DOUBLING))


class Client:
    def __init__(self, settings: ServerSettings, base_url: str, model: str) -> None:
        self._settings = settings
        self._model = model
        slow = settings.timeout * _SLOW_SHARE_OF_TIMEOUT
        servers = [
            Server(
                Endpoint(url, settings.api_key_env, settings.extra_headers),
                Window(settings.concurrency, slow),
            )
            for url in (base_url, *settings.more_base_urls)
        ]
        self.endpoint = servers[0].endpoint
        self.has_replied = False
        self._pool = Pool(servers, waits_out=bool(settings.waiting_seconds))
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._pacer = Pacer(settings.requests_per_minute, settings.tokens_per_minute)
        self._pacing = asyncio.Lock()
        self._health = Health(settings, model, self._pool, backoff)
        self._failures_in_a_row = 0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """A request keeps its slot while it waits, which slows the whole run under a rate limit."""
        async with self._slots:
            try:
                yield
            except InterleaveError as error:
                self._pool.stop(error)
                raise

    async def ask(
        self,
        path: str,
        body: dict[str, Any],
        read: Callable[[str], T | None],
        patient: bool = True,
        tokens: int = 0,
        meter: Meter | None = None,
    ) -> T | Failure:
        """Tries until `read` makes sense of a response, or trying again is of no use.

        Unless `patient`, a success that makes no sense is final.
        """
        content = to_json(body)
        tried: set[Server] = set()
        first_failure: float | None = None
        rounds = retries = 0
        while True:
            server = await self._pool.take(tried)
            try:
                if not (failure := await self._health.absence(server)):
                    await self._admit(tokens, meter)
                    epoch = server.window.epoch
                    outcome = await self._send(server, path, content, read, meter)
                    if not isinstance(outcome, Failure) or self._is_final(outcome, patient):
                        return outcome
                    failure = outcome
                    # Before any reply, it may be just a request that failed in the last run too.
                    is_telling = self.has_replied or failure.response.status == 503
                    self._health.failed(server, failure, epoch, is_telling and not first_failure)
            finally:
                self._pool.give_back(server)
            first_failure = first_failure or monotonic()
            tried.add(server)
            if self._pool.has_untried(tried):
                continue
            tried.clear()
            asked = retry_after(failure.response)
            if not self._health.waits_out(failure, monotonic() - first_failure + asked):
                if retries >= self._settings.retries or asked > self._settings.timeout:
                    self._failures_in_a_row += 1
                    return failure
                retries += 1
            # In an outage, the pool decides when a server is tried again.
            if not (self._settings.waiting_seconds and self._pool.is_away):
                await asyncio.sleep((asked or backoff(rounds)) * random.uniform(1, 1.25))
                rounds += 1

    def error(self, failure: Failure) -> InterleaveError | RequestError:
        about, why = failure.endpoint.about, cause(*failure)
        if self._is_fatal(failure):
            return InterleaveError(about(why))
        if self._failures_in_a_row >= self._settings.stop_after_failures:
            count = f"{self._failures_in_a_row} requests in a row (stop_after_failures)"
            return InterleaveError(about(f"failed {count}. Last, it {why}"))
        return (PromptTooLongError if failure.fault is Fault.TOO_LONG else RequestError)(about(why))

    async def aclose(self) -> None:
        for server in self._pool.servers:
            if server.listing:
                server.listing.cancel()
            await server.endpoint.aclose()

    async def _admit(self, tokens: int, meter: Meter | None) -> None:
        if meter:
            await meter.hold()
        try:
            if self._settings.requests_per_minute or self._settings.tokens_per_minute:
                async with self._pacing:
                    self._pool.raise_if_stopped()
                    await asyncio.sleep(self._pacer.delay(tokens, monotonic()))
            self._pool.raise_if_stopped()
        except BaseException:
            if meter:
                meter.release(billed=False)
            raise

    async def _send(
        self,
        server: Server,
        path: str,
        content: bytes,
        read: Callable[[str], T | None],
        meter: Meter | None,
    ) -> T | Failure:
        epoch, started = server.window.epoch, monotonic()
        response = await server.endpoint.transport.send(path, content, self._settings.timeout)
        # A reply that ran out of tokens may come as a 400.
        if response.status in (200, 400) and (reply := read(response.text)) is not None:
            server.window.replied(epoch, monotonic() - started)
            self._health.replied(server)
            self.has_replied, self._failures_in_a_row = True, 0
            return reply
        if meter:
            meter.release(may_be_billed(response))
        return Failure(classify(response), response, server.endpoint)

    def _is_final(self, failure: Failure, patient: bool) -> bool:
        senseless = failure.fault is Fault.RUBBISH and not patient
        return senseless or failure.fault in ABOUT_THE_REQUEST or self._is_fatal(failure)

    def _is_fatal(self, failure: Failure) -> bool:
        if self.has_replied:
            return failure.fault in FATAL
        if failure.fault is Fault.RUBBISH:
            return not any(server.lists_models for server in self._pool.servers)
        return failure.fault in FATAL | FATAL_UNTIL_IT_WORKS
