"""Whole runs on the sample book. A mock server replays model-written replies, and faults."""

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
from tests.roles import role_of, text_of
from tests.samples import REPLIES, SOURCE, answered, asked_about
from tests.servers import completion, failure, mock_server
from tests.writing import made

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
    """Its `faults` maps a sample to the answer that it gets in place of its chain."""
    with mock_server(lambda body: mock.faults.get(asked_about(body)) or answered(body)) as mock:
        mock.faults = {}
        yield mock


@pytest.fixture(scope="module")
def finished(server, tmp_path_factory):
    out = tmp_path_factory.mktemp("finished") / "a run"
    interleave.run(recipe(server), out)
    return out


@pytest.fixture
def resumed(finished, server, tmp_path):
    """A copy of the finished run, whose replies are all paid for."""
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
    assert counts == [8, 7, 0, 0, 1]
    assert len(rows(finished)) == sum(report["planted"]["caught"].values()) == 7
    for row in rows(finished):
        assert "IMAGE" in dict(parse_tagged(row["text"]))
        assert row["licence"] and row["attribution"] and row["tokens"] > 100


def test_running_again_asks_nothing_and_changes_nothing(resumed, finished, server):
    report = interleave.run(recipe(server, plan={"max_tokens": 9999}), resumed)
    assert (server.requests, report.spent.requests) == ([], 0)
    assert shards(resumed) == shards(finished)


def test_a_new_price_is_free_and_reprices_every_stage(resumed, server):
    model = dict(recipe(server).model) | {"input_price": 1e6, "output_price": 1e6}
    report = interleave.run(recipe(server, model=model), resumed)
    assert not server.requests
    assert report.cost == pytest.approx(report.prompt_tokens + report.completion_tokens)


def test_another_critic_keeps_the_writers_replies(resumed, finished, server):
    with mock_server(answered, models=["other"]) as other:
        critic = {"name": "other", "base_url": other.base_url}
        interleave.run(recipe(server, critic=critic), resumed)
    assert not server.requests and set(map(role_of, other.requests)) == {"critic"}
    assert shards(resumed) == shards(finished)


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
        (completion("[QUESTION] A woman", finish="length"), "model/truncated", 3),
        (completion("[QUESTION] How high?\n[IMAGE Figure 9] A lamp."), "model/unreadable", 3),
        (failure(500, "out of memory"), "model/request", 1),
        (failure(400, "too long", code="context_length_exceeded"), "model/too-long", 1),
    ],
)
def test_one_bad_reply_costs_one_document(resumed, server, answer, cause, requests):
    forget_replies(resumed)
    server.faults["example-shadow"] = answer
    report = interleave.run(recipe(server), resumed, replace=True)
    assert (report.accepted, report.failed) == (6, 1) and accounted(report)
    assert interleave.show(resumed, SHADOW).cause == cause
    asked = [body for body in server.requests if asked_about(body) == "example-shadow"]
    assert len(asked) == requests
    if cause == "model/unreadable":
        assert "has no Figure 9" in text_of(asked[1])


def test_a_failed_document_is_the_only_one_asked_about_again(resumed, finished, server):
    forget_replies(resumed)
    server.faults["example-shadow"] = failure(500, "out of memory")
    interleave.run(recipe(server), resumed, replace=True)
    server.faults.clear()
    server.requests.clear()
    interleave.run(recipe(server), resumed)
    assert set(map(asked_about, server.requests)) == {"example-shadow"}
    assert shards(resumed) == shards(finished)


def test_a_wrong_key_stops_the_run_and_keeps_the_last_results(resumed, finished, server):
    forget_replies(resumed)
    server.faults.update(dict.fromkeys(REPLIES, failure(401, "bad key")))
    with pytest.raises(InterleaveError, match="key"):
        interleave.run(recipe(server), resumed)
    assert shards(resumed) == shards(finished)
    assert interleave.show(resumed, SHADOW).status == "accepted"


def test_a_broken_module_is_counted_and_the_rest_is_made(resumed, server, tmp_path):
    book = shutil.copytree(SAMPLES, tmp_path / "book")
    (book / "modules/m20002/index.cnxml").write_text("<document><content>")
    report = interleave.run(recipe(server, book), resumed, replace=True)
    assert (report.accepted, report.failed) == (5, 1) and accounted(report)
    assert "m20002" in report.failures[0].reason


