"""In real Chromium."""

import json
import re
from io import BytesIO
from itertools import product
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

import interleave
from bench.audit.browser import served
from bench.audit.runs import SAMPLES, criticised, made_up, write_run
from interleave.audit.audited import AuditedRun
from interleave.audit.ballots import BallotDesk
from interleave.storage.reviews import Review, merged, read_reviews
from schemas.ballot import Ballot, Option, ballots_file, read_ballots, read_votes, votes_file
from schemas.chain import Step
from schemas.files import write_lines
from tests.audit.helpers import (
    ACCEPT,
    LEAK,
    batch,
    chain_routes,
    eventually,
    in_shards,
    judge,
    outcomes,
    reviews_by,
    rewritten,
    serving,
)
from tests.servers import completion, mock_server

expect.set_options(timeout=20_000)


def at(page, number, *keys):
    """Waits for that item, then presses the keys."""
    expect(page.locator(".place")).to_have_text(re.compile(f"^{number} of"))
    expect(page.locator("#item")).to_have_attribute("aria-busy", "false")
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def opened(page, url):
    """Another tab, at its first item."""
    (tab := page.context.new_page()).goto(url)
    at(tab, 1)
    return tab


def downloaded(page, to):
    page.click("[data-tab=summary]")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(to)
    return to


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


def test_a_stale_tab_never_takes_back_a_rejection(page, run):
    with serving(chain_routes(run)) as server:
        first, second, third = (opened(page, server.url) for _ in range(3))
        at(third, 1, "a")
        saved(third)
        at(first, 1, "n", *"one", "Enter", "r", "4")
        at(first, 2, "1")
        saved(first)
        at(second, 1, "n", *"two", "Enter")
        expect(second.locator(".verdict")).to_have_text("rejected, leak")
        at(third, 2, "u")
        expect(third.locator("#notices")).to_contain_text("this stands: rejected, leak")
        at(second, 1, "j")
        at(second, 2, "a")
        expect(second.locator("#notices")).to_contain_text("rejected, needless image")
        assert [e.faults for e in reviews_by(run, "ann")[:2]] == [["leak"], ["needless-image"]]
        assert reviews_by(run, "ann")[0].note == "one\ntwo"
        at(third, 1, "a")  # This tab has now shown the rejection.
        saved(third)
        assert reviews_by(run, "ann")[0].accepts
        at(first, 2, "k")
        first.evaluate("dispatchEvent(new Event('focus'))")
        expect(first.locator(".verdict")).to_have_text("accepted")


def test_the_page_and_the_server_merge_alike(page, run):
    marked = (Review(images={"1": mark}) for mark in ("wrong", "helpful"))
    reviews = [Review(), ACCEPT, LEAK, Review(verdict="reject", reason="other"), *marked]
    cases = list(product(reviews, repeat=3))
    with serving(chain_routes(run)) as server:
        page.goto(server.url)
        sent = [[each.model_dump() for each in case] for case in cases]
        found = page.evaluate("(cases) => cases.map((each) => merged(...each))", sent)
    assert list(map(Review.model_validate, found)) == [merged(*case) for case in cases]
    for (current, before, _), now in zip(cases, found, strict=True):
        assert Review(**now).faults or before.faults or not current.faults


def test_a_second_click_or_key_does_not_judge_the_next_chain(page, run, monkeypatch):
    with serving(chain_routes(run)) as server:
        page.goto(server.url)
        at(page, 1)
        page.dblclick("[data-key=r]")
        page.keyboard.press("Escape")
        page.dblclick("[data-key=a]", delay=200)
        at(page, 2)
        saved(page)
        monkeypatch.setattr("interleave.audit.views.GLANCE_MILLISECONDS", 20_000)
        page.reload()
        at(page, 2, "a")
        expect(page.locator(".place")).to_have_text("3 of 8")
        page.keyboard.type("a1")
        saved(page)
        assert reviews_by(run, "ann")[:4] == [ACCEPT, ACCEPT, None, None]


def test_nothing_is_judged_unseen_or_lost_while_the_server_is_away(page, run):
    with serving(chain_routes(run)) as server:
        page.goto(server.url)
        at(page, 1)
        page.route("**/api/picture*", lambda route: route.abort())
        page.click("#ticks i >> nth=6")
        expect(page.locator("#item")).to_contain_text("cannot be shown")
        page.route("**/api/save*", lambda route: route.abort())
        page.keyboard.type("a1r1nno picture\n")
        expect(page.locator("#saved")).to_have_text("Not saved")
        assert page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")
        page.unroute_all()
        at(page, 7)
        saved(page)
        assert loaded(page) and not page.locator(".missing").count()
        assert page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")

        page.route("**/api/**", lambda route: route.abort())
        page.fill("#reviewer", "Bob")
        page.keyboard.type("\na")
        expect(page.locator("#item")).to_contain_text("Cannot start as Bob")
        page.keyboard.type("au")
        page.unroute_all()
        at(page, 1, "a")
        eventually(lambda: reviews_by(run, "bob")[0] == ACCEPT)
    assert reviews_by(run, "ann") == [*[None] * 6, Review(note="no picture"), None]


