"""Replies that are paid for and of no use."""

import asyncio
import json
from contextlib import suppress

import pytest

from interleave.models import ModelSettings
from schemas.errors import InterleaveError, PostponedError, RequestError
from tests.calls.commands import command, questions, with_calls
from tests.calls.provider import result
from tests.servers import completion, mock_server

ASKED = questions(120, schema={})


def number(body):
    return int(body["messages"][0]["content"].split()[1].rstrip("."))


def reading(folder, asked=ASKED, keep=False, **settings):
    """A caller that can read nothing but "fine". Returns how many it read."""
    settings = ModelSettings(name="mock", **settings)

    async def run(calls):
        left, read = iter(asked), []

        async def work():
            for question in left:
                with suppress(PostponedError):
                    if (await calls.chat(settings).complete(question)).text == "fine":
                        read.append(question)
                    else:
                        calls.useless(settings, question, "it has no tags", keep)

        ends = await asyncio.gather(*(work() for _ in range(16)), return_exceptions=True)
        for error in filter(None, ends):
            raise error
        await calls.next_round()
        return len(read)

    return with_calls(folder, run)


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("text", [None, "Lorem ipsum"])
def test_a_streak_stops_each_run_and_is_asked_again(text, keep, tmp_path):
    texts = [text]
    with mock_server(lambda body: completion(texts[-1])) as server:
        for _ in range(2):
            server.requests.clear()
            with pytest.raises(InterleaveError, match=r"replies of mock were useless"):
                if text:
                    reading(tmp_path, keep=keep, base_url=server.base_url)
                else:
                    command(tmp_path, server.base_url, ASKED)
            assert len(server.requests) <= 50
        texts.append("fine")
        assert reading(tmp_path, base_url=server.base_url) == len(ASKED)


@pytest.mark.parametrize(("keep", "again"), [(False, 30), (True, 0)])
def test_scattered_ones_stop_no_run_and_no_rerun(keep, again, tmp_path):
    with mock_server(lambda body: completion("fine" if number(body) % 4 else "Lorem")) as server:
        for _ in range(2):
            assert reading(tmp_path, keep=keep, base_url=server.base_url) == 90
    assert len(server.requests) == 120 + again


def test_an_empty_reply_costs_its_document_only(tmp_path):
    with mock_server(lambda body: completion("fine" if number(body) else " ")) as server:
        for _ in range(2):
            error, reply = command(tmp_path, server.base_url, ASKED[:2])[0]
            assert (type(error), reply.text) == (RequestError, "fine")
    assert sorted(map(number, server.requests)) == [0, 0, 1]


def test_a_reply_stays_until_the_last_round_of_batch_files(tmp_path):
    def answer(name, text):
        rows = (tmp_path / f"batches/{name}.requests.jsonl").read_text().splitlines()
        lines = (json.dumps(result(json.loads(row), body=completion(text)[2])) for row in rows)
        (tmp_path / f"batches/{name}.results.jsonl").write_text("\n".join(lines))
        return len(rows)

    reading(tmp_path, ASKED[:1], batch="files")
    answer("0001", "Lorem")
    for _ in range(2):  # The first collects the file, and the second finds its reply useless.
        reading(tmp_path, ASKED[:2], batch="files")
    assert answer("0002", "fine") == 1
    reading(tmp_path, ASKED[:2], batch="files")
    assert not (tmp_path / "batches/0003.requests.jsonl").exists()
    assert reading(tmp_path, ASKED[:2], batch="files") == 1
    assert answer("0003", "fine") == 1
