"""For the chat and the scorer: what to retry, what costs one document and what stops the run."""

import asyncio
import random
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from interleave.models.server.endpoint import Endpoint
from interleave.models.server.faults import Fault, Response, classify, detail, retry_after
from interleave.models.server.names import listed_names, same_model
from interleave.models.settings import ServerSettings
from schemas.errors import InterleaveError, PromptTooLongError, RequestError

if TYPE_CHECKING:
    from interleave.models.server.transport import Transport

T = TypeVar("T")

FIRST_WAIT_SECONDS = 1.0
_LONGEST_BACKOFF_SECONDS = 60
_LISTING_SECONDS = 30
_LONGEST_MESSAGE = 400

_FATAL = {Fault.KEY, Fault.QUOTA}
_FATAL_UNTIL_IT_WORKS = {Fault.FORBIDDEN, Fault.MODEL, Fault.ROUTE, Fault.SETTING, Fault.BLIND}
# The request is at fault, so it would fail again, and the server is well.
_ABOUT_THE_REQUEST = {
    Fault.INVALID,
    Fault.BLIND,
    Fault.SETTING,
    Fault.MAX_TOKENS,
    Fault.TEMPERATURE,
    Fault.TOO_LONG,
    Fault.FILTERED,
}


class Failure(NamedTuple):
    fault: Fault
    response: Response


class Client:
    def __init__(self, settings: ServerSettings, base_url: str, model: str) -> None:
        self._settings = settings
        self._model = model
        self.endpoint = Endpoint(base_url, settings.api_key_env)
        self.has_replied = False
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._connecting = asyncio.Lock()
        self._transport: Transport | None = None
        self._lists_models = False
        self._failures_in_a_row = 0
        self._fatal: InterleaveError | None = None

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """A request keeps its slot while it waits, which slows the whole run under a rate limit."""
        async with self._slots:
            try:
                yield
            except InterleaveError as error:
                # Spares the server the requests that are queued behind this one.
                self._fatal = error
                raise

    async def ask(
        self, path: str, body: dict[str, Any], read: Callable[[str], T | None], patient: bool = True
    ) -> T | Failure:
        """Tries until `read` makes sense of a response, or trying again is of no use.

        Unless `patient`, a success that makes no sense is final.
        """
        attempt = 0
        while True:
            transport = await self._connect()
            response = await transport.send(path, body, self._settings.timeout)
            if response.status == 200 and (reply := read(response.text)) is not None:
                self.has_replied, self._failures_in_a_row = True, 0
                return reply
            fault = classify(response)
            final = fault in _ABOUT_THE_REQUEST or (fault is Fault.RUBBISH and not patient)
            if final or self._is_fatal(fault):
                return Failure(fault, response)
            if not await self._wait_to_retry(attempt, response):
                self._failures_in_a_row += 1
                return Failure(fault, response)
            attempt += 1

    def error(self, failure: Failure) -> InterleaveError | RequestError:
        cause = self._cause(failure)
        if self._is_fatal(failure.fault):
            return InterleaveError(self.about_server(cause))
        if self._failures_in_a_row >= self._settings.stop_after_failures:
            count = f"{self._failures_in_a_row} requests in a row (stop_after_failures)"
            return InterleaveError(self.about_server(f"failed {count}. Last, it {cause}"))
        kind = PromptTooLongError if failure.fault is Fault.TOO_LONG else RequestError
        return kind(self.about_server(cause))

    def about_server(self, predicate: str) -> str:
        message = self.endpoint.redact(f"The server at {self.endpoint.url} {predicate}")
        printable = "".join(each if each.isprintable() else " " for each in message)
        return " ".join(printable.split())[:_LONGEST_MESSAGE]

    async def aclose(self) -> None:
        if self._transport:
            await self._transport.aclose()

    async def _connect(self) -> "Transport":
        async with self._connecting:
            if self._fatal:
                raise self._fatal
            if self._transport is None:
                from interleave.models.server.transport import Transport

                transport = Transport(self.endpoint, self._settings.concurrency)
                try:
                    await self._check_listing(transport)
                except BaseException:
                    await transport.aclose()
                    raise
                self._transport = transport
            return self._transport

    async def _check_listing(self, transport: "Transport") -> None:
        """Any refusal is left for the first request to explain: a key may be for chat only."""
        for attempt in range(self._settings.retries + 1):
            response = await transport.send("models", None, _LISTING_SECONDS)
            # llama-server sends 503 while it loads.
            if response.status != 503 or not await self._wait_to_retry(attempt, response):
                break
        if response.status is None:
            raise InterleaveError(self.about_server(self._cause(Failure(Fault.SILENT, response))))
        name, names = self._model, listed_names(response.text)
        self._lists_models = bool(names)
        if self._settings.check_name and names and not any(same_model(name, n) for n in names):
            raise InterleaveError(
                self.about_server(
                    f"does not have the model {name!r} (check_name = false sends it anyway). "
                    f"It has: {', '.join(names)}"
                )
            )

    async def _wait_to_retry(self, attempt: int, response: Response) -> bool:
        asked = retry_after(response)
        if attempt >= self._settings.retries or asked > self._settings.timeout:
            return False
        backoff = min(FIRST_WAIT_SECONDS * 2**attempt, _LONGEST_BACKOFF_SECONDS)
        await asyncio.sleep((asked if asked > 0 else backoff) * random.uniform(1, 1.25))
        return True

    def _is_fatal(self, fault: Fault) -> bool:
        if fault is Fault.RUBBISH:
            return not (self.has_replied or self._lists_models)
        return fault in _FATAL or (fault in _FATAL_UNTIL_IT_WORKS and not self.has_replied)

    def _cause(self, failure: Failure) -> str:
        fault, response = failure
        if fault is not Fault.KEY:
            return f"{fault.value}: {detail(response)}"
        # Its own words are left out, as they often quote a part of the key.
        if variable := self.endpoint.key_variable:
            return f"{fault.value} in {variable}"
        return "wants a key: set api_key_env to the variable that holds it"