def with_steps(outcome, tag, texts, **fields):
    added = (
        Step(id=10 + n, tag=tag, text=t, author="model", **fields) for n, t in enumerate(texts)
    )
    chain = outcome.chain.with_steps([*outcome.chain.steps, *added])
    return outcome.model_copy(update={"chain": chain})


@pytest.mark.parametrize(("images", "marks"), [(12, {"10": "needless"}), (3, {})])
def test_two_digits_are_one_number(page, tmp_path, images, marks):
    outcome = with_steps(*made_up("design", 1), "IMAGE", ["A box."] * (images - 1))
    with serving(chain_routes(run := write_run(tmp_path, [outcome]))) as server:
        page.goto(server.url)
        at(page, 1, *"10n.", "Enter")
        saved(page)
    assert reviews_by(run, "ann") == [Review(note=".", images=marks)]


def test_a_copy_takes_no_verdict_but_leads_to_its_original(page, tmp_path):
    (kept,) = made_up("design", 1)
    copy = kept.model_copy(update={"id": "copy", "status": "rejected", "cause": "duplicate/exact"})
    with serving(chain_routes(run := write_run(tmp_path, [kept, copy]))) as server:
        page.goto(f"{server.url}#browse")
        page.click("#rows tr >> nth=1")
        at(page, 2, *"r4")
        page.click(".mark")
        page.click(".banner button")
        expect(page.locator(".title .id")).to_have_text(kept.id)
    assert read_reviews(run) == {}


def test_a_held_chain_shows_why_and_ships_once_it_is_accepted(page, run):
    first, written = batch(run)[0], outcomes()
    with serving(chain_routes(run)) as server:
        page.goto(server.url)
        at(page, 1)
        expect(page.locator("[data-tab=held]")).to_be_hidden()
        write_run(run, [rewritten(e, "New.") if e.id == first.id else e for e in written], size=8)
        at(page, 1, "n", *"sign", "Enter", "r", "1")  # On the text that the rerun has replaced.
        saved(page)
        assert interleave.review_summary(run).held == 1 and first.id not in in_shards(run)
        page.reload()
        at(page, 2)
        page.click("[data-tab=held]")
        expect(page.locator(".banner")).to_contain_text("ann: wrong answer sign")
        at(page, 1, "a")
        saved(page)
    assert interleave.review_summary(run).held == 0 and first.id in in_shards(run)


def test_the_critic_and_the_repair_show_once_the_chain_is_judged(page, tmp_path):
    plain, repaired = map(criticised, made_up("design", 2), (False, True))
    told = {"source_error": "原书把正弦写成了余弦。", "language": "zh"}
    repaired = repaired.model_copy(update={"chain": repaired.chain.model_copy(update=told)})
    run = write_run(tmp_path, [plain, repaired, criticised(*made_up("design", 1, "any/fault"))])
    with serving(chain_routes(run)) as server:
        page.goto(f"{server.url}#browse")
        page.select_option("[name=gate]", "repaired/critic/false")
        expect(page.locator("#found")).to_have_text("1–1 of 1")
        expect(page.locator("[name=low]")).to_be_hidden()
        page.click("#rows tr")
        expect(page.locator("article:lang(zh) .banner")).to_contain_text(told["source_error"])
        expect(page.locator(".short math")).to_be_visible()
        expect(page.locator("article")).not_to_contain_text(re.compile("critic|Both pull"))
        at(page, 1, "a")
        page.click("#rows tr")
        expect(page.locator("figure .critic")).to_contain_text("passed The balance is read")
        expect(page.locator(".repair")).to_contain_text("critic/false Both pull.")
        expect(page.locator(".repair .removed")).to_contain_text("cos")
        expect(page.locator(".repair .added")).to_contain_text("By symmetry")
        page.click("[data-tab=rejected]")
        at(page, 1, "r", "2")
        page.click("[data-tab=rejected]")
        expect(page.locator("figure.kept .critic")).to_contain_text("needless It only repeats")
        expect(page.locator("article")).not_to_contain_text(re.compile("pruned", re.IGNORECASE))


def test_a_rendered_drawing_is_shown_here_and_offline(page, tmp_path):
    from tests.rendering.runs import TREE, render, writer

    outcome = with_steps(*made_up("design", 1), "IMAGE", ["12 is 3 by 4."], role="reasoning")
    with writer(TREE) as model:
        render(run := write_run(tmp_path / "run", [outcome]), model, model={"name": model.model})
    interleave.review_export(run, file := tmp_path / "batch.html", reviewer="ann")
    with serving(chain_routes(run)) as server:
        for url in server.url, file.as_uri():
            page.goto(url)
            drawing = page.locator("[data-image='2']")
            expect(drawing.locator(".role")).to_have_text("reasoning · a new drawing")
            pixels = Image.open(BytesIO(drawing.locator("img").screenshot())).convert("L")
            assert pixels.getextrema()[0] < 100 < pixels.width


