"""Every paid request of a command goes through here."""

from contextlib import AsyncExitStack
from pathlib import Path

from interleave.calls.account import Account
from interleave.calls.batches import Batches, Show
from interleave.calls.batches.queue import Queue
from interleave.calls.chat import Flights, PaidChat
from interleave.calls.journal import Journal
from interleave.calls.settings import BudgetSettings
from interleave.models import ModelSettings, VisionSettings, open_chat, open_vision
from interleave.storage.ledger import Ledger, Spend
from schemas.models import Chat


class Calls:
    """One at a time for a folder, under its lock."""

    def __init__(self, ledger: Ledger, budget: BudgetSettings, folder: Path) -> None:
        self.spend = Spend()
        self._journal = Journal(ledger, folder)
        self._account = Account(self._journal, budget, self.spend)
        self._queue = Queue(self._account, folder)
        self._flights: Flights = {}
        self._chats: dict[ModelSettings, Chat] = {}
        self._batches: list[Batches] = []

    def chat(self, settings: ModelSettings) -> Chat:
        """Its `complete` may also raise `PostponedError`."""
        if settings not in self._chats:
            self._chats[settings] = self._open(settings)
        return self._chats[settings]

    def paid(self, chat: Chat, prices: ModelSettings) -> Chat:
        """Puts any chat under the ledger and the budget, without batches."""
        tariff = self._account.tariff(chat.identity, prices)
        self._chats[prices] = PaidChat(chat, tariff, self._account, self._flights, None)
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

    def _open(self, settings: ModelSettings) -> Chat:
        chat = (
            open_vision(settings) if isinstance(settings, VisionSettings) else open_chat(settings)
        )
        if settings.base_url is None and settings.batch == "off":
            return self.paid(chat, settings)
        # Also with batches off, as one that an earlier run submitted must not be paid for again.
        self._batches.append(batches := Batches(settings, self._account, self._queue))
        return PaidChat(chat, batches.tariff, self._account, self._flights, batches)
