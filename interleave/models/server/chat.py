"""The server `Chat`."""

from abc import ABC, abstractmethod
from collections import deque
from functools import partial
from typing import Any

from interleave.models.server.client import Client, Failure, Meter
from interleave.models.server.faults import ABOUT_THE_REQUEST, Fault
from interleave.models.server.replies import read_reply
from interleave.models.server.sizes import fewest_prompt_tokens, paced_tokens
from interleave.models.server.wire import FILTERED, Format, Wire, looser
from interleave.models.settings import ModelSettings
from schemas.errors import InterleaveError, RequestError
from schemas.models import ChatRequest, Reply

_SCHEMAS_REMEMBERED = 16


class MeteredChat(ABC):
    """A chat that may try a request several times, and passes `meter` on to `Client.ask`."""

    @abstractmethod
    async def complete(self, request: ChatRequest, meter: Meter | None = None) -> Reply: ...


class ServerChat(MeteredChat):
    def __init__(self, settings: ModelSettings, base_url: str) -> None:
        self._client = Client(settings, base_url, settings.name)
        self._settings = settings
        self._accepted: deque[tuple[Format, dict[str, Any]]] = deque(maxlen=_SCHEMAS_REMEMBERED)
        self.endpoint = self._client.endpoint
        self.wire = Wire(settings)
        self.concurrency = settings.concurrency
        self.identity = self.wire.identity

    async def complete(self, request: ChatRequest, meter: Meter | None = None) -> Reply:
        self.wire.check_fit(request, fewest_prompt_tokens(request))
        async with self._client.slot():
            if isinstance(reply := await self._ask(request, meter), Failure):
                raise self._client.error(reply)
        return reply

    async def probe(self, request: ChatRequest, meter: Meter) -> Reply:
        """Raises `RequestError` only if the server is well and refuses this very request."""
        has_replied = self._client.has_replied
        async with self._client.slot():
            reply = await self._ask(request, meter)
            if isinstance(reply, Failure) and reply.fault not in ABOUT_THE_REQUEST:
                raise InterleaveError(reply.message)
        if isinstance(reply, Failure):
            raise RequestError(reply.message)
        # A setting that only real requests break, such as their limit, must still stop the run.
        self._client.has_replied = has_replied
        return reply

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _ask(self, request: ChatRequest, meter: Meter | None) -> Reply | Failure:
        read = partial(read_reply, fewest_prompt_tokens=fewest_prompt_tokens(request))
        tokens = paced_tokens(request, self._settings) if self._settings.tokens_per_minute else 0
        wire, schema, way = self.wire, request.json_schema, self.wire.dialect.format
        while True:
            body = wire.body(request, way)
            reply = await self._client.ask(
                "chat/completions", body, read, tokens=tokens, meter=meter
            )
            if not isinstance(reply, Failure):
                if schema and (way, schema) not in self._accepted:
                    self._accepted.append((way, schema))
                    wire.loosen(way)
                return reply
            if reply.fault is Fault.FILTERED:
                return FILTERED
            if wire.adapt(reply.fault) and wire.body(request, way) != body:
                continue
            if not (self._blames(schema, way, reply.fault) and (step := self._next(request, way))):
                return reply
            way = step

    def _blames(self, schema: dict[str, Any], way: Format, fault: Fault) -> bool:
        """Gemini refuses a schema without saying so. Only a later success shows that it did."""
        is_bare = fault is Fault.INVALID and (way, schema) not in self._accepted
        return bool(schema) and (fault is Fault.SCHEMA or is_bare)

    def _next(self, request: ChatRequest, way: Format) -> Format | None:
        step = looser(way)
        is_same = step and self.wire.body(request, step) == self.wire.body(request, way)
        return looser(step) if step and is_same else step
