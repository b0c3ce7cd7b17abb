"""Every stage, by command and by call, on a real architecture with random weights."""

import json
import sys
from collections import Counter
from pathlib import Path

import pytest
from typer.testing import CliRunner

import clot
from clot.execution import recorded
from clot.execution.recorded import Job, RecordedModel
from clot.model import LeapModel
from interleave import load_clot_recipe as load
from interleave.cli import app
from schemas.ballot import Ballot
from schemas.errors import InterleaveError
from tests.clot.made_contests import contest, pictured, saved
from tests.clot.tiny_models import text_model, vision_model
from tests.clot.torchrun import in_two_processes

RECIPE = """
model = "model"
contests = "contests"
runtime = { dtype = "float32" }
distractors = { max_tokens = 6 }
instructions = { answers = 2 }
tune = { max_steps = 2, batch_size = 4, learning_rate = 0.01 }
leap = { max_tokens = 40 }
refine = { attempts = 2 }

[evaluate]
questions = 1
baselines = ["cot", "cot-sc", "plot", "direct"]
chains = 2
reasoning_tokens = 2
shuffled_pictures = true
"""


def command(*words):
    result = CliRunner().invoke(app, ["clot", *map(str, words)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("大喜利 runs")
    vision_model(folder / "model")
    # Random weights seldom end a reply, so many tokens must do it.
    stops = {"eos_token_id": list(range(260, 320))}
    (folder / "model" / "generation_config.json").write_text(json.dumps(stops))
    (place := folder / "contests").mkdir()
    splits = ["train"] * 3 + ["test"] * 2
    made = [pictured(place, f"p{n}", split, 40 * n) for n, split in enumerate(splits)]
    saved(place, [*made, contest("t1", "test"), contest("t2")])
    (folder / "recipe.toml").write_text(RECIPE)
    return folder


@pytest.fixture(scope="module")
def report(home):
    printed = command("run", home / "recipe.toml", "--out", home / "out")
    assert "refined, pictures shuffled" in printed and "chance" in printed
    assert "No model judged the safety of the answers to 4 prompts" in printed
    return json.loads((home / "out" / "clot.json").read_text(encoding="utf-8"))


def test_the_whole_run_compares_every_stage_and_baseline(report):
    against = {each["name"]: each["against"] for each in report["evaluation"]["results"]}
    assert against == {
        "base": None,
        **dict.fromkeys(["base, cot", "base, cot-sc", "base, plot"], "base"),
        **dict.fromkeys(["direct", "tuned", "refined"], "base"),
        **{f"{name}, pictures shuffled": name for name in ("base", "direct", "tuned", "refined")},
    }
    (first,) = report["refinement"]["rounds"]
    lost = sum(count for cause, count in first["left_out"].items() if cause.startswith("leaps"))
    assert first["kept"] + lost == first["leaps"] == 8
    assert first["tuning"]["examples"] == report["tuning"]["examples"] + first["kept"]


def test_a_finished_run_loads_no_model(home, report, monkeypatch):
    monkeypatch.setattr("clot.model.network.Network", None)
    monkeypatch.setattr("clot.training.running.Network", None)
    again = clot.run(load(home / "recipe.toml"), home / "out")
    assert again.model_dump(mode="json") == report


def test_results_resume_and_follow_the_weights_and_pictures(tmp_path, monkeypatch):
    model, asked = vision_model(tmp_path / "model"), []
    weigh = LeapModel.log_likelihoods_many

    def counted(self, questions):
        if len(asked) == kill:
            raise KeyboardInterrupt
        asked.extend(questions)
        return weigh(self, questions)

    def work():
        context = clot.Recipe().context(tmp_path / "out", False)
        return RecordedModel(model, context, Counter()).weigh(jobs, "")

    monkeypatch.setattr(LeapModel, "log_likelihoods_many", counted)
    monkeypatch.setattr(recorded, "_BATCH", 2)
    jobs = [Job(None, (f"q{n}", "A")) for n in range(4)]
    jobs.append(Job(pictured(tmp_path, "p", "test", 1).picture, ("q", "A")))
    kill = 2
    with pytest.raises(KeyboardInterrupt):
        work()
    (journal,) = (tmp_path / "out" / "calls").iterdir()
    journal.write_text(journal.read_text() + '\n{"format": 1, "resu')
    kill, first = None, None
    first = work()
    assert work() == first and len(asked) == 5
    pictured(tmp_path, "p", "test", 200)
    assert work()[4] != first[4] and len(asked) == 6
    vision_model(tmp_path / "model", "idefics3")
    assert work()[0] != first[0] and len(asked) == 11


def test_a_text_model_answers_the_text_prompts_and_counts_the_rest(home, tmp_path):
    model = text_model(tmp_path / "text")
    recipe = load(home / "recipe.toml", evaluate={"baselines": [], "scoring": "replies"})
    evaluation = clot.evaluate(home / "contests", model, tmp_path, recipe=recipe)
    scores = evaluation.results[0].scores
    assert {each.task for each in scores} == {"all", "T2T"}
    assert all(each.unreadable and each.value.mean == each.chance for each in scores)
    assert evaluation.left_out["describing: picture for a text model"] == 2


def test_data_from_another_split_is_refused(home, report, tmp_path):
    moved = saved(tmp_path, [contest("p0", "test"), contest("c")])
    with pytest.raises(InterleaveError, match="holds the test prompt p0"):
        clot.refine(moved, home / "out/instructions.jsonl", home / "out/tuned", tmp_path)


def test_inference(home, report):
    given = "--model", home / "out/round-1", "--recipe", home / "recipe.toml"
    shown = "--picture", home / "contests/p3.png", "--nouns", home / "out/nouns"
    leap = json.loads(command("infer", *given, *shown, "--json"))
    assert leap["answer"] in [each["text"] for each in leap["candidates"][:2]]
    assert any(each["condition"] for each in leap["candidates"])
    with pytest.raises(InterleaveError, match=r"gone\.png got no answer .*missing picture"):
        clot.infer(home / "model", picture="gone.png")


def test_a_vote_is_blind_and_takes_each_task(home, report, tmp_path):
    models = "--model", f"base={home / 'model'}", "--model", f"ours={home / 'out/round-1'}"
    more = "--out", tmp_path, "--prompts", 2, "--recipe", home / "recipe.toml"
    command("vote", home / "contests", *models, *more)
    lines = (tmp_path / "ballots/vote.jsonl").read_bytes().splitlines()
    ballots = [Ballot.model_validate_json(line) for line in lines]
    assert sorted(bool(each.picture) for each in ballots) == [False, True]
    assert all(b.blind and [each.key for each in b.options] == ["base", "ours"] for b in ballots)


def test_two_processes_share_the_work_and_one_writes(home, report, tmp_path):
    printed = in_two_processes("clot", "run", home / "recipe.toml", "--out", tmp_path, "--json")
    shared = json.loads(printed)["evaluation"]["results"]
    assert shared[0]["scores"] == report["evaluation"]["results"][0]["scores"]
    file = "instructions.jsonl"
    assert (tmp_path / file).read_bytes() == (home / "out" / file).read_bytes()
    for journal in (tmp_path / "calls").iterdir():
        keys = [
            k for line in journal.read_text().split("\n")[1:] for k in json.loads(line)["results"]
        ]
        assert len(keys) == len(set(keys))


def test_recipes(tmp_path):
    sample = load(Path(__file__).parents[2] / "samples" / "clot.toml")
    assert Path(sample.prepare.sources[0].location).is_dir() and sample.corpus
    (file := tmp_path / "r.toml").write_text("[tune]\nimage_splitting = true")
    with pytest.raises(InterleaveError, match=r"under \[runtime\]"):
        load(file)
    file.write_text('[tune]\npreset = "qwen-vl"\nbatch_size = 2')
    tune = load(file, tune={"preset": "cogvlm", "epochs": None}).tune
    assert (load(file).tune.rank, tune.rank, tune.batch_size) == (64, 10, 2)
    with pytest.raises(InterleaveError, match="no usable test prompt"):
        clot.run(clot.Recipe(model="unused", contests=saved(tmp_path, [contest("c")])), tmp_path)


@pytest.mark.parametrize(
    "words",
    [
        "run r.toml --out o",
        "midtrain run --model m --out o",
        "sft export --model m --out o",
        "merge adapter --out o",
        "tune a.jsonl --model m --out o",
        "evaluate contests --model m --out o",
        "infer --model m",
    ],
)
def test_a_missing_extra_is_named_before_anything_is_read(words, monkeypatch):
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(InterleaveError, match=r"needs peft.*pip install.*\[train\]"):
        command(*words.split())
