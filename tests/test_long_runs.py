"""Quotas, reruns and faults of the machine, on copies of the sample book and the load server."""

import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

import interleave
import sources
from bench.common import SAMPLES
from bench.load.kills import killed_again_and_again
from bench.load.library import write_library
from bench.load.runs import shards, start, write_recipe
from bench.load.server import body_for, load_server
from interleave import InterleaveError, Recipe
from interleave.publishing import publish as publishing
from interleave.publishing.run_folder import locked, stored_recipe
from interleave.storage.corpus import read_corpus
from interleave.storage.reviews import Change, Review, save_reviews
from sources.pieces import Piece
from tests.roles import role_of

EXAMPLES, CONCURRENCY = 40, 4


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return write_library(SAMPLES, tmp_path_factory.mktemp("library"), EXAMPLES)


@pytest.fixture(scope="module")
def shared_server():
    with load_server(0.01) as served:
        yield served


@pytest.fixture(scope="module")
def unbroken(shared_server, library, tmp_path_factory):
    report = run(shared_server, library, out := tmp_path_factory.mktemp("unbroken"))
    writing = report.writing
    assert report.accepted > 21 and writing.repaired and writing.source_errors and report.rejected
    assert sum(report.planted.caught.values()) == 10 and report.skipped
    return out


@pytest.fixture
def server(shared_server):
    shared_server.forget()
    return shared_server


def run(server, library, out, **tables):
    return interleave.run(Recipe.model_validate(server.recipe(library, CONCURRENCY, **tables)), out)


def accepted(folder):
    return [each.id for each in publishing.shipped(folder)]


def wait_for_chats(server, count):
    while server.counts()["chats"] < count:
        time.sleep(0.01)


def test_a_quota_is_met_exactly_and_nothing_past_it_is_paid_for(
    server, library, unbroken, tmp_path
):
    report = run(server, library, tmp_path, quotas={"openstax": 21})
    assert accepted(tmp_path) == accepted(unbroken)[:21]
    assert (report.sources["openstax"].accepted, report.shortfalls) == (21, {})
    *earlier, last = interleave.outcomes(tmp_path)
    assert last.status == "accepted"
    drafts = [each for it in (*earlier, last) for each in (it.draft, it.chain) if each]
    assert server.counts()["write"] == len(drafts)

    report = run(server, library, tmp_path, quotas={"openstax": 500})
    assert report.shortfalls == {"openstax": 500 - report.accepted}
    assert shards(tmp_path) == shards(unbroken)
    assert server.counts()["repeated"] == 0


def test_a_quota_takes_every_example_before_any_exercise(server, tmp_path):
    source = {"kind": "openstax", "location": str(SAMPLES)}
    run(server, SAMPLES, tmp_path, sources=[source, source], quotas={"openstax": 500})
    forms = [each.document.form for each in interleave.outcomes(tmp_path)]
    assert forms == sorted(forms) and "exercise" in forms


def test_a_rejected_chain_leaves_the_shards_and_is_replaced(server, library, tmp_path):
    run(server, library, tmp_path, quotas={"openstax": 5})
    with read_corpus(tmp_path) as corpus:
        first = next(corpus.summaries("accepted"))
    save_reviews(
        tmp_path, [Change(first.text_hash, "ann", Review(verdict="reject", reason="leak"))]
    )
    publishing.republish(tmp_path)
    report = interleave.report(tmp_path)
    assert (report.accepted, report.shortfalls) == (4, {"openstax": 1})
    assert "review/leak" in {each.cause for each in report.causes}
    assert run(server, library, tmp_path, quotas={"openstax": 5}).accepted == 5
    assert first.id.encode() not in b"".join(shards(tmp_path).values())


