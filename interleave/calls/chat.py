"""A chat that pays for each reply once, and only within the budget."""

import asyncio
from collections.abc import Callable

from interleave.calls.account import Account, Charge, Tariff
from interleave.calls.batches import Batches
from interleave.calls.keys import Keys, keys_of
from interleave.calls.prices import Usage, usage_of
from interleave.models.server.chat import MeteredChat
from interleave.models.server.sizes import most_prompt_tokens
from schemas.errors import InterleaveError, RequestError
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
        tariff: Tariff,
        account: Account,
        flights: Flights,
        batches: Batches | None,
    ) -> None:
        self._chat = chat
        self._tariff = tariff
        self._account = account
        self._journal = account.journal
        self._flights = flights
        self._batches = batches
        self.identity = batches.wire.identity if batches else chat.identity
        self.concurrency = chat.concurrency
        # A gateway may add to each prompt, and a server may ignore the limit.
        self._prompt_surplus = self._reply_surplus = 0

    async def complete(self, request: ChatRequest) -> Reply:
        limit = self._batches.wire.reply_limit(request) if self._batches else request.max_tokens
        keys = keys_of(self.identity, request, limit)
        while flight := self._flights.get(keys.finished):
            await flight.wait()
        reply = stored = keys.stored(self._journal.ledger)
        if not reply:
            self._flights[keys.finished] = asyncio.Event()
            try:
                reply = await self._buy(request, keys)
            except InterleaveError as error:
                await self._account.stop(error)
                raise
            finally:
                self._flights.pop(keys.finished).set()
        cost = self._tariff.prices.cost(usage_of(reply))
        return reply.model_copy(update={"cost": cost, "from_ledger": bool(stored)})

    async def aclose(self) -> None:
        await self._chat.aclose()
        if self._batches:
            await self._batches.aclose()

    async def _buy(self, request: ChatRequest, keys: Keys) -> Reply:
        prompt = most_prompt_tokens(request)

        def worst() -> Usage:
            return Usage(
                prompt + self._prompt_surplus, keys.limit + self._reply_surplus, sure=False
            )

        if self._batches:
            await self._batches.intercept(request, keys, worst())
        meter = _Meter(self._account, self._tariff, worst)
        try:
            reply = await self._ask(request, meter)
        except BaseException:
            meter.release(billed=True)
            raise
        meter.release(billed=True, reply=reply)
        self._prompt_surplus = max(self._prompt_surplus, reply.prompt_tokens - prompt)
        self._reply_surplus = max(self._reply_surplus, reply.completion_tokens - keys.limit)
        self._journal.add(keys.entry(reply))
        await self._journal.save()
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
