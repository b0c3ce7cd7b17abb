import asyncio
import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from threading import Event

import pytest
from PIL import Image, ImageChops
from typer.testing import CliRunner

import interleave
from interleave.audit.audited import AuditedRun
from interleave.cli import app
from interleave.publishing.run_folder import locked, stored_recipe
from interleave.rendering import jobs
from interleave.rendering.stage import render_run
from interleave.storage.reviews import Change, Review, save_reviews
from interleave.terminal.progress import run_progress
from schemas.errors import InterleaveError
from schemas.tagged import review_key
from tests.rendering.runs import (
    BOX,
    BROKEN,
    TREE,
    adding,
    causes,
    chain,
    figure,
    picture,
    render,
    spec_reply,
    stored,
    wanted,
    write_run,
    writer,
)
from tests.servers import completion, failure, mock_server


def vision(server):
    return {"name": "mock", "version": "eyes", "base_url": server.base_url, "retries": 0}


def test_a_run_gets_all_its_images_and_a_rerun_does_nothing(tmp_path, monkeypatch):
    weight = {"label": "$mg$", "direction": "down", "size": 10}
    axes = {"axes": "O", "tilt": 12, "labels": ["$x$", "$y$"]}
    specs = {
        "A block's weight $mg$.": {"kind": "forces", "body": "block", "forces": [weight]},
        "Tilted axes $x$ and $y$.": {"kind": "overlay", "on": 1, "marks": [axes]},
        "A tree.": TREE,
    }
    given = figure(picture(tmp_path / "a.png"))
    outcomes = adding(chain("block", *list(specs)[:2]), to=1), chain("tree", given, "A tree.")
    run = write_run(tmp_path, *outcomes)
    with mock_server(lambda request: spec_reply(specs[wanted(request)])) as server:
        first = render(run, server)
        monkeypatch.delattr(jobs, "from_spec")
        monkeypatch.delattr(jobs, "from_files")
        second = render(run, server)
    assert first.complete == len(outcomes)
    assert first.made["spec"] == len(server.requests) == 3
    assert (second.spent.requests, second.prompt_tokens) == (0, first.prompt_tokens)
    forces, components = stored(run)["block"]
    assert json.loads(components.spec)["spec"]["kind"] == "overlay"
    assert Image.open(forces.path).size == Image.open(components.path).size


def test_a_fault_goes_back_to_the_model(tmp_path):
    with writer(completion("no JSON"), BROKEN, TREE) as server:
        assert render(write_run(tmp_path, chain("one", "A tree.")), server).complete == 1
    *_, quoted, told = server.requests[2]["messages"]
    assert json.loads(quoted["content"]) == {"spec": BROKEN}
    assert "the DOT is invalid" in told["content"]


def test_what_the_chain_has_not_said_yet_is_refused(tmp_path):
    with writer({"kind": "graph", "source": "graph { 12 -- 77 }"}) as server:
        [cause] = render(write_run(tmp_path, chain("one", "A tree.")), server).causes
    assert "77" in cause.example


def test_a_failed_image_ends_its_chain_and_is_not_drawn_again(tmp_path, monkeypatch):
    run = write_run(tmp_path, chain("one", "A tree.", "Another."))
    with writer(BROKEN, BROKEN, BROKEN, TREE) as server:
        first = render(run, server)
        with monkeypatch.context() as patch:
            patch.delattr(jobs, "from_spec")
            second = render(run, server)
        assert list(map(wanted, server.requests)) == ["A tree."] * 3
        assert (causes(first), first.not_tried, stored(run)) == (
            {"spec/invalid": 1},
            1,
            {"one": []},
        )
        assert second.causes == first.causes
        spent, probe = first.spent, 25
        assert first.causes[0].tokens == spent.prompt_tokens + spent.completion_tokens - probe
        assert BROKEN["source"] in json.loads((run / "render-failures.jsonl").read_text())["spec"]

        more = render(run, server, render={"attempts": 4})
    assert (more.complete, more.spent.requests) == (1, 2)


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        (completion(None, refusal="No."), "spec/refusal", 1),
        (completion('{"spec": {', "length"), "spec/truncated", 3),
    ],
)
def test_unusable_replies(tmp_path, reply, cause, requests):
    with writer(reply) as server:
        assert causes(render(write_run(tmp_path, chain("one", "A tree.")), server)) == {cause: 1}
    assert len(server.requests) == requests


def test_a_server_fault_is_no_verdict(tmp_path):
    run = write_run(tmp_path, chain("one", "A tree."))
    with writer(failure(500, "busy"), TREE) as server:
        assert causes(render(run, server)) == {"waiting/request": 1}
        assert render(run, server).complete == 1


def test_a_hang_is_no_verdict_and_is_not_paid_for_twice(tmp_path, monkeypatch):
    run = write_run(tmp_path, chain("one", "A tree."))
    with writer(TREE) as server:
        with monkeypatch.context() as patch:
            patch.setattr(jobs, "from_spec", _Hang())
            assert causes(render(run, server, render={"seconds": 0.2})) == {"waiting/worker": 1}
        assert render(run, server).complete == 1
    assert len(server.requests) == 1


