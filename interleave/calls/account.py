"""What a run folder has been charged, and the budget that caps it.

A request is charged its worst case on disk before it is sent, and its reply corrects the charge.
So a timeout, a lost connection and a kill all leave the worst case standing.
"""

import asyncio
import json
from itertools import count
from math import inf
from time import time_ns
from typing import NamedTuple

from interleave.calls.journal import Journal
from interleave.calls.prices import Prices, Usage, prices_of, usage_of
from interleave.calls.settings import BudgetSettings
from interleave.calls.waste import Watch
from interleave.models.settings import ModelSettings
from interleave.storage.ledger import Spend
from schemas.errors import InterleaveError, PostponedError
from schemas.models import Reply

_TABLES = (
    "CREATE TABLE IF NOT EXISTS tariffs (id INTEGER PRIMARY KEY, model TEXT, prices TEXT)",
    """CREATE TABLE IF NOT EXISTS charges (id INTEGER PRIMARY KEY, tariff INT, prompt INT,
    completion INT, cached INT, cache_write INT, batched INT, sure INT)""",
)
_TOTALS = """SELECT tariff, sum(prompt), sum(completion), sum(cached), sum(cache_write), batched,
    sure FROM charges GROUP BY tariff, batched, sure"""
_CHARGE = "INSERT OR REPLACE INTO charges VALUES (?, ?, ?, ?, ?, ?, ?, ?)"


class Tariff(NamedTuple):
    id: int
    prices: Prices


class Charge(NamedTuple):
    id: int
    tariff: Tariff
    usage: Usage


class Account:
    def __init__(self, journal: Journal, budget: BudgetSettings, spend: Spend) -> None:
        self.journal = journal
        self._budget = budget
        self._spend = spend
        self._most_tokens = inf if budget.tokens is None else budget.tokens
        self._most_cost = inf if budget.cost is None else budget.cost
        self._ids = count(time_ns())
        self._tokens = 0
        self._cost = 0.0
        self._in_flight = 0
        self._landed = asyncio.Event()
        self.watches: dict[int, Watch] = {}
        self.stopped: InterleaveError | None = None
        self.open_batches: set[str] = set()
        """Their requests are charged their worst case until they come back."""
        journal.ledger.write((table, ()) for table in _TABLES)

    def tariff(self, model: str, settings: ModelSettings) -> Tariff:
        if self._budget.cost is not None and settings.input_price is None:
            raise InterleaveError(
                f"budget.cost needs input_price and output_price for {settings.name} "
                "(0 if it is free). Without prices, use budget.tokens"
            )
        self.journal.flush()
        ledger, prices = self.journal.ledger, prices_of(settings)
        [(number, last)] = ledger.rows("SELECT max(id), prices FROM tariffs WHERE model = ?", model)
        if last != json.dumps(prices):
            [(number,)] = ledger.rows("SELECT count(*) + 1 FROM tariffs")
            ledger.write(
                [("INSERT INTO tariffs VALUES (?, ?, ?)", (number, model, json.dumps(prices)))]
            )
        if (self._budget.cost, self._budget.tokens) != (None, None):
            self._recount()
        self.watches.setdefault(number, Watch(settings, self.journal))
        return Tariff(number, prices)

    async def hold(self, tariff: Tariff, worst: Usage) -> Charge:
        """Call `land` when the request is no longer in flight, unless it goes in a batch."""
        cost = tariff.prices.cost(worst)
        while (
            self._tokens + worst.tokens > self._most_tokens or self._cost + cost > self._most_cost
        ):
            if not self._in_flight:
                raise self._refusal(worst.tokens, cost)
            await self._landed.wait()
        if self.stopped:
            raise self.stopped
        self.journal.check()
        self._post(charge := Charge(next(self._ids), tariff, worst))
        self._in_flight += not worst.batched
        return charge

    def land(self) -> None:
        self._in_flight -= 1
        self._landed.set()
        self._landed.clear()

    async def stop(self, error: InterleaveError) -> None:
        """Waits for the requests in flight, as the error would cancel them, paid for."""
        self.stopped = self.stopped or error
        while self._in_flight:
            await self._landed.wait()

    def refund(self, held: Charge) -> None:
        self._count(held, -1)
        self.journal.add(("DELETE FROM charges WHERE id = ?", (held.id,)))

    def settle(self, held: Charge, reply: Reply) -> None:
        used = usage_of(reply)
        if not reply.estimated:
            self._count(held, -1)
            self._post(Charge(held.id, held.tariff, used))
        self._spend.requests += 1
        self._spend.prompt_tokens += used.prompt
        self._spend.completion_tokens += used.completion
        self._spend.cached_tokens += used.cached
        self._spend.cost += held.tariff.prices.cost(used)
        self.stopped = self.stopped or self.watches[held.tariff.id].billed(reply)

    def _post(self, charge: Charge) -> None:
        self._count(charge, 1)
        self.journal.add((_CHARGE, (charge.id, charge.tariff.id, *charge.usage)))

    def _count(self, charge: Charge, sign: int) -> None:
        self._tokens += sign * charge.usage.tokens
        self._cost += sign * charge.tariff.prices.cost(charge.usage)

    def _recount(self) -> None:
        """At the prices of the time or the latest, whichever is more: either may be the true."""
        ledger = self.journal.ledger
        tariffs = {
            number: (model, Prices(*json.loads(prices)))
            for number, model, prices in ledger.rows("SELECT * FROM tariffs ORDER BY id")
        }
        latest = dict(tariffs.values())
        self._tokens, self._cost = 0, 0.0
        for number, *totals in ledger.rows(_TOTALS):
            (model, prices), usage = tariffs[number], Usage(*totals)
            self._tokens += usage.tokens
            self._cost += max(prices.cost(usage), latest[model].cost(usage))

    def _refusal(self, tokens: int, cost: float) -> PostponedError:
        if self.open_batches:
            return PostponedError("batch", "the rest of the budget is held for a batch")
        if self._tokens + tokens > self._most_tokens:
            name, figures = "tokens", [f"{n:,}" for n in (self._tokens, self._most_tokens, tokens)]
        else:
            name, figures = "cost", [f"{n:,.6g}" for n in (self._cost, self._most_cost, cost)]
        used, most, needed = figures
        return PostponedError(
            "budget",
            f"{used} of the budget of {most} was used, counting any request that got no reply, "
            f"and the next could take {needed}. Raise budget.{name} and run again",
        )
