"""Estimates of the sample book. One loopback server replays plans, and another scores."""

import json
from collections import Counter

import numpy as np
import pytest
from typer.testing import CliRunner

import interleave
from bench.common import SAMPLES
from bench.load.server import load_server
from interleave.cli import app
from interleave.estimating.guesses import Figures
from interleave.estimating.printing import print_estimate
from interleave.estimating.projection import COLUMNS, project
from interleave.estimating.summarising import summarise
from interleave.estimating.survey import Shelf, Survey
from interleave.publishing.publish import shipped
from tests.calls.commands import PRICES
from tests.samples import SOURCE, planned
from tests.servers import failure, mock_server


@pytest.fixture(scope="module")
def scorer():
    with load_server() as server:
        yield server


@pytest.fixture
def chat():
    with mock_server(planned) as server:
        yield server


def recipe(scorer, chat, model=None, **tables):
    served = {"name": chat.model, "base_url": chat.base_url, "retries": 0} | PRICES | (model or {})
    return interleave.Recipe.model_validate(scorer.recipe(SAMPLES, model=served, **tables))


def test_without_a_pilot_nothing_is_called_and_shortfalls_are_told(scorer, chat, capsys):
    tables = {"quotas": {"openstax": 50, "arxiv": 5, "decisions": 100}, "budget": {"tokens": 100}}
    estimate = interleave.estimate(recipe(scorer, chat, **tables))
    assert not chat.heads
    assert estimate.cost.low < estimate.cost.likely < estimate.cost.high
    assert [each.quota for each in estimate.shortfalls] == ["openstax", "arxiv", "decisions"]
    print_estimate(estimate)
    printed = capsys.readouterr().out
    assert "arxiv falls about 5 short" in printed
    assert "Rendering is not included" in printed
    assert "stop early, at budget.tokens" in printed


def test_the_run_reuses_the_pilot_and_a_whole_pilot_is_exact(scorer, chat, tmp_path):
    small = interleave.estimate(recipe(scorer, chat), tmp_path, pilot=4)
    assert small.piloted == small.pilot_spend.requests == len(chat.requests) == 4
    report = interleave.run(recipe(scorer, chat), tmp_path)
    assert report.spent.requests == small.eligible - 4
    assert small.cost.low <= report.cost <= small.cost.high
    batched = recipe(scorer, chat, {"batch": "api", "batch_discount": 0.5})
    whole = interleave.estimate(batched, tmp_path, pilot=100)
    assert (whole.pilot_spend.requests, whole.seconds) == (0, None)
    assert set(dict(whole.prompt_tokens).values()) == {report.prompt_tokens}
    assert whole.accepted.likely == report.accepted
    steps = [step for each in shipped(tmp_path) for step in each.chain.steps]
    assert whole.drawings.likely == sum(it.tag == "IMAGE" and not it.figure for it in steps) > 0
    assert whole.cost.likely == pytest.approx(report.cost / 2, abs=1e-6)


def test_a_pilot_without_replies_is_an_error(scorer, tmp_path):
    with mock_server(lambda body: failure(500, "Oops")) as chat:
        with pytest.raises(interleave.InterleaveError, match=r"no reply.*Oops"):
            interleave.estimate(recipe(scorer, chat), tmp_path, pilot=2)
        with pytest.raises(interleave.InterleaveError, match="--out"):
            interleave.estimate(recipe(scorer, chat), pilot=2)


def test_a_quota_spares_the_time_of_reading_the_rest(scorer, chat):
    shelf = Shelf(documents=1000, tasks=["worked"] * 1000)
    shelf.guesses.extend(Figures(1, 1, 1, 1, 1, 1, 1, 0.5) * 1000)
    found = Survey({"openstax": shelf}, seconds=1000, left_out=Counter())
    estimate = summarise(recipe(scorer, chat, quotas={"openstax": 100}), found, None)
    assert estimate.seconds.likely == pytest.approx(200, rel=0.05)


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
    shelf = Shelf(tasks=["worked"] * count)
    for size in sizes:
        shelf.guesses.extend(Figures(1, size, 1, 1, 1, 1, 1, 0.3))
    for _ in range(40):
        places = random.choice(sent, 100, replace=False)
        shelf.measured = {p: Figures(1, took[p], 1, 1, 1, 1, 1, accepted[p]) for p in places}
        prompts = project(shelf, quota, random).totals[1:, COLUMNS["prompt"]]
        low, high = np.quantile(prompts, [0.025, 0.975]) / took[:sent].sum()
        assert high - low < (0.55 if quota else 0.25)
        held.append(low <= 1 <= high)
    assert np.mean(held) >= 0.9
