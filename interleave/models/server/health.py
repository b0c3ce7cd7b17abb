"""Tells a server that is away or overloaded from a request that fails."""

import asyncio
import logging
from collections.abc import Callable
from time import monotonic

from interleave.models.server.faults import Failure, Fault, cause, classify, retry_after
from interleave.models.server.names import is_catalogue, listed_names, same_model
from interleave.models.server.pool import Pool, Server
from interleave.models.settings import ServerSettings
from schemas.errors import InterleaveError

_LISTING_SECONDS = 30
# Fewer could be a few requests that the server cannot bear.
_FAILURES_OF_AN_OUTAGE = 3
_LOOKS_BEFORE_TELLING = 3
_SILENCE_BEFORE_TELLING = 30
_QUIET_SECONDS = 300

_log = logging.getLogger(__name__)


class Health:
    def __init__(
        self, settings: ServerSettings, model: str, pool: Pool, backoff: Callable[[int], float]
    ) -> None:
        self._settings, self._model, self._pool, self._backoff = settings, model, pool, backoff
        self._patience = settings.waiting_seconds
        self._was_reached = False
        self._quiet_until = 0.0
        self._waiting_since: float | None = None

    def replied(self, server: Server) -> None:
        server.next_look = server.absences = server.new_failures = 0
        self._waiting_since = None

    async def absence(self, server: Server) -> Failure | None:
        """The list of models is free, so it shows whether a server that failed is still there."""
        listing = server.listing = server.listing or asyncio.create_task(self._list(server))
        return listing.result() if listing.done() else await asyncio.shield(listing)

    async def _list(self, server: Server) -> Failure | None:
        """Any refusal is left for the first request to explain: a key may be for chat only."""
        response = await server.endpoint.transport.send("models", None, _LISTING_SECONDS)
        status = response.status
        self._was_reached |= status is not None
        # llama-server sends 503 while it loads.
        if status is None or status == 503 or (status >= 500 and server.lists_models):
            server.listing = None
            failure = Failure(classify(response), response, server.endpoint)
            self._found_away(server, failure)
            return failure
        name, names = self._model, listed_names(response.text)
        server.lists_models |= bool(names)
        is_checked = self._settings.check_name and not is_catalogue(response.text, server.endpoint)
        if is_checked and names and not any(same_model(name, n) for n in names):
            raise InterleaveError(
                server.endpoint.about(
                    f"does not have the model {name!r} (check_name = false sends it anyway). "
                    f"It has: {', '.join(names)}"
                )
            )
        if server.new_failures < _FAILURES_OF_AN_OUTAGE:
            server.absences = 0
        return None

    def failed(self, server: Server, failure: Failure, epoch: int, is_news: bool) -> None:
        response = failure.response
        overloaded = failure.fault is Fault.RATE or response.status in (503, 529)
        if (overloaded or response.timed_out) and not server.absences:
            server.window.overloaded(epoch, server.in_flight)
        if 0 < (asked := retry_after(response)) <= self._patience:
            self._pool.pause(server, asked)
        if failure.fault is not Fault.RATE:
            if server.listing and server.listing.done():
                server.listing = None
            server.new_failures += is_news
            if server.new_failures >= _FAILURES_OF_AN_OUTAGE:
                self._found_away(server, failure)

    def _found_away(self, server: Server, failure: Failure) -> None:
        self._pool.found_away(server, self._backoff(server.absences))
        if server.absences >= _LOOKS_BEFORE_TELLING:
            self._tell(failure)

    def _tell(self, failure: Failure) -> None:
        if monotonic() > self._quiet_until:
            self._quiet_until = monotonic() + _QUIET_SECONDS
            _log.warning("%s. Trying again until it answers.", failure.message)

    def waits_out(self, failure: Failure, seconds: float) -> bool:
        """Whether the try was lost to an outage or a rate limit, and so is not counted."""
        if self._pool.is_away and not self._was_reached:
            raise InterleaveError(failure.message)
        if not self._patience or not (failure.fault is Fault.RATE or self._pool.is_away):
            return False
        self._waiting_since = self._waiting_since or monotonic()
        if monotonic() - self._waiting_since > self._patience:
            lasted = f"gave no reply for {self._patience:g} seconds (patience); run again to go on"
            raise InterleaveError(failure.endpoint.about(f"{lasted}. Last, it {cause(*failure)}"))
        if monotonic() - self._waiting_since > _SILENCE_BEFORE_TELLING:
            self._tell(failure)
        return self._pool.is_away or seconds < self._patience
