"""What each release stored opens whole. A new format adds an archive here, and changes none.

0.1.0 holds a rendered run of the samples, with one of four verdicts a rejection, and a mid-trained
adapter. 0.1.0-decisions holds a run with a `[plan]` table and decision samples. `make.py` makes
the later ones. No run has its sources, and no adapter the copy of its base's tokenizer.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from transformers import AutoTokenizer
from typer.testing import CliRunner

import interleave
from bench.load.runs import shards
from clot.model import LeapModel
from clot.training.record import read_record
from gates.gain.thresholds import read_calibration
from interleave.cli import app
from interleave.evaluating.comparison import Comparison
from interleave.publishing.publish import publish, republish
from interleave.publishing.run_folder import stored_recipe
from interleave.storage.corpus import read_corpus
from interleave.storage.ledger import LEDGER_FILE, Ledger
from interleave.storage.reviews import Change, Review, save_reviews
from schemas.humour import Contest
from schemas.tagged import parse_tagged
from tests.exports.runs import contents, jsonl_rows
from tests.rendering.runs import stored as pictures
from tests.servers import MODEL, failure, mock_server
from tests.stored.make import BASE, evaluate

EVERY_RELEASE = pytest.mark.parametrize("stored", ["0.1.0", "0.2.0"], indirect=True)


def only(name):
    return pytest.mark.parametrize("stored", [name], indirect=True)


@pytest.fixture
def stored(request, tmp_path):
    with ZipFile(Path(__file__).with_name(f"{request.param}.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


@pytest.fixture
def no_model():
    """Fails every request, so that only stored replies can serve."""
    with mock_server(lambda request: failure(400, "no"), probed=True) as server:
        yield server
    assert not server.requests


@pytest.mark.parametrize(
    ("stored", "documents", "accepted", "judged"),
    [("0.1.0", 15, 12, 4), ("0.2.0", 30, 28, 6)],
    indirect=["stored"],
)
def test_the_run_its_verdicts_and_its_pictures(stored, documents, accepted, judged):
    run = stored / "run"
    report = interleave.report(run)
    assert (report.documents, report.accepted) == (documents, accepted)
    assert len([*interleave.outcomes(run)]) == documents
    overall = interleave.review_summary(run).overall
    assert (overall.judged, overall.accepted) == (judged, judged - 1)
    for name in "trl", "chains":
        assert interleave.export(run, name, stored / name).rows == accepted
    rows = interleave.export(run, "jsonl", stored / "jsonl").rows
    assert rows == accepted + 2 * report.decisions.pairs


@EVERY_RELEASE
def test_the_corpus_gives_the_stored_shards_again(stored):
    run = stored / "run"
    written, report = shards(run), interleave.report(run)
    shutil.rmtree(run / "shards")
    publish(run, stored_recipe(run), report.spent, (), ())
    assert shards(run) == written
    rows = jsonl_rows(run, "shards/*/*.jsonl").values()
    assert rows and all(parse_tagged(row["text"]) for row in rows)


@only("0.1.0-decisions")
def test_a_republished_run_keeps_its_plan_table_and_its_decision_samples(stored):
    run = stored / "run"
    written, report, recipe = shards(run), interleave.report(run), stored_recipe(run)
    assert report.decisions.pairs and recipe.writer.max_tokens == 900
    again = publish(run, recipe, report.spent, (), ())
    assert shards(run) == written and again.pruned_steps == report.pruned_steps
    assert again.decisions.could_not_draw == report.decisions.could_not_draw
    with read_corpus(run) as corpus:
        (sampled,) = (it for it in corpus.summaries() if it.id.endswith("graph-inequality"))
    rejection = Review(verdict="reject", reason="leak")
    save_reviews(run, [Change(sampled.text_hash, "ann", rejection)])
    assert republish(run).decisions.pairs == 0
    save_reviews(run, [Change(sampled.text_hash, "ann", Review(verdict="accept"), rejection)])
    republish(run)
    assert shards(run) == written


@EVERY_RELEASE
def test_the_commands_show_every_outcome_and_keep_every_picture(stored):
    run = stored / "run"
    before = pictures(run)
    commands = [["show", run, each.id] for each in interleave.outcomes(run)]
    commands += [
        ["report", run],
        ["render", run],
        ["review-export", run, "--out", stored / "a.html"],
    ]
    for words in commands:
        done = CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False)
        assert done.exit_code == 0, (words, done.output)
    assert any(before.values()) and pictures(run) == before


@EVERY_RELEASE
def test_what_was_paid_for_is_still_in_the_ledger(stored):
    path = stored / "run" / LEDGER_FILE
    with closing(sqlite3.connect(path)) as database:
        entries = dict(database.execute("SELECT key, value FROM entries"))
    with closing(Ledger(path)) as ledger:
        assert entries and all(ledger.get(key) == value for key, value in entries.items())


@only("0.2.0")
def test_written_chains_variants_tasks_and_a_replaced_run(stored):
    run = stored / "run"
    rows = jsonl_rows(run, "shards/*/*.jsonl").values()
    assert {(row["source"], row["judged_by"]) for row in rows} == {
        *((source, "critic") for source in ("openstax", "design", "variants")),
        ("tasks", "generator"),
    }
    assert interleave.report(run).decisions.pairs
    (replaced,) = run.glob("replaced/*")
    assert interleave.export(replaced, "jsonl", stored / "jsonl").rows == 1


@only("0.2.0")
def test_the_ledger_and_the_kept_source_pictures_give_every_picture_again(stored, no_model):
    run = stored / "run"
    before = pictures(run)
    shutil.rmtree(run / "images")
    summary = interleave.render(run, base_url=no_model.base_url)
    assert summary.complete == summary.chains and summary.made.keys() == {"file", "markup", "spec"}
    specs = (
        {name: [it.spec for it in own] for name, own in e.items()} for e in (before, pictures(run))
    )
    assert next(specs) == next(specs)


@only("0.2.0")
def test_the_sheet_the_export_and_the_other_commands_files(stored, no_model):
    run, verdicts = stored / "run", stored / "verdicts.jsonl"
    (run / "reviews.sqlite").unlink()
    interleave.review_import(run, stored / "sheet.csv", reviewer="ann")
    overall = interleave.review_summary(run).overall
    assert (overall.judged, overall.accepted) == (6, 5)

    for folder in "export", "fresh":
        interleave.export(run, "jsonl", stored / folder)
    assert contents(stored / "export") == contents(stored / "fresh")

    interleave.check(stored / "chains.jsonl", verdicts, model=MODEL, base_url=no_model.base_url)
    assert json.loads(verdicts.read_bytes())["accepted"]
    assert read_calibration(stored / "calibration/calibration.json").real_images == 3
    contests = (stored / "contests/contests.jsonl").read_bytes().splitlines()
    assert contests and all(Contest.model_validate_json(each).answers for each in contests)


@only("0.2.0")
def test_the_evaluation_comes_again_from_its_stored_replies(stored, no_model):
    folder = stored / "evaluation"
    before = json.loads((folder / "evaluation.json").read_bytes())
    done = evaluate(stored / "run", folder, no_model.base_url)
    assert done.endings == before["endings"] == {"answer": 2}
    assert done.model_dump(mode="json")["scores"] == before["scores"]


@only("0.2.0-comparison")
def test_the_comparison(stored):
    arms = json.loads((stored / "comparison/comparison.json").read_bytes())["arms"]
    for arm in arms:
        arm["evaluation"] |= {"page": "index.html", "marks": ()}  # These two are never stored.
    assert [row[3] for row in Comparison(arms=arms).table()[1:3]] == ["interleaved", "answers"]


@pytest.mark.parametrize(
    ("stored", "name"),
    [("0.1.0", "training"), ("0.2.0-comparison", "comparison/interleaved-0/training")],
    indirect=["stored"],
)
def test_the_adapter(stored, name):
    training = stored / name
    AutoTokenizer.from_pretrained(BASE).save_pretrained(training / "adapter")
    assert read_record(training).losses
    tuned, base = (
        LeapModel(name).log_likelihoods("Add 1 and 2.", None, ["It is 3."])
        for name in (str(training), BASE)
    )
    assert tuned != base
