"""A chat that pays for each reply once, and only within the budget."""

import asyncio
from collections.abc import Awaitable, Callable

from interleave.calls.account import Account, Charge, Tariff
from interleave.calls.batches import Batches
from interleave.calls.keys import EMPTY, Keys, is_empty, keys_of
from interleave.calls.prices import Usage, usage_of
from interleave.calls.probing import Facts, Probe
from interleave.models.reading import json_in
from interleave.models.server.chat import MeteredChat, ServerChat
from interleave.models.server.sizes import fewest_prompt_tokens, most_prompt_tokens
from interleave.models.server.wire import cut_prompt
from interleave.models.settings import ModelSettings
from schemas.errors import InterleaveError, PromptTooLongError, RequestError
from schemas.models import Chat, ChatRequest, Reply

Flights = dict[bytes, asyncio.Event]
"""The requests being asked. An identical one waits, and then finds the reply in the ledger."""


class _Meter:
    """The charge for one request's present try."""

    def __init__(self, account: Account, tariff: Tariff, worst: Callable[[], Usage]) -> None:
        self._account, self._tariff, self._worst = account, tariff, worst
        self._held: Charge | None = None

    async def hold(self) -> None:
        self._held = await self._account.hold(self._tariff, self._worst())
        try:
            await self._account.journal.save()
            self._account.journal.check()
        except BaseException:
            self.release(billed=False)
            raise

    def release(self, billed: bool, reply: Reply | None = None) -> None:
        if held := self._held:
            if reply:
                self._account.settle(held, reply)
            elif not billed:
                self._account.refund(held)
            self._held = None
            self._account.land()


class PaidChat:
    def __init__(
        self,
        chat: Chat,
        settings: ModelSettings,
        account: Account,
        flights: Flights,
        batches: Batches | None,
    ) -> None:
        self._chat = chat
        self._settings = settings
        self._account = account
        self._journal = account.journal
        self._flights = flights
        self._batches = batches
        self.identity = batches.wire.identity if batches else chat.identity
        self.concurrency = chat.concurrency
        self._tariff = batches.tariff if batches else account.tariff(self.identity, settings)
        self._watch = account.watches[self._tariff.id]
        self._probe: Probe | None = None
        if isinstance(chat, ServerChat) and settings.batch != "files":
            facts = Facts(self._journal, self.identity)
            self._probe = Probe(
                settings, chat.wire, facts, lambda request: self._paid(request, chat.probe)
            )
        # A gateway may add to each prompt, and a server may ignore the limit.
        self._prompt_surplus = self._reply_surplus = 0

    async def complete(self, request: ChatRequest) -> Reply:
        keys, context = self._keys(request), self._settings.context_tokens
        while flight := self._flights.get(keys.finished):
            await flight.wait()
        reply = stored = keys.stored(self._journal.ledger, context)
        if not reply:
            self._flights[keys.finished] = asyncio.Event()
            try:
                reply = await self._buy(request, keys)
            except InterleaveError as error:
                await self._account.stop(error)
                raise
            finally:
                self._flights.pop(keys.finished).set()
        self._watch.read(keys.finished)
        if cut := self._cut(request, reply):
            raise PromptTooLongError(cut)
        if is_empty(reply):
            self.useless(request, EMPTY, keep=False)
            raise RequestError(f"{self._settings.name}: {EMPTY}")
        is_structured = request.json_schema and reply.finish == "stop"
        text = json_in(reply.text, request.json_schema) if is_structured else reply.text
        cost = self._tariff.prices.cost(usage_of(reply))
        return reply.model_copy(update={"text": text, "cost": cost, "from_ledger": bool(stored)})

    async def sees(self) -> bool:
        """A batch file goes to an engine that cannot be asked."""
        try:
            return await self._probe.sees() if self._probe else True
        except InterleaveError as error:
            await self._account.stop(error)
            raise

    def useless(self, request: ChatRequest, why: str, keep: bool) -> None:
        alarm = self._watch.useless(self._keys(request).finished, why, keep)
        self._account.stopped = self._account.stopped or alarm

    async def aclose(self) -> None:
        await self._chat.aclose()
        if self._batches:
            await self._batches.aclose()

    def _keys(self, request: ChatRequest) -> Keys:
        return keys_of(self.identity, request, self._limit(request))

    def _limit(self, request: ChatRequest) -> int:
        return self._batches.wire.reply_limit(request) if self._batches else request.max_tokens

    def _cut(self, request: ChatRequest, reply: Reply) -> str | None:
        return cut_prompt(reply, fewest_prompt_tokens(request)) if self._batches else None

    def _worst(self, prompt: int, limit: int) -> Usage:
        return Usage(prompt + self._prompt_surplus, limit + self._reply_surplus, sure=False)

    async def _buy(self, request: ChatRequest, keys: Keys) -> Reply:
        if self._probe:
            await self._probe.check(request)
        if self._batches:
            await self._batches.intercept(
                request, keys, lambda: self._worst(most_prompt_tokens(request), keys.limit)
            )
        reply = await self._paid(request, self._ask)
        self._watch.unread.add(keys.finished)
        if self._cut(request, reply):
            self._journal.add(keys.entry_for_cut_prompt(reply, self._settings.context_tokens))
        elif not is_empty(reply):
            self._journal.add(keys.entry(reply))
        await self._journal.save()
        return reply

    async def _paid(
        self, request: ChatRequest, ask: Callable[[ChatRequest, _Meter], Awaitable[Reply]]
    ) -> Reply:
        prompt, limit = most_prompt_tokens(request), self._limit(request)
        meter = _Meter(self._account, self._tariff, lambda: self._worst(prompt, limit))
        try:
            reply = await ask(request, meter)
        except BaseException:
            meter.release(billed=True)
            raise
        meter.release(billed=True, reply=reply)
        self._prompt_surplus = max(self._prompt_surplus, reply.prompt_tokens - prompt)
        self._reply_surplus = max(self._reply_surplus, reply.completion_tokens - limit)
        return reply

    async def _ask(self, request: ChatRequest, meter: _Meter) -> Reply:
        if isinstance(self._chat, MeteredChat):
            return await self._chat.complete(request, meter)
        await meter.hold()
        try:
            return await self._chat.complete(request)
        except (RequestError, InterleaveError):
            meter.release(billed=False)
            raise
