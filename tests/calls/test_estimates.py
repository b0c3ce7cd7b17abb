"""Estimates of the sample book. A loopback server replays model-written replies."""

import json
from collections import Counter
from importlib import import_module

import numpy as np
import pytest
from typer.testing import CliRunner

import interleave
from bench.common import SAMPLES
from interleave.cli import app
from interleave.estimating.guesses import Figures
from interleave.estimating.printing import print_estimate
from interleave.estimating.projection import COLUMNS, project
from interleave.estimating.summarising import summarise
from interleave.estimating.survey import Shelf, Survey
from interleave.publishing.publish import shipped
from interleave.recipes.selection import QuotaSettings
from tests.calls.commands import PRICES
from tests.roles import role_of
from tests.samples import SOURCE, answered
from tests.servers import failure, mock_server


@pytest.fixture
def chat():
    with mock_server(answered) as server:
        yield server


def recipe(chat, model=None, **tables):
    served = {"name": chat.model, "base_url": chat.base_url, "retries": 0} | PRICES | (model or {})
    sources = [{"kind": "openstax", "location": str(SAMPLES)}]
    return interleave.Recipe.model_validate({"sources": sources, "model": served} | tables)


def test_without_a_pilot_nothing_is_called_and_shortfalls_are_told(chat, capsys):
    tables = {"quotas": {"openstax": 50, "arxiv": 5, "decisions": 100}, "budget": {"tokens": 100}}
    estimate = interleave.estimate(recipe(chat, **tables))
    assert not chat.heads
    assert estimate.cost.low < estimate.cost.likely < estimate.cost.high
    assert [each.quota for each in estimate.shortfalls] == ["openstax", "arxiv", "decisions"]
    print_estimate(estimate)
    printed = capsys.readouterr().out
    assert "arxiv falls about 5 short" in printed
    assert "Rendering is a guess" in printed
    assert "stop early, at budget.tokens" in printed


def test_the_run_reuses_the_pilot_and_a_whole_pilot_is_exact(chat, tmp_path):
    tables = {"gates": {"planted_faults": 0}}
    small = interleave.estimate(recipe(chat, **tables), tmp_path, pilot=5)
    assert small.piloted == 5 and small.pilot_spend.requests == len(chat.requests + chat.probes)
    report = interleave.run(recipe(chat, **tables), tmp_path)
    assert len({json.dumps(each) for each in chat.requests}) == len(chat.requests)
    assert small.cost.low <= report.cost <= small.cost.high
    batched = recipe(chat, {"batch": "api", "batch_discount": 0.5}, **tables)
    whole = interleave.estimate(batched, tmp_path, pilot=100)
    assert (whole.pilot_spend.requests, whole.seconds) == (0, None)
    assert set(dict(whole.prompt_tokens).values()) == {report.prompt_tokens}
    assert whole.accepted.likely == report.accepted
    steps = [step for each in shipped(tmp_path) for step in each.chain.steps]
    assert whole.drawings.likely == sum(it.tag == "IMAGE" and not it.figure for it in steps) > 0
    assert whole.cost.likely == pytest.approx(report.cost / 2, abs=1e-6)


def test_a_pilot_prices_the_critic_apart_and_foresees_the_planted_faults(chat, tmp_path):
    with mock_server(answered) as other:
        dear = {"input_price": 50, "output_price": 200}
        settings = recipe(chat, critic={"name": other.model, "base_url": other.base_url} | dear)
        whole = interleave.estimate(settings, tmp_path, pilot=100)
        paid = len(other.requests)
        report = interleave.run(settings, tmp_path)
    assert len(other.requests) - paid == 10
    assert "critic" not in map(role_of, chat.requests)
    assert whole.requests.likely == pytest.approx(len(chat.requests + other.requests), abs=1)
    assert whole.cost.likely == pytest.approx(report.cost, rel=0.03)


@pytest.mark.parametrize(
    ("model", "tables", "is_dearer"),
    [
        ({"sees": False}, {}, False),
        ({"batch": "files", "batch_discount": 0.5}, {}, False),
        ({"reasoning_tokens": 4000}, {}, True),
        ({}, {"writer": {"triage": False}}, True),
        ({}, {"gates": {"planted_faults": 0}}, False),
        ({}, {"gates": {"direct_test": 4}}, True),
        ({}, {"critic": {"name": "dear", "input_price": 20, "output_price": 50}}, True),
    ],
)
def test_a_guess_follows_each_setting_that_costs(chat, model, tables, is_dearer):
    usual = interleave.estimate(recipe(chat)).cost.likely
    ratio = interleave.estimate(recipe(chat, model, **tables)).cost.likely / usual
    assert ratio > 1.05 if is_dearer else ratio < 0.95