class _Hang:
    def __reduce__(self):
        return time.sleep, (60,)


def test_the_budget_holds(tmp_path):
    run = write_run(tmp_path, chain("one", "A tree."))
    with writer(TREE) as server:
        assert causes(render(run, server, budget={"tokens": 100})) == {"waiting/budget": 1}
        assert not server.requests
        assert render(run, server, budget={"tokens": 100_000}).complete == 1


BATCHED = {"name": "mock", "batch": "files"}


def answer_batch(run, number, reply):
    """The round's only request."""
    assert causes(render(run)) == {"waiting/batch": 1}
    asked = json.loads((run / f"batches/{number:04}.requests.jsonl").read_text("utf-8"))
    response = {"status_code": 200, "body": completion(json.dumps(reply))[2]}
    result = {"custom_id": asked["custom_id"], "response": response}
    (run / f"batches/{number:04}.results.jsonl").write_text(json.dumps(result) + "\n")
    return asked["body"]["messages"][-1]["content"]


def test_specs_can_come_in_batches(tmp_path):
    run = write_run(tmp_path, chain("one", "A tree."), model=BATCHED)
    for number, spec in enumerate([BROKEN, TREE], 1):
        answer_batch(run, number, {"spec": spec})
    assert render(run).complete == 1


def test_all_images_of_a_chain_take_one_round(tmp_path):
    given = figure(picture(tmp_path / "a.png"))
    made = adding(chain("one", given, "A tree.", "Its 3 is marked.", "It is boxed."), to=1)
    run = write_run(tmp_path, made, model=BATCHED)
    marked = {"kind": "graph", "extends": True, "source": "", "highlight": ["3"]}
    shown, text = answer_batch(run, 1, {"images": [{"spec": e} for e in (TREE, marked, BOX)]})
    assert shown["type"] == "image_url" and "Draw image 4: It is boxed." in text["text"]
    summary = render(run)
    assert (summary.made, summary.prompt_tokens) == (
        {"file": 1, "spec": 3},
        summary.spent.prompt_tokens,
    )


def test_a_draft_on_an_image_that_was_redrawn_is_dropped(tmp_path):
    run = write_run(tmp_path, chain("one", "A tree.", "Another.", "Marked."), model=BATCHED)
    marked = {"kind": "graph", "extends": True, "source": "", "highlight": ["3"]}
    answer_batch(run, 1, {"images": [{"spec": each} for each in (BROKEN, TREE, marked)]})
    assert "the DOT is invalid" in answer_batch(run, 2, {"spec": TREE})
    assert answer_batch(run, 3, {"spec": marked}).endswith("Draw: Marked.")
    assert render(run).complete == 1


@pytest.mark.parametrize("sees", [True, False])
def test_a_drawing_adds_to_its_given_figure_if_the_model_sees(tmp_path, sees):
    made = adding(chain("one", figure(picture(tmp_path / "a.png")), "It is boxed."), to=1)
    with writer(BOX if sees else TREE, sees=sees) as server:
        assert render(write_run(tmp_path, made), server).complete == 1
    [request] = server.requests
    assert "adds to image 1" in json.dumps(request)
    assert ("image_url" in json.dumps(request)) == sees


def test_without_a_model_only_new_drawings_wait(tmp_path):
    outcomes = chain("one", figure(picture(tmp_path / "a.png"))), chain("two", "A tree.")
    summary = render(write_run(tmp_path, *outcomes, model={}))
    assert (summary.complete, causes(summary), summary.models) == (1, {"waiting/model": 1}, {})
    assert "--model" in summary.causes[0].example


def test_replies_without_a_spec_are_no_verdict(tmp_path):
    run = write_run(tmp_path, chain("one", "A tree."))
    with writer(*[completion("Lorem ipsum")] * 3, TREE) as server:
        assert causes(render(run, server)) == {"waiting/request": 1}
        assert render(run, server).complete == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
def test_a_disk_that_takes_no_more_is_named(tmp_path):
    run = write_run(tmp_path, chain("one", figure(picture(tmp_path / "a.png"))))
    code = (
        "import resource, interleave.cli as cli;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)); cli.main()"
    )
    ended = subprocess.run(
        [sys.executable, "-B", "-c", code, "render", run], capture_output=True, text=True
    )
    assert ".sqlite: File too large" in ended.stderr and ended.stderr.count("\n") == 1


def test_a_deleted_picture_comes_back_from_the_ledger(tmp_path):
    run = write_run(tmp_path, chain("one", "A tree."))
    with writer(TREE) as server:
        render(run, server)
        [before] = stored(run)["one"]
        before.path.unlink()
        assert render(run, server).spent.requests == 0
    assert stored(run)["one"] == [before]


def test_only_a_model_that_sees_a_figure_may_mark_it(tmp_path):
    run = write_run(tmp_path, chain("one", figure(picture(tmp_path / "a.png")), "It is boxed."))
    with writer(BOX, sees=False) as blind, writer(BOX) as sighted:
        assert causes(render(run, blind)) == {"spec/unseen": 1}
        assert render(run, blind, vision=vision(sighted)).complete == 1
    [request] = sighted.requests
    assert request["messages"][-1]["content"][0]["type"] == "image_url"
    before, after = (Image.open(each.path) for each in stored(run)["one"])
    assert ImageChops.difference(before, after).getbbox()


