"""Every paid request of a command goes through here."""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path

from interleave.calls import waste
from interleave.calls.account import Account
from interleave.calls.batches import Batches, Show
from interleave.calls.batches.queue import Queue
from interleave.calls.chat import Flights, PaidChat
from interleave.calls.journal import Journal
from interleave.calls.probing import Facts, remember_dialect
from interleave.calls.settings import BudgetSettings
from interleave.models import ModelSettings, open_chat
from interleave.models.embedded.chat import has_vision
from interleave.models.server.chat import ServerChat
from interleave.models.server.wire import Wire
from interleave.storage.ledger import Ledger, Spend
from schemas.models import Chat, ChatRequest


class Calls:
    """One at a time for a folder, under its lock."""

    def __init__(self, ledger: Ledger, budget: BudgetSettings, folder: Path) -> None:
        self.spend = Spend()
        self._journal = Journal(ledger, folder)
        self._account = Account(self._journal, budget, self.spend)
        self._queue = Queue(self._account, folder)
        self._flights: Flights = {}
        self._chats: dict[ModelSettings, PaidChat] = {}
        self._batches: list[Batches] = []
        self._embedded_sight: dict[str, bool] = {}
        # While a batch is out, this command is a later round of the same run.
        ledger.write([waste.TABLE, *(waste.FORGETTING if self._queue.is_empty() else ())])

    def chat(self, settings: ModelSettings) -> Chat:
        """Its `complete` may also raise `PostponedError`.

        Replies come without reasoning, and as bare JSON where a schema was given.
        """
        return self._chat(settings)

    async def sees(self, settings: ModelSettings) -> bool:
        """Whether the model takes pictures. Asking a server may raise `PostponedError`."""
        if settings.sees is not None or not settings.is_named:
            return bool(settings.sees)
        if not settings.is_embedded:
            return await self._chat(settings).sees()
        if settings.name not in self._embedded_sight:
            self._embedded_sight[settings.name] = await asyncio.to_thread(has_vision, settings.name)
        return self._embedded_sight[settings.name]

    def useless(
        self, settings: ModelSettings, request: ChatRequest, why: str, keep: bool = False
    ) -> None:
        """Says that a reply could not be read at all. A streak of those stops the command.

        The next run asks again, unless `keep`, which is for a reply that a later request quotes.
        """
        self._chat(settings).useless(request, why, keep)

    def paid(self, chat: Chat, prices: ModelSettings) -> Chat:
        """Puts any chat under the ledger and the budget, without batches."""
        self._chats[prices] = PaidChat(chat, prices, self._account, self._flights, None)
        return self._chats[prices]

    async def next_round(self, show: Show = lambda done, total: None) -> bool:
        """Sends what was postponed for a batch, and waits. False if nothing new can come.

        `show` hears how many of the requests waited for are done.
        """
        for batches in self._batches:
            await batches.send()
        news = [await batches.collect(show) for batches in self._batches]
        return any(news)

    async def aclose(self) -> None:
        async with AsyncExitStack() as stack:
            stack.callback(self._journal.close)
            stack.callback(self._queue.drop_drafts)
            for chat in self._chats.values():
                stack.push_async_callback(chat.aclose)

    def _chat(self, settings: ModelSettings) -> PaidChat:
        if settings not in self._chats:
            chat, batches = open_chat(settings), None
            # Also with batches off, as one that an earlier run submitted must not be paid again.
            if not settings.is_embedded:
                wire = chat.wire if isinstance(chat, ServerChat) else Wire(settings)
                remember_dialect(wire, settings, Facts(self._journal, wire.identity))
                self._batches.append(batches := Batches(settings, wire, self._account, self._queue))
            self._chats[settings] = PaidChat(chat, settings, self._account, self._flights, batches)
        return self._chats[settings]
