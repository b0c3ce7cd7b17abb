"""The whole call path: ledger, prices and a budget."""

import asyncio
from contextlib import aclosing, closing
from pathlib import Path

from bench.calling.job import CONCURRENCY, MODEL, measure
from interleave.calls import Calls
from interleave.calls.settings import BudgetSettings
from interleave.models import ModelSettings
from interleave.storage.ledger import LEDGER_FILE, Ledger
from schemas.models import Chat, ChatRequest, Message


async def ask_all(base_url: str, prompts: list[str], folder: Path) -> int:
    settings = ModelSettings(
        name=MODEL, base_url=base_url, concurrency=CONCURRENCY, input_price=1, output_price=4
    )
    waiting = iter(prompts)

    async def work(chat: Chat) -> int:
        bought = 0
        for prompt in waiting:
            messages = (Message(role="user", content=prompt),)
            request = ChatRequest(messages=messages, json_schema={}, max_tokens=200)
            bought += not (await chat.complete(request)).from_ledger
        return bought

    with closing(Ledger(folder / LEDGER_FILE)) as ledger:
        async with aclosing(Calls(ledger, BudgetSettings(cost=1000), folder)) as calls:
            workers = (work(calls.chat(settings)) for _ in range(2 * CONCURRENCY))
            return sum(await asyncio.gather(*workers))


if __name__ == "__main__":
    measure(lambda *job: asyncio.run(ask_all(*job)))
