import asyncio
import random
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from io import BytesIO

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pydantic import ValidationError

from interleave.calls.journal import RESERVE_FILE
from interleave.models import ModelSettings
from interleave.models.encoding import Encoder
from interleave.models.server import sizes
from interleave.storage.ledger import LEDGER_FILE, Ledger
from schemas.errors import InterleaveError
from schemas.models import Continuation, Picture
from tests.calls.commands import PRICES, PROBE_COST, answered, codes, command, questions
from tests.calls.provider import completion, error
from tests.llama_server import SMALL_MODEL
from tests.models.asking import request

WORST = sizes.most_prompt_tokens(questions(1)[0]) + 40
PROBE = 25


def test_a_reply_costs_the_current_prices_and_is_paid_for_once(server, tmp_path):
    [fresh], spend = command(tmp_path, server.base_url, questions(1), **PRICES)
    plain = fresh.prompt_tokens - fresh.cached_tokens
    assert fresh.cost == pytest.approx((plain * 2 + fresh.cached_tokens * 0.5 + 20 * 10) / 1e6)
    assert (spend.requests, spend.cost) == (2, pytest.approx(fresh.cost + PROBE_COST))
    assert spend.cached_tokens == fresh.cached_tokens > 0
    doubled = {name: 2 * price for name, price in PRICES.items()}
    [stored], spend = command(tmp_path, server.base_url, questions(1), {"cost": 0}, **doubled)
    assert (stored.cost, spend.cost, len(server.asked)) == (pytest.approx(2 * fresh.cost), 0, 1)


def test_identical_requests_in_flight_are_sent_once(server, tmp_path):
    asked = questions(2) * 10
    assert answered(command(tmp_path, server.base_url, asked)[0], asked) == 20
    assert len(server.asked) == 2


@pytest.mark.parametrize("raised", ["max_tokens", "reasoning_tokens"])
def test_a_higher_limit_asks_again_only_what_was_cut_off(raised, server, tmp_path):
    async def answer(request, body):
        cut = body["max_tokens"] == 40 and "Question 0" in body["messages"][0]["content"]
        return server.reply(body, finish="length" if cut else "stop")

    server.answer = answer
    command(tmp_path, server.base_url, questions(4))
    assert command(tmp_path, server.base_url, questions(4))[1].requests == 0
    asked = questions(4, max_tokens=80 if raised == "max_tokens" else 40)
    settings = {"reasoning_tokens": 40 * (raised == "reasoning_tokens")}
    replies, spend = command(tmp_path, server.base_url, asked, **settings)
    assert ({reply.finish for reply in replies}, spend.requests) == ({"stop"}, 1)


def thinking(server, spent):
    """A reasoning model. For the requests that `spent` picks, it needs 100 tokens to answer."""

    async def answer(request, body):
        made = completion(body)
        if body["max_tokens"] < 100 and spent(len(server.asked)):
            made["choices"] = [{"message": {"content": ""}, "finish_reason": "length"}]
        return web.json_response(made)

    return answer


def test_a_model_that_only_reasons_stops_the_run_until_it_has_room(server, tmp_path):
    server.answer, asked = thinking(server, lambda count: count % 10), questions(100)
    with pytest.raises(InterleaveError, match=r"mock used its whole.*reasoning_tokens"):
        command(tmp_path, server.base_url, asked, concurrency=4)
    assert len(server.asked) < 30
    outcomes, _ = command(tmp_path, server.base_url, asked, reasoning_tokens=60)
    assert answered(outcomes, asked) == 100


def test_a_model_that_reasons_too_long_now_and_then_does_not(server, tmp_path):
    server.answer = thinking(server, lambda count: count % 4 == 0)
    outcomes, _ = command(tmp_path, server.base_url, questions(100), concurrency=4)
    assert 16 < sum(reply.finish == "length" for reply in outcomes) < 50


def test_a_new_version_asks_again(server, tmp_path):
    command(tmp_path, server.base_url, questions(1))
    command(tmp_path, server.base_url, questions(1), version="2")
    assert len(server.asked) == 2


def test_a_token_budget_is_used_up_and_holds_across_runs(server, tmp_path):
    asked = questions(60)
    for _ in range(2):
        outcomes, _ = command(tmp_path, server.base_url, asked, {"tokens": 15_000})
        assert 15_000 - WORST - 1 <= server.billed <= 15_000
    assert codes(outcomes) == {"budget"}
    assert "Raise budget.tokens" in str(outcomes[-1])
    assert answered(command(tmp_path, server.base_url, asked, {"tokens": 10**6})[0], asked) == 60
    assert len(server.asked) == 60


def test_a_money_budget_counts_what_was_spent_before_the_prices_were_given(server, tmp_path):
    prices = {"input_price": 1e6, "output_price": 1e6}
    command(tmp_path, server.base_url, questions(10))
    outcomes, _ = command(tmp_path, server.base_url, questions(40), {"cost": 12_000}, **prices)
    assert 12_000 - WORST - 1 <= server.billed <= 12_000
    assert "Raise budget.cost" in str(outcomes[-1])
    cheaper = {"input_price": 1e5, "output_price": 1e5}
    _, spend = command(tmp_path, server.base_url, questions(40), {"cost": 5_000}, **cheaper)
    assert spend.requests == 0