def test_screening_comes_before_the_model(resumed, finished, server, tmp_path):
    forget_replies(resumed)
    report = interleave.run(recipe(server, screen={"licences": ["share-alike"]}), resumed)
    assert report.skipped == 8 and "screen.licences" in report.causes[0].example
    (tmp_path / "exam.txt").write_text(interleave.show(finished, SHADOW).chain.steps[0].text)
    screen = {"earlier_runs": [finished], "benchmarks": [tmp_path / "exam.txt"]}
    report = interleave.run(recipe(server, screen=screen), resumed)
    (asked,) = server.requests
    assert role_of(asked) == "triage" and text_of(asked).startswith("1. Evaluate")
    assert "\n" not in text_of(asked)
    assert interleave.show(resumed, SHADOW).cause.startswith("contamination/")
    assert "example-lamp in " in interleave.show(resumed, "example-lamp").reason


def test_a_threshold_is_never_used_with_another_scorer(tmp_path):
    settings = Recipe(
        sources=[sources.parse_source(SOURCE)], scorer={"name": "openai-community/gpt2"}
    )
    with pytest.raises(InterleaveError, match=r"belongs to the scorer .*interleave calibrate"):
        interleave.run(settings, tmp_path)


def test_a_folder_of_other_files_is_not_overwritten(server, tmp_path):
    (tmp_path / "report.json").write_text("mine")
    with pytest.raises(InterleaveError, match="not a run folder"):
        interleave.run(recipe(server), tmp_path)
    assert (tmp_path / "report.json").read_text() == "mine"


def test_export_holds_the_shards_text_and_the_verdicts(finished, tmp_path):
    assert interleave.export(finished, "chains", tmp_path).rows == 7
    exported = rows(tmp_path, "")
    assert {row["text"] for row in exported} == {row["text"] for row in rows(finished)}
    assert all(any(each["gate"] == "critic" for each in row["verdicts"]) for row in exported)


def command(*arguments):
    call = [sys.executable, "-m", "interleave", *map(str, arguments)]
    return subprocess.run(call, capture_output=True, text=True)


def test_report_and_show_on_the_command_line(finished):
    assert "7 accepted" in command("report", finished).stdout
    shown = command("show", finished, "shadow").stdout
    assert "[DECISION] The post" in shown and "critic" in shown
    missing = command("show", finished, "nothing")
    assert (missing.returncode, missing.stderr) == (1, "error: this run has no document nothing\n")


def test_a_wrong_model_name_stops_the_command_with_one_line(server, tmp_path):
    ran = command("run", SOURCE, "--out", tmp_path, "--base-url", server.base_url, "--model", "moc")
    assert ran.returncode == 1 and ran.stderr.count("\n") == 1 and "moc" in ran.stderr


def parrot(asked, reply):
    """A prompt that even the smallest model can follow: it repeats a reply that it is shown."""
    turns = [("system", f"Always reply with exactly this:\n{reply}")]
    turns += [turn for each in asked for turn in (("user", each), ("assistant", reply))]
    return "".join(f'[[messages]]\nrole = "{r}"\ncontent = {json.dumps(t)}\n' for r, t in turns)


@pytest.mark.parametrize("served", [True, False], ids=["llama-server", "embedded"])
def test_a_real_model_goes_through_the_writer_and_the_critic(tmp_path, monkeypatch, served):
    name, out = "HuggingFaceTB/SmolLM2-135M-Instruct", tmp_path / "out"
    chain = "[QUESTION] How high?\n[DECISION] No picture.\n[TEXT] It is 4 m.\n[ANSWER] 4 m"
    asked = f"<source>\nPROBLEM\n{made.PROBLEM}\n</source>", "CHAIN"
    (tmp_path / "write.toml").write_text("messages = []")
    (tmp_path / "write_example.toml").write_text(parrot(asked, chain))
    (tmp_path / "critic.toml").write_text(parrot(asked, "[VERDICT] accept"))
    monkeypatch.setattr(sources, "find", lambda settings: iter([made.document()]))
    writer = {"prompts": tmp_path, "temperature": 0, "max_tokens": 48, "triage": False}
    tables = {"writer": writer, "gates": {"planted_faults": 0}}
    settings = Recipe(sources=[sources.parse_source(SOURCE)], **tables)
    with llama_server(name, slots=1, threads=1) if served else nullcontext([None]) as (url, *_):
        report = interleave.run(settings, out, model=name, base_url=url)
    (outcome,) = interleave.outcomes(out)
    assert (outcome.cause, outcome.reason) == ("", "") and accounted(report)
    assert "critic" in {each.gate for each in outcome.verdicts}
    assert len(rows(out)) == report.accepted == 1 and report.completion_tokens > 20
