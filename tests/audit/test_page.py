"""In real Chromium."""

import re

import pytest
from playwright.sync_api import expect

import interleave
from bench.audit.browser import served
from bench.audit.runs import made_up, write_run
from bench.common import SAMPLES
from interleave.audit.ballots import BallotDesk
from interleave.storage.reviews import Review
from schemas.ballot import Ballot, Option, ballots_file, read_votes, votes_file
from schemas.files import write_lines
from tests.audit.helpers import (
    ACCEPT,
    LEAK,
    batch,
    chain_routes,
    eventually,
    in_shards,
    reviews_by,
    rewritten,
    serving,
)

expect.set_options(timeout=20_000)


def at(page, number, *keys):
    """Waits for that item, then presses the keys."""
    expect(page.locator(".place")).to_have_text(re.compile(f"^{number} of"))
    for key in keys:
        page.keyboard.press(key)


def loaded(page):
    return page.locator("img").first.evaluate("async (i) => (await i.decode(), i.naturalWidth > 0)")


def test_a_batch_is_judged_by_keyboard(page, run):
    with serving(chain_routes(run)) as server:
        page.goto(server.url)
        at(page, 1)
        expect(page.locator(".step.model").first).to_be_visible()
        assert page.locator(".scores b").count() == 0
        page.dispatch_event("body", "keydown", {"key": "ф", "code": "KeyA"})
        at(page, 2, "n", *"a r", "Enter", "r", "4")
        at(page, 3, "1", "a")
        expect(page.locator("#last")).to_contain_text("marked bad")
        at(page, 3, "1", "Enter")
        at(page, 4, "s")
        at(page, 5, "r", "6", *"why", "Enter")
        at(page, 6, "a")
        at(page, 7)
        expect(page.locator("#saved")).to_have_text("Saved")
        page.reload()
        at(page, 7, "u")
        at(page, 6, "ArrowLeft")
        expect(page.locator(".scores .total").first).to_contain_text(f"{batch(run)[4].score:.2f}")
        assert reviews_by(run, "ann")[:6] == [
            ACCEPT,
            Review(verdict="reject", reason="leak", note="a r"),
            Review(verdict="reject", reason="wrong-image", images={"1": "wrong"}),
            None,
            Review(verdict="reject", reason="other", note="why"),
            None,
        ]
        at(page, 5, "j")
        at(page, 6)
        for _ in range(3):
            page.keyboard.down("a")
            at(page, 7)
        page.keyboard.up("a")
        for number in 7, 8, 4:
            at(page, number, "a")
        expect(page.locator("#summary")).to_contain_text("8 judged of a batch of 8")


def test_browsing_and_the_gate_rejects(page, run):
    with serving(chain_routes(run)) as server:
        page.goto(server.url)
        at(page, 1, "]")
        expect(page.locator("figure.pruned")).to_contain_text("A rough sketch")
        expect(page.locator("article")).not_to_contain_text("made to fail")
        at(page, 1, "a")
        at(page, 2, "k")
        expect(page.locator(".gates")).to_contain_text("made to fail")
        page.keyboard.press("]")
        page.select_option("[name=source]", "design")
        expect(page.locator("#found")).to_have_text("1–10 of 10")
        page.click("#rows tr")
        expect(page.locator(".title .id")).to_have_text("design:kept-0")
        assert loaded(page) and page.locator(".chain math mover").count()
        page.keyboard.press("Escape")
        expect(page.locator("#rows")).to_be_visible()


def test_verdicts_outlive_a_killed_server_and_reach_the_shards(page, run):
    chains = batch(run)
    with served(run, "--reviewer", "Ann") as (url, _):
        page.goto(url)
        at(page, 1, "r", "4")
        expect(page.locator("#saved")).to_have_text("Saved")
    eventually(lambda: len(ids := in_shards(run)) == 39 and chains[0].id not in ids)
    at(page, 2, "r", "4")
    expect(page.locator("#alert")).to_contain_text("1 not saved yet")
    assert reviews_by(run, "ann")[:2] == [LEAK, None]
    with served(run, "--port", re.search(r":(\d+)", url)[1]) as (_, process):
        expect(page.locator("#alert")).to_be_hidden()
        process.terminate()
        assert "keep 2 chains out" in process.communicate()[0] and process.returncode == 0
    assert reviews_by(run, "ann")[:2] == [LEAK, LEAK] and len(in_shards(run)) == 38


