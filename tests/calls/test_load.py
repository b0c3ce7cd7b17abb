import asyncio
import heapq
import random
import threading

import pytest
from aiohttp import web

from interleave.models.server.pacing import Pacer
from interleave.models.server.window import Window
from schemas.errors import InterleaveError, RequestError
from tests.calls.commands import answered, command, questions
from tests.calls.provider import error

ASKED = questions(60)


def slowly(server, then=lambda: None):
    async def answer(request, body):
        then()
        await asyncio.sleep(0.01)
        return server.reply(body)

    return answer


def leaving(server, after, seconds=None):
    """The server shuts down at that request, and may come back."""

    def leave():
        server.stop()
        if seconds:
            threading.Event().wait(seconds)
            server.start()

    thread = threading.Thread(target=leave)
    server.answer = slowly(server, lambda: len(server.asked) == after and thread.start())
    return thread


def test_concurrency_falls_to_what_the_server_takes(server, tmp_path):
    async def answer(request, body):
        return error(429) if server.inside > 4 else await slowly(server)(request, body)

    server.answer = answer
    asked = questions(200)
    assert answered(command(tmp_path, server.base_url, asked, concurrency=32)[0], asked) == 200
    assert len(server.asked) < 200 + 110


def test_a_request_that_is_always_throttled_costs_only_itself(server, tmp_path):
    async def answer(request, body):
        if "Question 0." in body["messages"][0]["content"]:
            return error(429, "Request too large for mock on tokens per min")
        return server.reply(body)

    server.answer = answer
    assert answered(command(tmp_path, server.base_url, ASKED)[0], ASKED) == len(server.asked) - 1


def test_a_server_that_goes_away_is_waited_for(server, tmp_path):
    thread = leaving(server, after=20, seconds=0.5)
    outcomes, _ = command(tmp_path, server.base_url, ASKED, concurrency=4, retries=1)
    thread.join()
    assert answered(outcomes, ASKED) == 60


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_server_that_fails_everything_for_a_while_is_waited_for(status, server, tmp_path):
    async def answer(request, body):
        return error(status) if 20 < len(server.asked) <= 40 else server.reply(body)

    server.answer = answer
    outcomes, _ = command(tmp_path, server.base_url, ASKED, concurrency=8, retries=1)
    assert answered(outcomes, ASKED) == 60


def test_patience_ends_and_a_rerun_goes_on(server, tmp_path):
    thread = leaving(server, after=20)
    with pytest.raises(InterleaveError, match=r"patience.*run again"):
        command(tmp_path, server.base_url, ASKED, concurrency=4, patience=0.2)
    thread.join()
    server.start()
    assert answered(command(tmp_path, server.base_url, ASKED)[0], ASKED) == 60
    assert len(server.asked) <= 60 + 4


def test_requests_that_always_fail_are_no_outage(server, tmp_path):
    async def answer(request, body):
        bad = body["messages"][0]["content"].startswith(("Question 1.", "Question 3"))
        return error(500) if bad else server.reply(body)

    server.answer = answer
    for _ in range(2):
        outcomes, _ = command(tmp_path, server.base_url, ASKED, retries=1)
        assert sum(isinstance(each, RequestError) for each in outcomes) == 12
    del server.answer
    assert answered(command(tmp_path, server.base_url, ASKED)[0], ASKED) == 60


def test_an_exhausted_quota_keeps_the_replies_in_flight(server, tmp_path):
    async def answer(request, body):
        if len(server.asked) >= 8:
            return error(429, type="insufficient_quota")
        await asyncio.sleep(0.2)
        return server.reply(body)

    server.answer = answer
    with pytest.raises(InterleaveError, match="quota"):
        command(tmp_path, server.base_url, ASKED)
    del server.answer
    assert command(tmp_path, server.base_url, ASKED)[1].requests == 60 - 7


