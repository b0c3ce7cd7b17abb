import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interleave.calls.batches import drafts, filing
from interleave.calls.batches.queue import Queue
from interleave.calls.batches.remote import Remote
from interleave.calls.batches.results import parse_result
from schemas.errors import InterleaveError, PromptTooLongError, RequestError
from tests.calls.commands import PRICES, PROBE_COST, answered, codes, command, questions
from tests.calls.provider import error, result

ASKED = questions(10)


class Killed(BaseException):
    pass


def batched(folder, server, asked=ASKED, budget=None, **settings):
    return command(folder, server.base_url, asked, budget, **{"batch": "api"} | settings)


def unrun(row, code):
    return {"custom_id": row["custom_id"], "response": None, "error": {"code": code, "message": ""}}


def sizes(server):
    return [len(server.rows(job)) for job in server.jobs]


def test_a_batch_is_sent_once_at_its_discount(server, tmp_path):
    outcomes, spend = batched(tmp_path, server, ASKED * 2, batch_discount=0.5, **PRICES)
    assert (answered(outcomes, ASKED * 2), sizes(server), server.asked) == (20, [10], [])
    assert [path.name for path in (tmp_path / "batches").iterdir()] == ["0001.requests.jsonl"]
    stored, nothing = command(tmp_path, server.base_url, ASKED, **PRICES)
    assert nothing.requests == 0
    assert spend.cost == pytest.approx(sum(reply.cost for reply in stored) / 2 + PROBE_COST)


@pytest.mark.parametrize(("limit", "value"), [("MOST_REQUESTS", 4), ("MOST_BYTES", 6000)])
def test_files_keep_within_the_limits(limit, value, server, tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, limit, value)
    assert answered(batched(tmp_path, server)[0], ASKED) == 10
    assert sizes(server) == [4, 4, 2]


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize(
    ("owner", "step"),
    [(Remote, "upload"), (Remote, "create"), (Remote, "job"), (Remote, "download")],
)
def test_a_kill_at_any_call_runs_no_request_twice(
    owner, step, after, server, tmp_path, monkeypatch
):
    original = getattr(owner, step)

    async def dying(*arguments):
        if after:
            await original(*arguments)
        monkeypatch.setattr(Queue, "drop_drafts", lambda self: None)
        raise Killed

    monkeypatch.setattr(drafts, "MOST_REQUESTS", 4)
    monkeypatch.setattr(owner, step, dying)
    with pytest.raises(Killed):
        batched(tmp_path, server)
    monkeypatch.undo()
    monkeypatch.setattr("interleave.models.server.client.FIRST_WAIT_SECONDS", 0.002)
    server.jobs.append({"id": "another", "status": "failed", "input_file_id": "none"})
    server.files["none"] = b""
    assert answered(batched(tmp_path, server)[0], ASKED) == 10
    assert sum(sizes(server)) == 10
    # Nothing stays held: a budget with room for one more request buys it.
    budget = {"tokens": server.billed + 2000}
    assert command(tmp_path, server.base_url, questions(11), budget)[1].requests == 1


def test_a_kill_while_filing_loses_nothing(server, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(filing.Filer, "close", lambda *_, **__: (_ for _ in ()).throw(Killed))
        batched(tmp_path, server)
    outcomes, spend = batched(tmp_path, server)
    assert (answered(outcomes, ASKED), spend.requests, sizes(server)) == (10, 0, [10])


def test_a_lost_answer_to_create_does_not_submit_twice(server, tmp_path):
    async def created(request, job):
        return error(504)

    server.created = created
    assert answered(batched(tmp_path, server)[0], ASKED) == 10
    assert len(server.jobs) == 1


def leave_running(tmp_path, server, monkeypatch):
    async def dying(*_):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Remote, "job", dying)
        batched(tmp_path, server)


def test_switching_batches_off_still_collects_one_that_runs(server, tmp_path, monkeypatch):
    leave_running(tmp_path, server, monkeypatch)
    asked = questions(12)
    assert answered(batched(tmp_path, server, asked, batch="off")[0], asked) == 12
    assert len(server.asked) == 2


def test_a_batch_that_the_server_forgot_is_given_up_only_when_told(server, tmp_path, monkeypatch):
    leave_running(tmp_path, server, monkeypatch)
    server.jobs.clear()
    with pytest.raises(InterleaveError, match=r"delete .*0001\.requests\.jsonl"):
        batched(tmp_path, server)
    (tmp_path / "batches" / "0001.requests.jsonl").unlink()
    assert answered(batched(tmp_path, server)[0], ASKED) == 10


def test_an_expired_batch_keeps_its_results_and_sends_the_rest(server, tmp_path):
    server.finish = lambda rows: (
        {"status": "expired"},
        [*map(result, rows[:4]), *(unrun(row, "batch_expired") for row in rows[4:])],
    )
    assert answered(batched(tmp_path, server)[0], ASKED) == 10
    assert sizes(server) == [10, 6, 2]


def test_a_cancelled_batch_is_sent_again_only_by_a_rerun(server, tmp_path):
    server.finish = lambda rows: (
        {"status": "cancelled"},
        [*map(result, rows[:4]), unrun(rows[4], "batch_cancelled")],
    )
    outcomes, _ = batched(tmp_path, server)
    assert (answered(outcomes, ASKED), sizes(server)) == (4, [10])
    assert "cancelled" in str(outcomes[-1])
    del server.finish
    assert answered(batched(tmp_path, server)[0], ASKED) == 10


def failed(code):
    return {"status": "failed", "errors": {"data": [{"code": code, "message": "No good"}]}}, []