def test_one_file_needs_no_network_runs_no_source_text_and_imports_again(page, tmp_path):
    hostile = "</script><!--<script><img src=x onerror=document.title=1> $\\text{<b>}$"
    (outcome,) = made_up("openstax", 1)
    document = outcome.document.model_copy(update={"title": hostile, "attribution": hostile})
    changed = rewritten(outcome, hostile).model_copy(update={"id": hostile, "document": document})
    run = write_run(tmp_path / "run", [changed])
    interleave.review_export(run, file := tmp_path / "batch.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url.partition(":")[0]))
    page.goto(file.as_uri())
    page.keyboard.type("Zoë\n")
    expect(page.locator(".step").last).to_contain_text("<img src=x onerror")
    assert loaded(page) and page.locator("img:not([data-picture])").count() == 0
    at(page, 1, "n", *'=1,"', "Enter", "1", "Enter")
    page.reload()
    with page.expect_download() as download:
        page.click("#download")
    assert "'=1," in download.value.path().read_text("utf-8")
    assert interleave.review_import(run, download.value.path()).added == 1
    assert reviews_by(run, "zoë") == [
        Review(verdict="reject", reason="needless-image", note='=1,"', images={"1": "needless"})
    ]
    assert set(requests) <= {"file", "data", "blob"}


def put_to_vote(folder, blind, count):
    options = Option(key="tuned-model", text="<b>witty"), Option(key="base-model", text="dull")
    picture = str(SAMPLES / "media" / "sign-chart.png")
    ballots = (
        Ballot(id=f"tuned-model-{n}", question="?", picture=picture, options=options, blind=blind)
        for n in range(count)
    )
    write_lines(ballots_file(folder, "vote"), (each.model_dump_json() for each in ballots))
    return BallotDesk(folder, "vote", "ann").routes


def test_a_blind_vote_never_tells_the_page_its_keys(page, tmp_path):
    sent, places = [], []

    def overheard(route):
        return lambda fields: (sent.append(answer := route(fields)), answer)[1]

    routes = {name: overheard(route) for name, route in put_to_vote(tmp_path, True, 8).items()}
    votes_file(tmp_path, "vote").write_text('{"ballot": "cut sho')
    with serving(routes) as server:
        page.goto(server.url)
        for number in range(1, 9):
            at(page, number)
            places.append(page.locator(".options .prose").all_inner_texts().index("<b>witty") + 1)
            assert loaded(page)
            page.keyboard.press(str(places[-1]))
        expect(page.locator("#summary")).to_contain_text("This vote is blind")
        page.keyboard.press("u")
        eventually(lambda: not read_votes(tmp_path, "vote")["tuned-model-7"])
        at(page, 8, str(3 - places[-1]))
        expect(page.locator("#summary")).to_be_visible()
    assert set(places) == {1, 2} and not re.search("(tuned|base)-model", repr(sent))
    won = interleave.review_tally(tmp_path, "vote").choices["tuned-model"]
    assert (won.won, won.offered, won.share.low) == (7, 8, pytest.approx(0.473, abs=1e-3))


def test_reviewers_of_an_open_ballot_share_its_one_vote(page, tmp_path):
    with serving(put_to_vote(tmp_path, False, 1)) as server:
        page.goto(server.url)
        at(page, 1, "1")
        expect(page.locator("#summary")).to_contain_text("1 of 1")
        page.fill("#reviewer", "Bob")
        page.keyboard.press("Enter")
        expect(page.locator(".options")).to_be_visible()
        at(page, 1, "2")
        expect(page.locator("#summary")).to_contain_text("0.5 of 1")
    assert read_votes(tmp_path, "vote") == {
        "tuned-model-0": {"ann": "tuned-model", "bob": "base-model"}
    }