@pytest.mark.parametrize("rubbish", ["not HTTP", "bad gzip", "cut short", "dripping"])
def test_rubbish_below_json_is_a_passing_fault(rubbish, server, tmp_path):
    head = b"HTTP/1.1 200 OK\r\nContent-Length: 900\r\n"

    async def answer(request, body):
        if len(server.asked) > 1:
            return server.reply(body)
        if rubbish == "bad gzip":
            return web.Response(body=b"plain", headers={"Content-Encoding": "gzip"})
        request.transport.write(b"\x00\xff\r\n\r\n" if rubbish == "not HTTP" else head + b"\r\n{")
        while rubbish == "dripping":
            request.transport.write(b" ")
            await asyncio.sleep(0.1)
        request.transport.close()
        return web.Response()

    server.answer = answer
    assert answered(command(tmp_path, server.base_url, ASKED[:1], timeout=0.4)[0], ASKED[:1]) == 1


def test_servers_share_the_load_and_the_stored_replies(server, second_server, tmp_path):
    server.answer, second_server.answer = slowly(server), slowly(second_server)
    command(tmp_path, server.base_url, ASKED[:10])
    command(
        tmp_path, server.base_url, ASKED, more_base_urls=[second_server.base_url], concurrency=4
    )
    assert len(server.asked) + len(second_server.asked) == 60
    assert min(len(server.asked) - 10, len(second_server.asked)) >= 10
    moved = second_server.base_url.replace("127.0.0.1", "localhost")
    assert command(tmp_path, moved, ASKED)[1].requests == 0


@pytest.mark.parametrize("trouble", ["absent", "leaves", "fails"])
def test_one_server_of_two_may_go(trouble, server, second_server, tmp_path):
    async def fail(request, body):
        return error(500)

    second_server.answer = slowly(second_server)
    if trouble == "absent":
        server.stop()
    elif trouble == "leaves":
        thread = leaving(server, after=5)
    else:
        server.answer = fail
    settings = {"more_base_urls": [second_server.base_url], "retries": 0, "concurrency": 4}
    assert answered(command(tmp_path, server.base_url, ASKED, **settings)[0], ASKED) == 60
    assert len(server.asked) < 30
    if trouble == "leaves":
        thread.join()
    if trouble != "fails":
        server.start()


def test_the_client_paces_its_requests(server, tmp_path, monkeypatch):
    booked = []
    monkeypatch.setattr(Pacer, "delay", lambda self, tokens, now: booked.append(tokens) or 0)
    [reply], _ = command(tmp_path, server.base_url, ASKED[:1], tokens_per_minute=10**6)
    assert len(booked) == 1 + server.probes
    assert reply.prompt_tokens / 2 < booked[-1] < reply.prompt_tokens * 2


@pytest.mark.parametrize(("requests", "tokens"), [(600, None), (None, 300_000), (100, 300_000)])
def test_no_minute_passes_the_limits_and_little_is_left(requests, tokens):
    pacer, chance, now, sent = Pacer(requests, tokens), random.Random(0), 0.0, []
    for _ in range(1500):
        size = chance.randint(500, 4000)
        now += pacer.delay(size, now)
        sent.append((now, size))
    minutes = [[n for t, n in sent if start <= t <= start + 60] for start, _ in sent[:700:3]]
    shares = [max(len(m) / (requests or 1e9), sum(m) / (tokens or 1e9)) for m in minutes]
    assert 0.8 < min(shares) <= max(shares) <= 1


def sizes_against(latency):
    """The window's size at each reply, when a reply takes `latency(requests in flight)`."""
    window, chance, flying, now, sizes = Window(128, slow_seconds=200), random.Random(0), [], 0, []
    for _ in range(6000):
        while len(flying) < window.size:
            seconds = latency(window.size) * chance.lognormvariate(0, 0.4)
            heapq.heappush(flying, (now + seconds, window.epoch, seconds))
        now, epoch, seconds = heapq.heappop(flying)
        window.replied(epoch, seconds)
        sizes.append(window.size)
    return sizes[3000:]


def test_the_window_shrinks_while_requests_queue():
    sizes = sizes_against(lambda size: 30 * max(size / 8, 1))
    assert 8 <= min(sizes) <= max(sizes) < 100


@pytest.mark.parametrize("seconds", [10, 300])
def test_the_window_stays_whole_for_a_model_that_is_merely_slow(seconds):
    assert min(sizes_against(lambda size: seconds)) == 128
