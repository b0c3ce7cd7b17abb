"""For the chat and the scorer: what to retry, what costs one document and what stops the run."""

import asyncio
import logging
import random
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from time import monotonic
from typing import Any, NamedTuple, Protocol, TypeVar

from pydantic_core import to_json

from interleave.models.server.endpoint import Endpoint
from interleave.models.server.faults import (
    ABOUT_THE_REQUEST,
    FATAL,
    FATAL_UNTIL_IT_WORKS,
    Fault,
    Response,
    cause,
    classify,
    may_be_billed,
    retry_after,
)
from interleave.models.server.names import listed_names, same_model
from interleave.models.server.pacing import Pacer
from interleave.models.server.pool import Pool, Server
from interleave.models.server.window import Window
from interleave.models.settings import ServerSettings
from schemas.errors import InterleaveError, PromptTooLongError, RequestError

T = TypeVar("T")

FIRST_WAIT_SECONDS = 1.0
_LONGEST_DOUBLING = 5
_LISTING_SECONDS = 30
_SLOW_SHARE_OF_TIMEOUT = 1 / 3
# Fewer could be a few requests that the server cannot bear.
_FAILURES_OF_AN_OUTAGE = 3
_LOOKS_BEFORE_TELLING = 3
_SILENCE_BEFORE_TELLING = 30
_QUIET_SECONDS = 300

_log = logging.getLogger(__name__)


class Failure(NamedTuple):
    fault: Fault
    response: Response
    endpoint: Endpoint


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
            Server(Endpoint(url, settings.api_key_env), Window(settings.concurrency, slow))
            for url in (base_url, *settings.more_base_urls)
        ]
        self.endpoint = servers[0].endpoint
        self.has_replied = False
        self._patience = settings.patience if settings.retries else 0
        self._pool = Pool(servers, waits_out=bool(self._patience))
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._pacer = Pacer(settings.requests_per_minute, settings.tokens_per_minute)
        self._pacing = asyncio.Lock()
        self._was_reached = False
        self._failures_in_a_row = 0
        self._quiet_until = 0.0
        self._waiting_since: float | None = None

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
                if absent := await self._absence(server):
                    failure = Failure(classify(absent), absent, server.endpoint)
                else:
                    await self._admit(tokens, meter)
                    assert server.transport, "the listing opened it"
                    epoch, started = server.window.epoch, monotonic()
                    response = await server.transport.send(path, content, self._settings.timeout)
                    if response.status == 200 and (reply := read(response.text)) is not None:
                        server.window.replied(epoch, monotonic() - started)
                        server.absences = server.new_failures = self._failures_in_a_row = 0
                        server.next_look, self._waiting_since, self.has_replied = 0, None, True
                        return reply
                    if meter:
                        meter.release(may_be_billed(response))
                    failure = Failure(classify(response), response, server.endpoint)
                    senseless = failure.fault is Fault.RUBBISH and not patient
                    if senseless or failure.fault in ABOUT_THE_REQUEST or self._is_fatal(failure):
                        return failure
                    self._learn(server, failure, epoch, is_new=first_failure is None)
            finally:
                self._pool.give_back(server)
            first_failure = first_failure or monotonic()
            tried.add(server)
            if self._pool.has_untried(tried):
                continue
            tried.clear()
            asked = retry_after(failure.response)
            if not self._waits_out(failure, monotonic() - first_failure + asked):
                if retries >= self._settings.retries or asked > self._settings.timeout:
                    self._failures_in_a_row += 1
                    return failure
                retries += 1
            if not (self._patience and self._pool.is_away):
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

    def about_server(self, predicate: str) -> str:
        return self.endpoint.about(predicate)

    async def aclose(self) -> None:
        for server in self._pool.servers:
            if server.listing:
                server.listing.cancel()
            if server.transport:
                await server.transport.aclose()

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

    async def _absence(self, server: Server) -> Response | None:
        """The list of models is free, so it shows whether a server that failed is still there."""
        listing = server.listing = server.listing or asyncio.create_task(self._list(server))
        return listing.result() if listing.done() else await asyncio.shield(listing)

    async def _list(self, server: Server) -> Response | None:
        """Any refusal is left for the first request to explain: a key may be for chat only."""
        from interleave.models.server.transport import Transport

        server.transport = server.transport or Transport(server.endpoint)

        response = await server.transport.send("models", None, _LISTING_SECONDS)
        status = response.status
        self._was_reached |= status is not None
        # llama-server sends 503 while it loads.
        if status is None or status == 503 or (status >= 500 and server.lists_models):
            server.listing = None
            self._found_away(server, Failure(classify(response), response, server.endpoint))
            return response
        name, names = self._model, listed_names(response.text)
        server.lists_models |= bool(names)
        if self._settings.check_name and names and not any(same_model(name, n) for n in names):
            raise InterleaveError(
                server.endpoint.about(
                    f"does not have the model {name!r} (check_name = false sends it anyway). "
                    f"It has: {', '.join(names)}"
                )
            )
        if server.new_failures < _FAILURES_OF_AN_OUTAGE:
            server.absences = 0
        return None

    def _learn(self, server: Server, failure: Failure, epoch: int, is_new: bool) -> None:
        response = failure.response
        overloaded = failure.fault is Fault.RATE or response.status in (503, 529)
        if (overloaded or response.timed_out) and not server.absences:
            server.window.overloaded(epoch, server.in_flight)
        if 0 < (asked := retry_after(response)) <= self._patience:
            self._pool.pause(server, asked)
        if failure.fault is not Fault.RATE:
            if server.listing and server.listing.done():
                server.listing = None
            # Before any reply, these may be just the requests that failed in the last run.
            server.new_failures += is_new and (self.has_replied or response.status == 503)
            if server.new_failures >= _FAILURES_OF_AN_OUTAGE:
                self._found_away(server, failure)

    def _found_away(self, server: Server, failure: Failure) -> None:
        self._pool.found_away(server, backoff(server.absences))
        if server.absences >= _LOOKS_BEFORE_TELLING:
            self._tell(failure)

    def _tell(self, failure: Failure) -> None:
        if monotonic() > self._quiet_until:
            self._quiet_until = monotonic() + _QUIET_SECONDS
            _log.warning(
                "%s. Trying again until it answers.", failure.endpoint.about(cause(*failure))
            )

    def _waits_out(self, failure: Failure, seconds: float) -> bool:
        """Whether the try was lost to an outage or a rate limit, and so is not counted."""
        if self._pool.is_away and not self._was_reached:
            raise InterleaveError(failure.endpoint.about(cause(*failure)))
        if not self._patience or not (failure.fault is Fault.RATE or self._pool.is_away):
            return False
        self._waiting_since = self._waiting_since or monotonic()
        if monotonic() - self._waiting_since > self._patience:
            lasted = f"gave no reply for {self._patience:g} seconds (patience); run again to go on"
            raise InterleaveError(failure.endpoint.about(f"{lasted}. Last, it {cause(*failure)}"))
        if monotonic() - self._waiting_since > _SILENCE_BEFORE_TELLING:
            self._tell(failure)
        return self._pool.is_away or seconds < self._patience

    def _is_fatal(self, failure: Failure) -> bool:
        if self.has_replied:
            return failure.fault in FATAL
        if failure.fault is Fault.RUBBISH:
            return not any(server.lists_models for server in self._pool.servers)
        return failure.fault in FATAL | FATAL_UNTIL_IT_WORKS
