"""Users' own parts, quotas in tokens, several runs in one export, and what a rerun reads."""

import json
import re
import shutil
import sys

import pytest

import interleave
from bench.common import SAMPLES
from bench.load.library import write_library
from bench.load.server import body_for
from interleave import InterleaveError, Recipe
from schemas.plugins import registered
from tests.manual.pages import blocks
from tests.samples import SOURCE
from tests.servers import mock_server

TASKS = {"kind": "tasks", "location": "motion"}


@pytest.fixture(scope="module")
def model():
    with mock_server(lambda request: (200, {}, body_for(request))) as server:
        yield {"name": server.model, "base_url": server.base_url}


@pytest.fixture
def own(tmp_path, monkeypatch):
    """The working folder holds the architecture page's examples, and some cards."""
    for _, text in blocks("docs/architecture.md"):
        if named := re.match(r"# (\S+\.(?:py|toml))\n", text):
            (tmp_path / named[1]).write_text(text, encoding="utf-8")
    for name in "pears", "ropes", "kites", "wells":
        problem = " ".join(f"{name}{letter}" for letter in "abcdefghijkl")
        (tmp_path / f"{name}.txt").write_text(f"{problem}?\n\nSo {problem[::-1]}.")
    (tmp_path / "bare.txt").write_text("Add 1 and 2.")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield tmp_path
    for name in "cards", "links", "alpaca":
        sys.modules.pop(name, None)
    registered.cache_clear()


def test_a_source_a_gate_and_an_export_need_no_fork(own, model):
    recipe = interleave.load_recipe("own.toml").model_dump(exclude_unset=True)
    recipe["sources"][0]["licence"] = "MIT"
    more = {"model": model, "quotas": {"cards": 2}, "writer": {"triage": False}}
    report = interleave.run(Recipe(**recipe | more), "run")
    assert (report.sources["cards"].accepted, report.failed) == (2, 1)
    text = "[TEXT] Add 1 and 2.\n[DECISION] As https://example.org says, words do.\n[TEXT] 3."
    (own / "in.jsonl").write_text(json.dumps({"id": "a", "text": text}))
    interleave.check("in.jsonl", "checked.jsonl", recipe=Recipe(**recipe | more))
    assert "web address" in json.loads((own / "checked.jsonl").read_text())["reason"]
    interleave.export("run", "alpaca:ALPACA", "out")
    assert b'"instruction"' in next(own.glob("out/open/*/*.jsonl")).read_bytes()
    with pytest.raises(InterleaveError, match="links:lost cannot be loaded"):
        interleave.run(Recipe(**recipe | more | {"gates": {"checks": ["links:lost"]}}), "other")
    with pytest.raises(ValueError, match=r"unknown key quotas\.card;"):
        Recipe(**recipe, quotas={"card": 1})


def test_an_entry_point_gives_a_plain_name_and_the_run_opens_without_it(own, model):
    (about := own / "site/mine-1.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (about / "entry_points.txt").write_text(
        "[interleave.sources]\ncards = cards:read\n[interleave.gates]\nlinks = links:links\n"
    )
    sys.path.append(str(own / "site"))
    registered.cache_clear()
    (own / "links.py").write_text((own / "links.py").read_text().replace('"https://"', '" "'))
    sources = [{"kind": "cards", "location": ".", "licence": "MIT"}, TASKS]
    recipe = Recipe(sources=sources, quotas={"tasks": 2}, gates={"checks": ["links"]}, model=model)
    assert not interleave.run(recipe, "run").accepted
    linked = {each.source for each in interleave.outcomes("run") if each.cause == "links/url"}
    assert linked == {"cards", "tasks"}
    shutil.rmtree(about)
    registered.cache_clear()
    assert Recipe(**json.loads((own / "run/recipe.json").read_text())).sources[0].reader


def test_a_quota_in_tokens_ends_just_past_it_and_is_estimated(tmp_path):
    recipe = Recipe(sources=[TASKS], quotas={"tokens": {"tasks": 20_000, "pdf": 5}})
    report = interleave.run(recipe, tmp_path)
    tokens = [each.tokens for each in interleave.outcomes(tmp_path)]
    assert sum(tokens[:-1]) < 20_000 <= sum(tokens)
    assert report.shortfalls == {"pdf tokens": 5}
    (expected,) = interleave.estimate(recipe).sources
    assert (expected.accepted.likely, expected.corpus_tokens.likely) == (len(tokens), sum(tokens))


def test_an_estimate_has_variants_and_rendering(model):
    priced = model | {"input_price": 1, "output_price": 1}
    tables = {"sources": [{"kind": "openstax", "location": SOURCE.partition(":")[2]}]}
    plain = interleave.estimate(Recipe(**tables, model=priced))
    more = {"variants": {"per_chain": 8}, "quotas": {"variants": 10}}
    varied = interleave.estimate(Recipe(**tables, **more, model=priced))
    variants = varied.sources[-1]
    assert (variants.source, variants.accepted.likely, variants.sent.likely) == ("variants", 10, 11)
    assert varied.cost.likely > plain.cost.likely
    assert varied.corpus_tokens.likely > plain.corpus_tokens.likely + 3 * 500
    assert plain.render_cost.likely > 0
    total = plain.cost.likely + plain.render_cost.likely
    assert plain.total_cost.likely == pytest.approx(total, abs=2e-6)


def test_several_runs_export_without_twins(tmp_path):
    runs = {"a": (0, 3), "b": (0, 5), "c": (1, 2)}
    for name, (seed, count) in runs.items():
        interleave.run(Recipe(sources=[TASKS | {"seed": seed}], limit=count), tmp_path / name)
    done = interleave.export([tmp_path / name for name in runs], "chains", tmp_path / "out")
    files = (tmp_path / "out").glob("*/*/*.jsonl")
    ids = [json.loads(line)["id"] for file in files for line in file.read_bytes().splitlines()]
    assert done.rows == len(set(ids)) == 7
    assert "rows left out as twins of an earlier run's: 3" in done.notes


def test_a_run_and_its_copy_export_as_one(tmp_path, model):
    source = {"kind": "openstax", "location": str(write_library(SAMPLES, tmp_path / "book", 4))}
    interleave.run(Recipe(sources=[source], model=model), tmp_path / "run")
    shutil.copytree(tmp_path / "run", tmp_path / "copy")
    done = interleave.export([tmp_path / "run", tmp_path / "copy"], "jsonl", tmp_path / "out")
    assert done.rows == interleave.export(tmp_path / "run", "jsonl", tmp_path / "alone").rows > 0