def test_wide_tables_scroll_by_keyboard(page, tmp_path):
    row = "| " + " | ".join(f"column{n}" for n in range(40)) + " |"
    outcome = with_steps(*made_up("design", 1), "TEXT", [f"{row}\n{row}"])
    with serving(chain_routes(write_run(tmp_path, [outcome]))) as server:
        page.goto(server.url)
        at(page, 1, "Shift+ArrowRight")
        table = page.locator(".wide:has(table)")
        expect(table).to_have_js_property("scrollLeft", 90)
        table.press("ArrowRight")
        expect(table).to_have_js_property("scrollLeft", 180)


def test_a_long_summary_prints_whole(page, run, tmp_path):
    import pymupdf

    judge(run, "ann", AuditedRun(run).summaries, [Review(note=f"note {n}") for n in range(40)])
    interleave.review_summary(run, out=(file := tmp_path / "summary.html"))
    page.goto(file.as_uri())
    sheets = [each.get_text() for each in pymupdf.open(stream=page.pdf())]
    assert len(sheets) > 1 and "note 39" in sheets[-1]


def test_offline_tabs_share_their_verdicts_and_an_undo_is_imported(page, run, tmp_path):
    interleave.review_export(run, file := tmp_path / "batch.html", reviewer="Nan", size=3)
    older, newer = (opened(page, file.as_uri()) for _ in range(2))
    at(newer, 1, "r", "4")
    at(newer, 2, "a")
    eventually(lambda: older.evaluate("stored('revision')") == 2)
    at(older, 1, "n", ".", "Enter", "u")
    interleave.review_import(run, first := downloaded(older, tmp_path / "first.csv"))
    assert reviews_by(run, "nan") == [LEAK, ACCEPT, None]
    eventually(lambda: newer.evaluate("stored('downloaded')") == 4)
    at(newer, 3, "u")
    at(newer, 2, "u")
    judge(run, "nan", batch(run)[1:], [LEAK])
    interleave.review_import(run, downloaded(newer, tmp_path / "second.csv"))
    assert interleave.review_import(run, first).superseded == 2
    assert reviews_by(run, "nan") == [None, LEAK, None]


def test_the_safety_screen_takes_the_votes_on_its_own_ballots(page, tmp_path):
    rows = ({"question": "Name a boat.", "answer": f"odd {n}", "lang": "en"} for n in range(3))
    write_lines(tmp_path / "jokes" / "rows.jsonl", map(json.dumps, rows))
    source = {"kind": "oogiri", "location": str(tmp_path / "jokes"), "licence": "MIT"}

    def ruling(request):
        is_odd = re.search(r"odd \d", str(request["messages"][-1]))
        return completion('{"verdict":"unsure"}' if is_odd else "Safe.")

    with mock_server(ruling) as model:
        safety = {"model": {"name": model.model, "base_url": model.base_url}}
        recipe = interleave.Recipe(sources=[source | {"test_share": 0}], safety=safety)
        out = tmp_path / "out"
        assert interleave.prepare(recipe, out).ballots == 3
        with serving(BallotDesk(out, "safety", "ann").routes) as server:
            tab, stale = opened(page, server.url), opened(page, server.url)
            at(tab, 1, "2")
            at(tab, 2)
            voted_safe = tab.inner_text("blockquote").rpartition("Answer: ")[2]
            tab.dblclick("[data-choice='0']", delay=200)
            at(tab, 3)
            saved(tab)
            at(stale, 1, "1")
            expect(stale.locator("#notices")).to_contain_text("this stands: choice 2")
            at(stale, 2, "u")
            saved(stale)
        assert interleave.prepare(recipe, out).ballots == 1
    assert re.findall(r"odd \d", (out / "contests.jsonl").read_text("utf-8")) == [voted_safe]


def test_a_vote_between_models_is_served_as_clot_wrote_it(page, tmp_path):
    import clot
    from clot.recipe import Recipe
    from tests.clot import made_contests, tiny_models

    models = {kind: tiny_models.vision_model(tmp_path / kind, kind) for kind in ("llava", "gemma3")}
    for folder in models.values():
        # Random weights seldom end a reply, so many tokens must do it.
        stops = {"eos_token_id": list(range(260, 320))}
        (Path(folder) / "generation_config.json").write_text(json.dumps(stops))
    made = [made_contests.pictured(tmp_path, split, split, 40) for split in ("train", "test")]
    made_contests.saved(tmp_path, made)
    recipe = Recipe(runtime={"dtype": "float32"}, leap={"max_tokens": 40})
    clot.vote(tmp_path, models, tmp_path / "out", recipe=recipe)
    (ballot,) = read_ballots(tmp_path / "out", "vote")
    with serving(BallotDesk(tmp_path / "out", "vote", "ann").routes) as server:
        page.goto(server.url)
        at(page, 1)
        assert loaded(page) and not re.search("llava|gemma3", page.inner_html("#item"))
        shown = page.locator(".options .prose").first.text_content()
        at(page, 1, "1")
        saved(page)
    winner = next(iter(interleave.review_tally(tmp_path / "out", "vote").choices))
    assert {each.key: each.text for each in ballot.options}[winner] == shown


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
