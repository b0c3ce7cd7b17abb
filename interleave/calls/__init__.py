"""Every paid request of a command goes through here."""

from pathlib import Path

from interleave.calls.settings import BudgetSettings
from interleave.ledger import Ledger, RecordedChat, Spend
from interleave.models import ModelSettings, VisionSettings, open_chat, open_vision
from schemas.models import Chat


class Calls:
    def __init__(self, ledger: Ledger, budget: BudgetSettings, folder: Path) -> None:
        self._ledger = ledger
        self._chats: list[Chat] = []
        self.spend = Spend()

    def chat(self, settings: ModelSettings) -> Chat:
        """Its `complete` may also raise `PostponedError`."""
        opened = (
            open_vision(settings) if isinstance(settings, VisionSettings) else open_chat(settings)
        )
        self._chats.append(chat := RecordedChat(opened, self._ledger, self.spend))
        return chat

    async def next_round(self) -> bool:
        """Sends what was postponed for a batch, and waits. True if new replies have come."""
        return False

    async def aclose(self) -> None:
        for chat in self._chats:
            await chat.aclose()