def test_a_judge_added_later_sends_an_image_back(tmp_path):
    run = write_run(tmp_path, chain("one", "A tree."))
    better = TREE | {"highlight": ["3"]}
    verdicts = completion("No. Nothing is marked."), completion("**Yes**")
    with writer(TREE, better) as server, writer(*verdicts) as judge:
        render(run, server)
        for _ in range(2):
            assert render(run, server, render={"judge": True}, vision=vision(judge)).complete == 1
    assert (len(server.requests), len(judge.requests)) == (2, 2)
    assert "Nothing is marked" in server.requests[1]["messages"][-1]["content"]
    assert json.loads(stored(run)["one"][0].spec) == {"spec": better}


@pytest.mark.parametrize(("says", "cause"), [("No.", "mismatch"), ("Nothing much.", "unusable")])
def test_an_image_that_the_judge_does_not_pass_is_withdrawn(tmp_path, says, cause):
    run = write_run(tmp_path, chain("one", "A tree."))
    with writer(TREE) as server, writer(completion(says)) as judge:
        render(run, server)
        summary = render(run, server, render={"judge": True}, vision=vision(judge))
    assert (causes(summary), stored(run)) == ({f"judge/{cause}": 1}, {"one": []})


def test_a_model_that_sees_can_judge_its_own_drawings(tmp_path):
    run, better = write_run(tmp_path, chain("one", "A tree.")), TREE | {"highlight": ["3"]}
    with writer(TREE, completion("No. Nothing is marked."), better, completion("Yes")) as server:
        assert render(run, server, render={"judge": True}).complete == 1
    assert json.loads(stored(run)["one"][0].spec) == {"spec": better}


def test_the_command_takes_a_limit_and_some_tables(tmp_path):
    run = write_run(tmp_path / "run", *(chain(f"c{n}", "A tree.") for n in range(7)))
    with writer(TREE) as server:
        tables = f'\ufeff[model]\r\nname = "mock"\r\nbase_url = "{server.base_url}"\r\n'
        (recipe := tmp_path / "a.toml").write_text(tables, "utf-8")
        result = CliRunner().invoke(app, ["render", str(run), f"--recipe={recipe}", "--limit=3"])
    assert result.exit_code == 0
    assert "4 beyond the limit" in result.output
    reviewed = {each.id for each in AuditedRun(run, size=3).batch.chains}
    assert {name for name, images in stored(run).items() if images} == reviewed


def test_pruning_deletes_only_our_pictures_of_chains_that_are_gone(tmp_path):
    red, blue = (figure(picture(tmp_path / f"{each}.png", each)) for each in ("red", "blue"))
    run = write_run(tmp_path / "run", chain("kept", red), chain("gone", red, blue))
    render(run)
    shared, stale = (each.path for each in stored(run)["gone"])
    theirs = picture(stale.with_name("mine.png"))
    write_run(run, kept := chain("kept", red))
    rejection = Change(review_key(kept.chain), "ann", Review(verdict="reject"))
    save_reviews(run, [rejection])
    assert render(run).pruned == 0 and stale.exists()
    assert interleave.render(run, prune=True).pruned == 1
    assert shared.exists() and theirs.exists() and not stale.exists()


def test_a_reply_that_is_paid_for_outlives_ctrl_c(tmp_path):
    asked, stopped = Event(), Event()

    def answer(_):
        asked.set()
        stopped.wait(60)
        return spec_reply(TREE)

    async def interrupted():
        with run_progress(False) as progress:
            progress.say = lambda _: stopped.set()
            job = asyncio.create_task(render_run(run, stored_recipe(run), None, False, progress))
            await asyncio.to_thread(asked.wait, 60)
            job.cancel()
            await asyncio.wait([job])
        assert job.cancelled()

    with mock_server(answer) as server:
        model = {"name": "mock", "base_url": server.base_url}
        run = write_run(tmp_path, chain("one", "A tree."), model=model)
        asyncio.run(interrupted())
        stopped.set()
        assert render(run).complete == 1
    assert len(server.requests) == 1


def test_mistakes_stop_it_with_one_line(tmp_path):
    with pytest.raises(InterleaveError, match="holds no finished run"):
        interleave.render(tmp_path)
    assert not list(tmp_path.iterdir())
    run = write_run(tmp_path, chain("one", "A tree."))
    with pytest.raises(InterleaveError, match=r"needs a \[vision\] model"):
        render(run, render={"judge": True}, model={})
    with locked(run), pytest.raises(InterleaveError, match="another run"):
        render(run)
    with closing(sqlite3.connect(run / "images.sqlite")) as index:
        index.execute("PRAGMA user_version = 99")
    with pytest.raises(InterleaveError, match="newer Interleave"):
        render(run)
    with writer(TREE) as server:
        write_run(run, model={"name": "mock", "base_url": f"{server.base_url}/{'k' * 30}"})
        with pytest.raises(InterleaveError, match="held a secret"):
            render(run)