def test_a_finished_run_is_not_read_again_until_something_changes(server, library, tmp_path):
    book, out = shutil.copytree(library, tmp_path / "book"), tmp_path / "book" / "run"
    quota = {"quotas": {"openstax": 6}}
    run(server, book, out, **quota)
    written, made = (out / "corpus.sqlite").stat().st_mtime_ns, shards(out)
    assert run(server, book, out, **quota).spent.requests == 0
    assert (out / "corpus.sqlite").stat().st_mtime_ns == written

    next(out.glob("shards/*/*.jsonl")).write_text("damaged")
    run(server, book, out, **quota)
    assert shards(out) == made

    module = book / "modules" / "m0x0" / "index.cnxml"
    before = module.stat()
    module.write_text(module.read_text().replace("hiker", "biker"))
    os.utime(module, ns=(before.st_atime_ns, before.st_mtime_ns))
    run(server, book, out, **quota)
    text = b"".join(shards(out).values())
    assert b"biker walks" in text and b"hiker walks" not in text


def test_a_changed_prompt_is_not_answered_from_the_judged_chains(server, library, tmp_path):
    prompt = tmp_path / "prompts" / "write.toml"
    prompt.parent.mkdir()
    tables = {"quotas": {"openstax": 2}, "writer": {"prompts": prompt.parent}}
    built_in = (SAMPLES.parents[1] / "interleave" / "prompts" / prompt.name).read_text()
    example = "".join(f'[[messages]]\nrole="{it}"\ncontent="Hi."\n' for it in ("user", "assistant"))
    for text in (built_in, f"{built_in}\n{example}"):
        prompt.write_text(text)
        assert run(server, library, tmp_path / "run", **tables).spent.requests


def answer_batches(out):
    """As an engine would. Gives each request that had no result yet."""
    asked = []
    for file in sorted(out.glob("batches/*.requests.jsonl")):
        if not (results := Path(str(file).replace(".requests.", ".results."))).exists():
            lines = []
            for row in map(json.loads, file.read_bytes().splitlines()):
                asked.append(row["body"])
                response = {"status_code": 200, "body": body_for(row["body"])}
                lines.append(json.dumps({"custom_id": row["custom_id"], "response": response}))
            results.write_text("\n".join(lines))
    return asked


@pytest.mark.parametrize("quotas", [{}, {"openstax": 12}], ids=["whole", "quota"])
def test_batch_files_give_the_direct_runs_shards_in_a_few_rounds(server, library, tmp_path, quotas):
    direct = run(server, library, tmp_path / "direct", quotas=quotas)
    out, model, rounds = tmp_path / "run", {"name": "load", "batch": "files"}, []
    while not rounds or rounds[-1]:
        report = run(server, library, out, model=model, quotas=quotas)
        rounds.append(answer_batches(out))
    asked = [each for batch in rounds for each in batch]
    assert shards(out) == shards(tmp_path / "direct") and report.planted == direct.planted
    assert len({json.dumps(each) for each in asked}) == len(asked)
    roles, paid = Counter(map(role_of, asked)), server.counts()
    assert all(roles[role] == paid[role] for role in ("write", "critic", "solve"))
    assert len(rounds) <= (20 if quotas else 9)


def test_a_budget_holds_through_every_stage_and_a_larger_one_finishes(
    server, library, unbroken, tmp_path
):
    for tokens in 20_000, 90_000:
        report = run(server, library, tmp_path, budget={"tokens": tokens})
        assert 0 < server.counts()["tokens"] <= tokens
        assert "waiting/budget" in {each.cause for each in report.causes} and not report.failed
    report = run(server, library, tmp_path)
    assert shards(tmp_path) == shards(unbroken) and server.counts()["repeated"] == 0
    counted = report.prompt_tokens + report.completion_tokens  # Twins share a blind solution.
    assert counted == pytest.approx(server.counts()["tokens"], rel=0.002)


def test_kills_change_nothing_and_cost_only_requests_in_flight(server, library, unbroken, tmp_path):
    recipe = write_recipe(tmp_path / "r.toml", server.recipe(library, CONCURRENCY))
    killed_again_and_again(server, recipe, tmp_path / "run", EXAMPLES, 3, random.Random(0))
    assert shards(tmp_path / "run") == shards(unbroken)
    assert server.counts()["repeated"] <= 3 * CONCURRENCY


