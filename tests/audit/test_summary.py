import json
import sqlite3
from pathlib import Path
from zipfile import ZipFile

import pytest
from typer.testing import CliRunner

import interleave
from bench.audit.runs import criticised, made_up, write_run
from interleave import InterleaveError
from interleave.audit.audited import AuditedRun
from interleave.audit.images import markable_images
from interleave.audit.keeper import ShardKeeper
from interleave.cli import app
from interleave.publishing.rejections import read_rejections
from interleave.publishing.run_folder import locked
from interleave.storage.reviews import FILE, Review, read_reviews
from tests.audit.helpers import (
    ACCEPT,
    LEAK,
    batch,
    eventually,
    in_shards,
    judge,
    outcomes,
    rewritten,
    serving,
)


def passes(run):
    return CliRunner().invoke(app, ["review-summary", str(run)]).exit_code == 0


def test_a_run_without_reviews_is_left_as_it_is(run):
    before = set(run.rglob("*"))
    assert read_rejections(run).texts == {}
    assert interleave.review_summary(run).overall.rate is None
    assert set(run.rglob("*")) == before


def test_one_rejection_or_one_bad_image_takes_a_chain_from_shards_and_exports(run, tmp_path):
    chains = batch(run)
    judge(run, "ann", chains, [ACCEPT] * 8)
    marked = Review(verdict="accept", images={"1": "wrong"})
    judge(run, "bob", chains, [LEAK, marked, Review(note="hm"), ACCEPT])
    assert read_rejections(run).texts == {
        chains[0].text_hash: "leak",
        chains[1].text_hash: "wrong-image",
    }
    summary = interleave.review_summary(run, out=tmp_path / "plots.html")
    assert (summary.disputed, summary.withheld, summary.overall.accepted) == (2, 2, 6)
    assert [(pair.chains, pair.agreement.value) for pair in summary.pairs] == [(3, 1 / 3)]
    assert "Agreement between reviewers" in (tmp_path / "plots.html").read_text("utf-8")
    assert len(in_shards(run)) == 38 and chains[0].id not in in_shards(run)
    assert interleave.export(run, "chains", tmp_path / "out").rows == 38
    judge(run, "bob", chains, [Review()])
    interleave.review_summary(run)
    assert chains[0].id in in_shards(run)


def test_kappa_allows_for_chance(run):
    judge(run, "ann", batch(run), [ACCEPT] * 4 + [LEAK] * 4)
    judge(run, "bob", batch(run), [ACCEPT] * 3 + [LEAK] * 4 + [ACCEPT])
    assert interleave.review_summary(run).pairs[0].kappa == 0.5


def test_the_bar_weighs_the_sources_and_skipping_passes_nothing(run):
    strata = AuditedRun(run).batch.strata
    judge(run, "ann", strata["openstax"], [ACCEPT] * 3)
    assert interleave.review_summary(run).bar == "undecided" and not passes(run)
    judge(run, "ann", strata["openstax"] + strata["design"], [ACCEPT] * 4 + [LEAK] * 4)
    assert interleave.review_summary(run).overall.rate.value == 0.75 and passes(run)
    judge(run, "ann", strata["openstax"], [LEAK])
    assert interleave.review_summary(run).bar == "missed" and not passes(run)


def test_stale_shards_are_never_passed_over_in_silence(run):
    judge(run, "ann", batch(run), [LEAK] + [ACCEPT] * 7)
    with locked(run):
        assert "may still hold" in interleave.review_summary(run).shard_error
        assert not passes(run)
    assert passes(run) and len(in_shards(run)) == 39


def test_the_keeper_follows_the_rejections_and_tells_what_stops_it(run):
    keeper = ShardKeeper(run)
    judge(run, "ann", batch(run), [LEAK])
    with keeper.working(progress=False):
        with locked(run):
            eventually(lambda: "may still hold" in keeper.error)
        eventually(lambda: not keeper.error)
        assert len(in_shards(run)) == 39


def rerun(run, name, text):
    write_run(run, [rewritten(e, text) if e.id == name else e for e in outcomes()[::-1]], size=8)


