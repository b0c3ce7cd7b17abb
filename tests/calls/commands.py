"""A command in small: it asks questions through `Calls`, round after round."""

import asyncio
from contextlib import aclosing, closing

from interleave.calls import Calls
from interleave.calls.settings import BudgetSettings
from interleave.models import ModelSettings
from interleave.storage.ledger import LEDGER_FILE, Ledger
from schemas.errors import PostponedError, RequestError
from tests.calls.provider import MODEL
from tests.models.asking import request

PRICES = {"input_price": 2, "cached_input_price": 0.5, "output_price": 10}
PROBE_COST = (20 * 2 + 5 * 10) / 1e6


def questions(count, **fields):
    return [request(f"Question {number}. " + "Why? " * 200, **fields) for number in range(count)]


def with_calls(folder, job, budget=None):
    """The result of `job(calls)`."""

    async def run():
        with closing(Ledger(folder / LEDGER_FILE)) as ledger:
            async with aclosing(Calls(ledger, BudgetSettings(**budget or {}), folder)) as calls:
                return await job(calls)

    return asyncio.run(asyncio.wait_for(run(), 60))


def command(folder, base_url, asked, budget=None, **settings):
    """Each question's reply or setback, and what was spent."""
    model = ModelSettings(**{"name": MODEL, "base_url": base_url} | settings)

    async def outcome(chat, question):
        try:
            return await chat.complete(question)
        except (PostponedError, RequestError) as error:
            return error

    async def rounds(calls):
        chat = calls.chat(model)
        for _ in range(60):
            outcomes = await asyncio.gather(*(outcome(chat, each) for each in asked))
            if not await calls.next_round():
                return outcomes, calls.spend
        raise AssertionError("the rounds do not end")

    return with_calls(folder, rounds, budget)


def answered(outcomes, asked):
    """How many have a reply, which must be their own."""
    pairs = [pair for pair in zip(outcomes, asked, strict=True) if hasattr(pair[0], "text")]
    assert all(reply.text == question.messages[-1].content for reply, question in pairs)
    return len(pairs)


def codes(outcomes):
    return {each.code for each in outcomes if isinstance(each, PostponedError)}
