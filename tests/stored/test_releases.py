"""What each release stored opens whole. A new format adds an archive here, and changes none.

An archive holds a rendered run of the samples, with one of four verdicts a rejection, and a
mid-trained adapter without the copy of its base's tokenizer. The run's sources are gone.
A second archive holds a run with a `[plan]` table and decision samples.
"""

import json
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
from interleave.cli import app
from interleave.publishing.publish import publish, republish
from interleave.publishing.run_folder import stored_recipe
from interleave.storage.corpus import read_corpus
from interleave.storage.ledger import LEDGER_FILE, Ledger
from interleave.storage.reviews import Change, Review, save_reviews
from schemas.tagged import parse_tagged

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(params=["0.1.0"])
def stored(request, tmp_path):
    with ZipFile(Path(__file__).with_name(f"{request.param}.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_the_run_its_verdicts_and_its_pictures(stored):
    run = stored / "run"
    report = interleave.report(run)
    assert (report.documents, report.accepted, len([*interleave.outcomes(run)])) == (15, 12, 15)
    judged = interleave.review_summary(run).overall
    assert (judged.judged, judged.accepted) == (4, 3)
    for name in "trl", "chains", "jsonl":
        assert interleave.export(run, name, stored / name).rows == 12


def test_the_corpus_gives_the_stored_shards_again(stored):
    run = stored / "run"
    (shard,) = run.glob("shards/*/*.jsonl")
    written, report = shard.read_bytes(), interleave.report(run)
    shard.unlink()
    publish(run, stored_recipe(run), report.spent, (), ())
    assert shard.read_bytes() == written
    assert all(parse_tagged(json.loads(row)["text"]) for row in written.splitlines())


@pytest.mark.parametrize("stored", ["0.1.0-decisions"], indirect=True)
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


def test_the_commands_show_every_outcome_and_keep_every_picture(stored):
    run = stored / "run"
    commands = [["show", run, each.id] for each in interleave.outcomes(run)]
    commands += [
        ["report", run],
        ["render", run],
        ["review-export", run, "--out", stored / "a.html"],
    ]
    for words in commands:
        done = CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False)
        assert done.exit_code == 0, (words, done.output)
    assert interleave.export(run, "hf", stored / "hf").rows == 12


def test_what_was_paid_for_is_still_in_the_ledger(stored):
    path = stored / "run" / LEDGER_FILE
    with closing(sqlite3.connect(path)) as database:
        entries = dict(database.execute("SELECT key, value FROM entries"))
    with closing(Ledger(path)) as ledger:
        assert entries and all(ledger.get(key) == value for key, value in entries.items())


def test_the_adapter(stored):
    training = stored / "training"
    AutoTokenizer.from_pretrained(BASE).save_pretrained(training / "adapter")
    assert read_record(training).losses
    tuned, base = (
        LeapModel(name).log_likelihoods("Add 1 and 2.", None, ["It is 3."])
        for name in (str(training), BASE)
    )
    assert tuned != base