def test_a_failed_batch_stops_the_run_and_costs_nothing(server, tmp_path):
    server.finish = lambda rows: failed("invalid_request")
    with pytest.raises(InterleaveError, match="refused batch batch_0: No good"):
        batched(tmp_path, server, budget={"tokens": 19_000})
    del server.finish
    assert answered(batched(tmp_path, server, budget={"tokens": 19_000})[0], ASKED) == 10


def test_batches_shrink_to_the_servers_queue(server, tmp_path):
    finish = server.finish
    server.finish = lambda rows: failed("token_limit_exceeded") if rows[3:] else finish(rows)
    assert answered(batched(tmp_path, server)[0], ASKED) == 10
    assert sizes(server) == [10, 5, 2, 2, 2, 2, 2]


def test_each_kind_of_failed_line(server, tmp_path):
    faults = {
        "0": (400, {"error": {"message": "Long", "code": "context_length_exceeded"}}),
        "1": (400, {"error": {"message": "Bad"}}),
        "2": (500, {"error": {"message": "Oops"}}),
        "3": (200, {"choices": [], "usage": {"prompt_tokens": 0, "completion_tokens": 0}}),
        "4": (400, {"error": {"message": "No", "code": "content_filter"}}),
    }

    def line(row):
        if "max_tokens" in row["body"]:
            message = "'max_tokens' is not supported. Use 'max_completion_tokens'."
            return result(row, 400, {"error": {"message": message}})
        return result(row, *faults.get(row["body"]["messages"][0]["content"][9], ()))

    server.finish = lambda rows: ({"status": "completed"}, list(map(line, rows)))
    outcomes, _ = batched(tmp_path, server, retries=2)
    assert list(map(type, outcomes[:4])) == [PromptTooLongError, *[RequestError] * 3]
    assert outcomes[4].finish == "refusal"
    assert sizes(server) == [10, 10, 2]
    del server.finish
    batched(tmp_path, server)
    assert sizes(server)[3:] == [4]


def test_batches_keep_within_the_budget(server, tmp_path):
    asked = questions(40)
    outcomes, _ = batched(tmp_path, server, asked, {"tokens": 12_000})
    assert codes(outcomes) == {"budget"}
    assert 10_000 < server.billed <= 12_000


def offline(folder, asked=ASKED):
    return command(folder, None, asked, batch="files")


def run_engine(folder, name="0001", change=lambda lines: lines, encoding="utf-8"):
    rows = (folder / "batches" / f"{name}.requests.jsonl").read_text().splitlines()
    lines = change([json.dumps(result(json.loads(row))) for row in rows])
    (folder / "batches" / f"{name}.results.jsonl").write_text("\n".join(lines), encoding)


def test_plain_files_go_out_and_come_back(server, tmp_path, caplog):
    for _ in range(2):
        outcomes, _ = offline(tmp_path)
        assert codes(outcomes) == {"batch"}
        assert [path.name for path in (tmp_path / "batches").iterdir()] == ["0001.requests.jsonl"]
    assert "0001.results.jsonl, and run this command again" in str(outcomes[0])
    assert str(outcomes[0]) in caplog.text
    run_engine(tmp_path, change=lambda lines: [f"{e}\r\n" for e in lines * 2], encoding="utf-8-sig")
    outcomes, spend = offline(tmp_path)
    assert (answered(outcomes, ASKED), spend.requests) == (10, 10)
    kept = {path.name for path in (tmp_path / "batches").iterdir()}
    assert kept == {"0001.requests.jsonl", "0001.results.jsonl"}
    assert command(tmp_path, server.base_url, ASKED)[1].requests == 0


def test_what_a_results_file_lacks_is_written_again(tmp_path, caplog):
    def spoil(lines):
        refusal = {"error": {"message": "The maximum context length is 9", "code": 400}}
        vllm = {"response": {"status_code": 400, "body": None}, "error": refusal}
        return [json.dumps(json.loads(lines[0]) | vllm), *lines[1:7], lines[7][:50]]

    offline(tmp_path)
    run_engine(tmp_path, change=spoil)
    outcomes, _ = offline(tmp_path)
    assert (type(outcomes[0]), answered(outcomes, ASKED)) == (PromptTooLongError, 6)
    assert "lacks 3 of 10 results" in caplog.text
    run_engine(tmp_path, "0002")
    assert answered(offline(tmp_path)[0], ASKED) == 9


@pytest.mark.parametrize(
    ("change", "encoding", "message"),
    [(lambda _: [], "utf-8", "holds no result"), (lambda lines: lines, "utf-16", "not UTF-8")],
)
def test_a_wrong_results_file_is_refused(change, encoding, message, tmp_path):
    offline(tmp_path)
    run_engine(tmp_path, change=change, encoding=encoding)
    with pytest.raises(InterleaveError, match=message):
        offline(tmp_path)
    run_engine(tmp_path)
    assert answered(offline(tmp_path)[0], ASKED) == 10


def test_deleting_a_requests_file_withdraws_it(server, tmp_path):
    offline(tmp_path)
    assert codes(command(tmp_path, server.base_url, ASKED)[0]) == {"batch"}
    (tmp_path / "batches" / "0001.requests.jsonl").unlink()
    assert answered(command(tmp_path, server.base_url, ASKED, {"tokens": 9000})[0], ASKED) == 10


JUNK = st.sampled_from([None, 200, "x", [], {}, {"code": []}, {"code": "batch_expired"}])
RESPONSES = st.fixed_dictionaries({}, optional={"status_code": JUNK, "body": JUNK})


@given(st.fixed_dictionaries({}, optional={"response": RESPONSES | JUNK, "error": JUNK}))
def test_any_line_is_a_result_or_none(row):
    parsed = parse_result(json.dumps({"custom_id": "a"} | row))
    assert parsed is None or parsed.custom_id == "a"
    assert parse_result(json.dumps(row)) is None