def test_a_rejection_follows_its_document_until_the_new_chain_is_judged(run, tmp_path):
    chains = batch(run)
    judge(run, "ann", chains, [LEAK, LEAK, ACCEPT])
    interleave.review_summary(run)
    rerun(run, name := chains[0].id, "Mended.")
    assert [each.id for each in batch(run)] == [each.id for each in chains]
    summary = interleave.review_summary(run)
    assert (summary.overall.judged, summary.outdated, summary.held) == (2, 1, 1)
    causes = {each.cause: each.documents for each in interleave.report(run).causes}
    assert (causes["review/held"], causes["review/leak"], len(in_shards(run))) == (1, 1, 38)
    assert interleave.export(run, "chains", tmp_path / "out").rows == 38
    assert interleave.review_export(run, tmp_path / "again.csv", held=True) == 1
    assert "REJECTED] ann: leak" in (tmp_path / "again.csv").read_text("utf-8")

    for review, ships in (Review(note="hm"), False), (ACCEPT, True):
        judge(run, "bob", batch(run), [review])
        assert (interleave.review_summary(run).held, name in in_shards(run)) == (not ships, ships)
    rerun(run, name, "Changed again.")
    assert name not in in_shards(run)
    judge(run, "ann", chains, [Review()])
    assert interleave.review_summary(run).held == 0 and name in in_shards(run)


def test_a_rejection_stored_by_the_first_release_follows_its_document(tmp_path):
    with ZipFile(Path(__file__).parents[1] / "stored" / "0.1.0.zip") as archive:
        archive.extractall(tmp_path)
    stored, found = read_reviews(run := tmp_path / "run"), list(interleave.outcomes(run))
    (name,) = read_rejections(run).documents
    write_run(run, [rewritten(each, "New.") if each.chain else each for each in found])
    assert read_reviews(run) == stored and len(stored) == 4
    assert [each.id for each in AuditedRun(run).held()] == [name] and name not in in_shards(run)


def test_the_gates_are_held_to_the_verdicts(run):
    audited = AuditedRun(run)
    rejects = audited.gate_rejects.chains
    pruned = markable_images(audited.outcome(rejects[0]))[-1].key
    needless = Review(verdict="reject", reason="needless-image")
    judge(run, "ann", batch(run), [needless, LEAK, ACCEPT])
    judge(run, "ann", rejects, [Review(verdict="accept", images={pruned: "helpful"}), LEAK, LEAK])
    summary = interleave.review_summary(run)
    gates = {each.gate: each for each in summary.gates}
    shares = gates["gain"].passed, gates["gain"].pruned, gates["interleaved"].rejected
    assert [(each.agreed, each.judged) for each in shares] == [(2, 3), (0, 1), (2, 3)]
    assert (summary.gate_rejects.accepted, summary.withheld, len(in_shards(run))) == (1, 2, 38)


def test_two_runs_are_compared_on_the_same_documents(tmp_path):
    old = list(made_up("openstax", 150))
    before = write_run(tmp_path / "before", old, size=40)
    judge(before, "ann", batch(before), [LEAK] * 20 + [ACCEPT] * 20)
    mended = {each.id for each in batch(before)[:19]}
    new = [rewritten(each, f"Mended {each.id}.") if each.id in mended else each for each in old]
    after = write_run(tmp_path / "after", new, size=40)
    with pytest.raises(InterleaveError, match="after has no judged chain"):
        interleave.review_compare(before, after)
    carried = interleave.review_import(after, before)
    assert (carried.added, carried.outdated, carried.held) == (21, 19, 19)
    early = interleave.review_compare(before, after, out=tmp_path / "change.html")
    assert (early.finding, early.change, early.paired.changed) == ("too early", None, 0)
    said = CliRunner().invoke(app, ["review-compare", str(before), str(after)]).output
    assert "19 of 40" in said and "points" not in said
    judge(after, "ann", batch(after), [ACCEPT] * 18)
    assert interleave.review_compare(before, after).change.value == pytest.approx(0.45)
    judge(after, "ann", batch(after), [ACCEPT] * 19)
    found = interleave.review_compare(before, after, out=tmp_path / "change.html")
    assert (found.finding, found.change.value) == ("better", pytest.approx(0.475))
    assert (found.paired.fixed, found.paired.broken) == (19, 0)
    assert found.paired.p_value == pytest.approx(2 / 2**19)
    assert "+47.5 points" in (tmp_path / "change.html").read_text("utf-8")
    said = CliRunner().invoke(app, ["review-compare", str(after), str(before)]).output
    assert "worse, -47.5 points" in said
    assert interleave.review_compare(before, before).finding == "no clear change"


def test_one_chain_between_two_fully_judged_pilots_proves_nothing(tmp_path):
    before = write_run(tmp_path / "a", made_up("openstax", 12))
    after = write_run(tmp_path / "b", [rewritten(e, e.id) for e in made_up("openstax", 12)])
    judge(before, "ann", batch(before), [LEAK] + [ACCEPT] * 11)
    judge(after, "ann", batch(after), [ACCEPT] * 12)
    assert interleave.review_compare(before, after).finding == "no clear change"


