"""The server `Chat`."""

from abc import ABC, abstractmethod
from functools import partial

from interleave.models.server.client import Client, Failure, Meter
from interleave.models.server.faults import Fault
from interleave.models.server.replies import read_reply
from interleave.models.server.sizes import fewest_prompt_tokens, paced_tokens
from interleave.models.server.wire import FILTERED, Wire, cut_prompt
from interleave.models.settings import ModelSettings
from schemas.errors import PromptTooLongError
from schemas.models import ChatRequest, Reply


class MeteredChat(ABC):
    """A chat that may try a request several times, and passes `meter` on to `Client.ask`."""

    @abstractmethod
    async def complete(self, request: ChatRequest, meter: Meter | None = None) -> Reply: ...


class ServerChat(MeteredChat):
    def __init__(self, settings: ModelSettings, base_url: str) -> None:
        self._client = Client(settings, base_url, settings.name)
        self._settings = settings
        self.wire = Wire(settings)
        self.concurrency = settings.concurrency
        self.identity = self.wire.identity

    async def complete(self, request: ChatRequest, meter: Meter | None = None) -> Reply:
        fewest = fewest_prompt_tokens(request)
        self.wire.check_fit(request, fewest)
        async with self._client.slot():
            reply = await self._ask(request, fewest, meter)
        if cut := cut_prompt(reply, fewest):
            raise PromptTooLongError(self._client.endpoint.about(cut))
        return reply

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _ask(self, request: ChatRequest, fewest: int, meter: Meter | None) -> Reply:
        read, wire = partial(read_reply, fewest_prompt_tokens=fewest), self.wire
        tokens = paced_tokens(request, self._settings) if self._settings.tokens_per_minute else 0
        while True:
            avoided = frozenset(wire.rejected)
            reply = await self._client.ask(
                "chat/completions", wire.body(request), read, tokens=tokens, meter=meter
            )
            if not isinstance(reply, Failure):
                return reply
            if reply.fault is Fault.FILTERED:
                return FILTERED
            if reply.fault in avoided or not wire.adapt(reply.fault):
                raise self._client.error(reply)