def test_generated_tasks_are_free_and_certain(chat, tmp_path):
    tasks = recipe(chat, sources=[{"kind": "tasks", "location": "navigation"}], quotas={"tasks": 6})
    for estimate in interleave.estimate(tasks), interleave.estimate(tasks, tmp_path, pilot=3):
        assert set(dict(estimate.accepted).values()) == {6}
        assert (estimate.cost.high, estimate.requests.high, estimate.shortfalls) == (0, 0, ())
    assert not chat.heads


def test_with_no_model_nothing_is_paid_and_only_pictured_documents_yield():
    estimate = interleave.estimate(SOURCE)
    assert (estimate.requests.high, estimate.tokens.high, estimate.cost) == (0, 0, None)
    assert 0 < estimate.accepted.high <= 5 and "No model is named" in " ".join(estimate.notes)


def test_a_pilot_without_replies_is_an_error(tmp_path):
    with mock_server(lambda body: failure(500, "Oops")) as chat:
        with pytest.raises(interleave.InterleaveError, match=r"no reply.*Oops"):
            interleave.estimate(recipe(chat), tmp_path, pilot=2)
        with pytest.raises(interleave.InterleaveError, match="--out"):
            interleave.estimate(recipe(chat), pilot=2)


def test_a_quota_spares_the_time_of_reading_the_rest(chat):
    shelf = Shelf(documents=1000)
    shelf.add("example", Figures(1, 1, 1, 1, 1, 1, 1, 0.5), 1000)
    found = Survey({"openstax": shelf}, seconds=1000, left_out=Counter())
    estimate = summarise(recipe(chat, quotas={"openstax": 100}), found, None)
    assert estimate.seconds.likely == pytest.approx(200, rel=0.05)


def test_a_few_documents_stand_for_the_rest(chat, tmp_path, monkeypatch):
    rows = (
        {"problem": f"Ship {n} sails {n * n} km. " * (n % 7 + 1), "solution": "It is far. " * 9}
        for n in range(300)
    )
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    table = {"kind": "table", "location": str(tmp_path), "licence": "MIT"}
    job = recipe(chat, sources=[table], quotas={"table": 1000})
    whole = interleave.estimate(job)
    monkeypatch.setattr(import_module("interleave.estimating.survey"), "_GUESSED", 20)
    sampled = interleave.estimate(job)
    assert (sampled.eligible, sampled.accepted) == (whole.eligible, whole.accepted)
    assert 0 < abs(sampled.prompt_tokens.likely / whole.prompt_tokens.likely - 1) < 0.05


def test_the_tasks_of_a_large_job_are_not_made_to_be_counted(chat):
    given = [{"kind": "openstax", "location": str(SAMPLES)}, {"kind": "tasks", "location": "die"}]
    assert interleave.estimate(recipe(chat, sources=given, limit=10**5)).documents == 10**5


def test_the_command_prints_json():
    done = CliRunner().invoke(app, ["estimate", SOURCE, "--limit", "3", "--json"])
    assert json.loads(done.stdout)["documents"] == 3


@pytest.mark.parametrize("quota", [None, 500])
def test_intervals_hold_the_truth(quota):
    random, count, held = np.random.default_rng(0), 2000, []
    sizes = random.lognormal(7, 0.3, count)
    took = sizes * 1.4 * random.choice([1, 2, 3], count, p=[0.85, 0.1, 0.05])
    accepted = random.random(count) < 0.6
    sent = np.searchsorted(accepted.cumsum(), quota) + 1 if quota else count
    shelf = Shelf()
    for size in sizes:
        shelf.add("example", Figures(1, size, 1, 1, 1, 1, 1, 0.3))
    for _ in range(40):
        places = random.choice(sent, 100, replace=False)
        shelf.measured = {p: Figures(1, took[p], 1, 1, 1, 1, 1, accepted[p]) for p in places}
        prompts = project(shelf, "pdf", QuotaSettings(pdf=quota), random).totals[
            1:, COLUMNS["prompt"]
        ]
        low, high = np.quantile(prompts, [0.025, 0.975]) / took[:sent].sum()
        assert high - low < (0.55 if quota else 0.25)
        held.append(low <= 1 <= high)
    assert np.mean(held) >= 0.9