def test_ctrl_c_keeps_the_replies_in_flight_and_says_how_to_go_on(library, unbroken, tmp_path):
    with load_server(0.1) as server:
        recipe = write_recipe(tmp_path / "r.toml", server.recipe(library, CONCURRENCY))
        # Tests that run in the background inherit a Ctrl-C that is ignored.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        with start(recipe, tmp_path / "run", start_new_session=True, preexec_fn=heed) as process:
            wait_for_chats(server, 10)
            os.killpg(process.pid, signal.SIGINT)
            _, said = process.communicate()
        assert process.returncode == 130
        assert "run the same command" in said and "Traceback" not in said
        assert server.counts()["write"] < EXAMPLES / 2
        run(server, library, tmp_path / "run")
        assert server.counts()["repeated"] == 0
    assert shards(tmp_path / "run") == shards(unbroken)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits a running process")
def test_a_full_disk_stops_with_one_line_and_the_next_run_finishes(
    server, library, unbroken, tmp_path
):
    recipe = write_recipe(tmp_path / "r.toml", server.recipe(library, CONCURRENCY))
    with start(recipe, tmp_path / "run") as process:
        wait_for_chats(server, 10)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, 1))
        _, said = process.communicate()
    assert process.returncode == 1
    assert said.startswith("error: ") and said.count("\n") == 1 and str(tmp_path) in said
    run(server, library, tmp_path / "run")
    assert shards(tmp_path / "run") == shards(unbroken)
    assert server.counts()["repeated"] <= CONCURRENCY


@pytest.mark.parametrize(
    ("parse", "cause"),
    [(partial(os._exit, 1), "crashes"), (partial(time.sleep, 60), "takes over 2 s")],
)
def test_a_parser_that_crashes_or_hangs_costs_its_own_document(
    server, library, unbroken, tmp_path, monkeypatch, parse, cause
):
    bad, find = Piece("openstax:bad", "bad.cnxml", parse, library, seconds=2), sources.find
    with monkeypatch.context() as patched:
        patched.setattr(sources, "find", lambda settings: iter([bad, *find(settings)]))
        report = run(server, library, tmp_path, quotas={"openstax": 3})
    (failure,) = report.failures
    assert failure.reason.startswith(f"bad.cnxml: {cause}")
    assert accepted(tmp_path) == accepted(unbroken)[:3]
    assert run(server, library, tmp_path, quotas={"openstax": 3}).failed == 0


def test_a_second_run_in_the_folder_is_refused(server, library, tmp_path):
    with locked(tmp_path), pytest.raises(InterleaveError, match="another run is using"):
        run(server, library, tmp_path)


def test_the_users_other_files_stay(server, library, tmp_path):
    theirs = [tmp_path / name for name in ("notes.txt", "shards/open/mine.jsonl", "decisions/a")]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    for quota in (3, 1):
        run(server, library, tmp_path, quotas={"openstax": quota})
    assert all(path.read_text() == "mine" for path in theirs)


def test_a_newer_ledger_is_refused(server, library, unbroken, tmp_path):
    out = shutil.copytree(unbroken, tmp_path / "run")
    with closing(sqlite3.connect(out / "ledger.sqlite")) as ledger:
        ledger.execute("PRAGMA user_version = 99")
    with pytest.raises(InterleaveError, match="format 99, which needs a newer Interleave"):
        run(server, library, out)


def test_no_secret_in_a_url_reaches_the_run_folder(server, library, tmp_path):
    url = server.base_url.replace("//", "//me:hunter2@") + "?key=opensesame"
    run(server, library, tmp_path, model={"name": "load", "base_url": url}, quotas={"openstax": 1})
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"hunter2" not in stored and b"opensesame" not in stored
    assert stored_recipe(tmp_path).model.base_url == server.base_url