def test_a_money_budget_needs_prices(server, tmp_path):
    with pytest.raises(InterleaveError, match="input_price and output_price"):
        command(tmp_path, server.base_url, questions(1), {"cost": 5})
    with pytest.raises(ValidationError, match="both"):
        ModelSettings(input_price=1)


@pytest.mark.parametrize("fault", ["drop", "hang", "rubbish", "gateway", "no usage"])
def test_what_may_have_been_billed_counts(fault, server, tmp_path):
    chance = random.Random(0)

    async def answer(request, body):
        if chance.random() < 0.5:
            return server.reply(body)
        server.billed += WORST
        if fault == "drop":
            request.transport.close()
        if fault == "hang":
            await asyncio.sleep(30)
        if fault == "no usage":
            return web.json_response(completion(body) | {"usage": None})
        return error(504) if fault == "gateway" else web.Response(text="{")

    server.answer = answer
    budget, timeout = {"tokens": 20_000}, 0.2 if fault == "hang" else 30
    for _ in range(2):
        outcomes, _ = command(tmp_path, server.base_url, questions(40), budget, timeout=timeout)
    assert codes(outcomes) == {"budget"}
    assert WORST < server.billed <= 20_000


def test_a_refused_request_is_not_charged(server, tmp_path):
    async def answer(request, body):
        return error(429) if len(server.asked) <= 8 else server.reply(body)

    server.answer = answer
    asked = questions(1)
    assert (
        answered(command(tmp_path, server.base_url, asked, {"tokens": WORST + PROBE})[0], asked)
        == 1
    )


def test_a_server_that_bills_more_than_the_bound_is_learnt(server, tmp_path):
    async def answer(request, body):
        server.billed += 5020
        usage = {"prompt_tokens": 5000, "completion_tokens": 20}
        return web.json_response(completion(body) | {"usage": usage})

    server.answer = answer
    command(tmp_path, server.base_url, questions(9), {"tokens": 19_000}, concurrency=1)
    assert server.billed == PROBE + 3 * 5020


def test_requests_in_flight_at_a_kill_count(server, tmp_path):
    full = threading.Event()

    async def hang(request, body):
        server.billed += WORST
        if server.inside == 4:
            full.set()
        await asyncio.sleep(60)

    server.answer = hang
    code = (
        "import sys, pathlib; from tests.calls.commands import *;"
        "command(pathlib.Path(sys.argv[1]), sys.argv[2], questions(9), concurrency=4)"
    )
    with subprocess.Popen([sys.executable, "-c", code, tmp_path, server.base_url]) as process:
        assert full.wait(60)
        process.kill()
    del server.answer
    _, spend = command(tmp_path, server.base_url, questions(9), {"tokens": 6 * WORST})
    assert spend.requests
    assert server.billed <= 6 * WORST


def test_a_full_disk_keeps_the_replies_in_flight(server, tmp_path, monkeypatch):
    write = Ledger.write

    def write_if_room(ledger, changes):
        if len(server.asked) >= 10 and (tmp_path / RESERVE_FILE).exists():
            raise sqlite3.OperationalError("database or disk is full")
        write(ledger, changes)

    async def answer(request, body):
        await asyncio.sleep(len(server.asked) % 4 / 50)
        return server.reply(body)

    server.answer = answer
    with monkeypatch.context() as patch, pytest.raises(InterleaveError, match="Make room"):
        patch.setattr(Ledger, "write", write_if_room)
        command(tmp_path, server.base_url, questions(30), concurrency=4)
    assert len(server.asked) < 30
    assert answered(command(tmp_path, server.base_url, questions(30))[0], questions(30)) == 30
    assert len(server.asked) == 30


def test_a_newer_ledger_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / LEDGER_FILE)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(InterleaveError, match="newer Interleave"):
        Ledger(tmp_path / LEDGER_FILE)


@pytest.fixture(scope="module")
def encoder():
    return Encoder(SMALL_MODEL)


@given(text=st.text(min_size=1, max_size=30))
def test_no_text_has_more_tokens_than_its_bound(text, encoder):
    [pair] = encoder.encode([Continuation(context="", target=text * 50)])
    bounds = [sizes.most_prompt_tokens(request(each)) for each in (text * 50, "")]
    assert len(pair.target) <= bounds[0] - bounds[1]


def test_a_picture_counts_as_the_dearest_known_model_counts_it():
    Image.new("L", (1024, 768)).save(png := BytesIO(), "PNG")
    plain = request()
    shown = plain.messages[0].model_copy(
        update={"pictures": (Picture(sha256="", png=png.getvalue()),)}
    )
    seeing = plain.model_copy(update={"messages": (shown,)})
    assert sizes.most_prompt_tokens(seeing) - sizes.most_prompt_tokens(plain) == 2833 + 4 * 5667