def test_a_milder_reviewer_of_the_same_texts_is_no_improvement(tmp_path):
    before, after = (write_run(tmp_path / name, made_up("openstax", 20)) for name in "ab")
    judge(before, "ann", batch(before), [LEAK] * 20)
    judge(after, "bob", batch(after), [ACCEPT] * 20)
    found = interleave.review_compare(before, after)
    assert (found.finding, found.paired.fixed) == ("no clear change", 0)


def test_the_critic_and_the_repair_are_held_to_the_verdicts(tmp_path):
    made = [criticised(e, repaired=e.id.endswith(("-0", "-1"))) for e in made_up("design", 5)]
    run = write_run(tmp_path / "run", [*made, *map(criticised, made_up("design", 1, "any/fault"))])
    reviews = [LEAK, ACCEPT, ACCEPT, ACCEPT, Review(images={"1": "needless"}), ACCEPT]
    judge(run, "ann", AuditedRun(run).summaries, reviews)
    summary = interleave.review_summary(run, out=tmp_path / "plots.html")
    found = summary.critic
    shares = found.repairs, found.first_drafts, found.passed_images, found.failed_images
    assert [(each.agreed, each.judged) for each in shares] == [(1, 2), (2, 3), (3, 4), (1, 1)]
    gate = next(each for each in summary.gates if each.gate == "critic")
    assert (gate.passed.agreed, gate.rejected.agreed, gate.pruned) == (3, 0, None)
    assert "2 of 5 chains were repaired" in (tmp_path / "plots.html").read_text("utf-8")
    said = CliRunner().invoke(app, ["review-compare", str(run), str(run)]).output
    assert "chains repaired" in said


def test_plots_replace_only_plots(run, tmp_path):
    interleave.review_export(run, page := tmp_path / "batch.html", size=1)
    (mine := tmp_path / "mine.html").write_text("<p>Mine")
    for taken in page, mine:
        content = taken.read_bytes()
        with pytest.raises(InterleaveError, match="not a page of plots"):
            interleave.review_summary(run, out=taken)
        assert taken.read_bytes() == content
    interleave.review_summary(run, out=tmp_path / "plots.html")
    judge(run, "ann", batch(run), [LEAK])
    judge(run, "bob", batch(run), [ACCEPT])
    interleave.review_summary(run, out=tmp_path / "plots.html")
    assert ">disputed<" in (tmp_path / "plots.html").read_text("utf-8")


def test_a_refused_command_leaves_the_batch_as_it_was(run, tmp_path):
    before = batch(run)
    (tmp_path / "taken.csv").touch()
    for name in "taken.csv", "batch.pdf":
        with pytest.raises(InterleaveError, match=name):
            interleave.review_export(run, tmp_path / name, size=3, seed=7)
    with serving({}) as server, pytest.raises(InterleaveError, match="cannot listen"):
        interleave.review(run, port=server.server_address[1], size=3, seed=7)
    assert batch(run) == before


def test_a_size_that_was_asked_for_is_remembered(run, tmp_path):
    assert interleave.review_export(run, tmp_path / "a.csv", size=5) == 5
    said = CliRunner().invoke(app, ["review-summary", str(run), "--json"]).stdout
    assert json.loads(said)["overall"]["drawn"] == 5
    with pytest.raises(InterleaveError, match="size"):
        interleave.review_export(run, tmp_path / "b.csv", size=0)
    assert len(batch(run)) == 5


def test_newer_reviews_are_refused(run):
    sqlite3.connect(run / FILE).execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(InterleaveError, match="newer Interleave"):
        read_rejections(run)


def test_calibrate_fits_the_verdicts_on_images(run, tmp_path):
    audited = AuditedRun(run)
    with pytest.raises(InterleaveError, match="give 0 and 0"):
        interleave.calibrate(run, tmp_path / "fit", verdicts=True)

    def mark(is_good):
        for chain in audited.summaries[:40]:
            keys = [e.key for e in markable_images(audited.outcome(chain)) if e.score is not None]
            marks = dict.fromkeys(keys, "helpful" if is_good(chain.score) else "needless")
            judge(run, "ann", [chain], [Review(images=marks)])

    mark(lambda score: score > 0.7)
    found = interleave.calibrate(run, tmp_path / "fit", verdicts=True)
    assert found.threshold == pytest.approx(0.7, abs=0.03)
    assert (found.real_accepted, found.false_accept_rate) == (1, 0)
    gates = audited.recipe.gates.model_copy(
        update={"calibration": tmp_path / "fit/calibration.json"}
    )
    assert gates.threshold(audited.recipe.scorer.name) == found.threshold
    mark(lambda score: score < 0.7)
    with pytest.raises(InterleaveError, match="no threshold helps"):
        interleave.calibrate(run, tmp_path / "fit", verdicts=True)
