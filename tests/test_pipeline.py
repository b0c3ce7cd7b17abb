"""Whole runs on the sample book. The scorer is real; a mock server replays plans and faults."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, nullcontext

import pytest

import interleave
import sources
from bench.common import SAMPLES
from interleave import InterleaveError, Recipe
from schemas.tagged import parse_tagged
from tests.llama_server import llama_server
from tests.samples import PLANS, SOURCE, asked_about, planned
from tests.servers import completion, failure, mock_server

SHADOW = "openstax:thinking-with-a-pencil:m20002:example-shadow"


def recipe(server, location=SAMPLES, **tables):
    source = {"kind": "openstax", "location": str(location), "forms": ["example"]}
    model = {"name": server.model, "base_url": server.base_url, "retries": 0}
    return Recipe.model_validate({"sources": [source], "model": model, **tables})


def shards(folder):
    files = sorted(folder.glob("*/*/*.jsonl"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def rows(folder, kind="shards"):
    files = sorted((folder / kind).glob("**/*.jsonl"))
    return [json.loads(line) for path in files for line in path.read_text().splitlines()]


def accounted(report):
    return report.accepted + report.rejected + report.failed + report.skipped == report.documents


@pytest.fixture(scope="module")
def server():
    """Its `faults` maps a sample to the answer that it gets in place of its plan."""
    with mock_server(lambda body: mock.faults.get(asked_about(body)) or planned(body)) as mock:
        mock.faults = {}
        yield mock


@pytest.fixture(scope="module")
def finished(server, tmp_path_factory):
    out = tmp_path_factory.mktemp("finished") / "a run"
    interleave.run(recipe(server), out)
    return out


@pytest.fixture
def resumed(finished, server, tmp_path):
    """A copy of the finished run, whose replies and scores are all paid for."""
    server.requests.clear()
    yield shutil.copytree(finished, tmp_path / "run")
    server.faults.clear()


def forget_replies(folder):
    (folder / "judged.sqlite").unlink()
    with closing(sqlite3.connect(folder / "ledger.sqlite")) as ledger, ledger:
        ledger.execute("DELETE FROM entries WHERE value LIKE '%\"finish\"%'")


def test_a_run_writes_shards_and_accounts_for_every_document(finished):
    report = json.loads((finished / "report.json").read_text())
    counts = [report[name] for name in ("documents", "accepted", "rejected", "failed", "skipped")]
    assert counts == [8, 7, 1, 0, 0]
    assert len(rows(finished)) == 7
    for row in rows(finished):
        assert "IMAGE" in dict(parse_tagged(row["text"]))
        assert row["licence"] and row["attribution"] and row["tokens"] > 100


def test_running_again_asks_nothing_and_changes_nothing(resumed, finished, server):
    report = interleave.run(recipe(server, plan={"max_tokens": 9999}), resumed)
    assert (server.requests, report.spent.requests) == ([], 0)
    assert shards(resumed) == shards(finished)


def test_a_new_threshold_is_free_and_leaves_no_stale_shard(resumed, server):
    report = interleave.run(recipe(server, gates={"min_gain": 1}), resumed)
    assert (report.accepted, server.requests, rows(resumed)) == (0, [], [])


def test_shards_are_sized_in_tokens_and_split_by_section(resumed, server):
    settings = {"max_tokens": 900, "validation_share": 0.5}
    report = interleave.run(recipe(server, shards=settings), resumed)
    chains = [shard for shard in report.shards if shard.path.startswith("shards")]
    assert len(chains) > 2 and sum(shard.rows for shard in chains) == 7
    assert all(shard.tokens <= 900 for shard in chains)
    splits = {}
    for shard in report.shards:
        for line in (resumed / shard.path).read_text().splitlines():
            splits.setdefault(json.loads(line)["section"], set()).add("train" in shard.path)
    assert sorted(map(len, splits.values())) == [1] * 4


@pytest.mark.parametrize(
    ("answer", "cause", "requests"),
    [
        (completion(None, refusal="I cannot."), "model/refusal", 1),
        (completion('{"steps": [', finish="length"), "model/truncated", 3),
        (completion('{"steps": [{"keep_through": 99}]}'), "model/invalid-plan", 3),
        (failure(500, "out of memory"), "model/request", 1),
        (failure(400, "too long", code="context_length_exceeded"), "model/too-long", 1),
    ],
)
def test_one_bad_reply_costs_one_document(resumed, server, answer, cause, requests):
    forget_replies(resumed)
    server.faults["example-shadow"] = answer
    report = interleave.run(recipe(server), resumed)
    assert (report.accepted, report.failed) == (6, 1) and accounted(report)
    assert interleave.show(resumed, SHADOW).cause == cause
    asked = [body for body in server.requests if asked_about(body) == "example-shadow"]
    assert len(asked) == requests
    if cause == "model/invalid-plan":
        assert "names unit 99" in asked[1]["messages"][-1]["content"]


def test_a_failed_request_is_the_only_one_made_again(resumed, finished, server):
    forget_replies(resumed)
    server.faults["example-shadow"] = failure(500, "out of memory")
    interleave.run(recipe(server), resumed)
    server.faults.clear()
    assert interleave.run(recipe(server), resumed).spent.requests == 1
    assert shards(resumed) == shards(finished)


def test_a_wrong_key_stops_the_run_and_keeps_the_last_results(resumed, finished, server):
    forget_replies(resumed)
    server.faults.update(dict.fromkeys(PLANS, failure(401, "bad key")))
    with pytest.raises(InterleaveError, match="key"):
        interleave.run(recipe(server), resumed)
    assert shards(resumed) == shards(finished)
    assert interleave.show(resumed, SHADOW).status == "accepted"


def test_a_broken_module_is_counted_and_the_rest_is_made(resumed, server, tmp_path):
    book = shutil.copytree(SAMPLES, tmp_path / "book")
    (book / "modules/m20002/index.cnxml").write_text("<document><content>")
    report = interleave.run(recipe(server, book), resumed)
    assert (report.accepted, report.failed) == (5, 1) and accounted(report)
    assert "m20002" in report.failures[0].reason


def test_screening_comes_before_the_model(resumed, finished, server, tmp_path):
    forget_replies(resumed)
    report = interleave.run(recipe(server, screen={"licences": ["share-alike"]}), resumed)
    assert report.skipped == 8 and "screen.licences" in report.causes[0].example
    (tmp_path / "exam.txt").write_text(interleave.show(finished, SHADOW).chain.steps[0].text)
    screen = {"earlier_runs": [finished], "benchmarks": [tmp_path / "exam.txt"]}
    report = interleave.run(recipe(server, screen=screen), resumed)
    assert [asked_about(body) for body in server.requests] == ["example-order-of-operations"]
    assert interleave.show(resumed, SHADOW).cause.startswith("contamination/")
    assert "example-lamp in " in interleave.show(resumed, "example-lamp").reason


def test_a_threshold_is_never_used_with_another_scorer(resumed, server):
    with pytest.raises(InterleaveError, match=r"belongs to the scorer .*interleave calibrate"):
        interleave.run(recipe(server, scorer={"name": "openai-community/gpt2"}), resumed)
    assert not server.requests


def test_a_folder_of_other_files_is_not_overwritten(server, tmp_path):
    (tmp_path / "report.json").write_text("mine")
    with pytest.raises(InterleaveError, match="not a run folder"):
        interleave.run(recipe(server), tmp_path)
    assert (tmp_path / "report.json").read_text() == "mine"


def test_export_holds_the_shards_text_and_the_verdicts(finished, tmp_path):
    assert interleave.export(finished, "chains", tmp_path).rows == 7
    exported = rows(tmp_path, "")
    assert {row["text"] for row in exported} == {row["text"] for row in rows(finished)}
    assert all(any(each["gate"] == "gain" for each in row["verdicts"]) for row in exported)


def command(*arguments):
    call = [sys.executable, "-m", "interleave", *map(str, arguments)]
    return subprocess.run(call, capture_output=True, text=True)


def test_report_and_show_on_the_command_line(finished):
    assert "7 accepted" in command("report", finished).stdout
    shown = command("show", finished, "shadow").stdout
    assert "[DECISION] The post" in shown and "passed gain" in shown
    missing = command("show", finished, "nothing")
    assert (missing.returncode, missing.stderr) == (1, "error: this run has no document nothing\n")


def test_a_wrong_model_name_stops_the_command_with_one_line(server, tmp_path):
    ran = command("run", SOURCE, "--out", tmp_path, "--base-url", server.base_url, "--model", "moc")
    assert ran.returncode == 1 and ran.stderr.count("\n") == 1 and "moc" in ran.stderr


KEEP_ALL = (
    """
[[messages]]
role = "system"
content = 'Always reply with {"steps":[{"keep_through":1}]}'
"""
    + 2
    * """
[[messages]]
role = "user"
content = "PROBLEM\\nAdd 1 and 2.\\nSOLUTION\\n1. It is 3."
[[messages]]
role = "assistant"
content = '{"steps":[{"keep_through":1}]}'
"""
)


@pytest.mark.parametrize("served", [True, False], ids=["llama-server", "embedded"])
def test_a_real_model_takes_the_sample_book_to_shards(tmp_path, served):
    """With a prompt of the user's own, which even the smallest model can follow."""
    name, out = "HuggingFaceTB/SmolLM2-135M-Instruct", tmp_path / "out"
    (tmp_path / "textbook.toml").write_text(KEEP_ALL)
    plan = {"prompts": tmp_path, "temperature": 0, "max_tokens": 60}
    settings = Recipe(sources=[sources.parse_source(SOURCE)], limit=4, plan=plan)
    with llama_server(name, slots=1, threads=2) if served else nullcontext([None]) as (url, *_):
        report = interleave.run(settings, out, model=name, base_url=url)
    assert report.documents == 4 and accounted(report) and report.completion_tokens > 0
    assert len(rows(out)) == report.accepted > 0
