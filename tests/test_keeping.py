"""What a rerun may do to a folder's accepted chains, to its rejections and to its splits."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from zipfile import ZipFile

import pytest

import interleave
from bench.common import SAMPLES
from interleave.publishing.publish import publish
from interleave.publishing.run_folder import stored_recipe
from interleave.running.selection import run_documents
from interleave.running.splits import Sections
from interleave.storage.corpus import read_corpus, rebuild_corpus
from interleave.storage.ledger import Spend
from interleave.storage.reviews import Change, Review, save_reviews
from interleave.storage.shards import split_of
from interleave.writing.variants import variant
from schemas.document import Block
from schemas.errors import InterleaveError
from schemas.outcome import Outcome
from schemas.tagged import review_key
from tests.roles import role_of
from tests.samples import answered
from tests.servers import failure, mock_server
from tests.writing import made
from tests.writing.test_runs import numbered, own_chain

ROOT = SAMPLES.parent
BOOK = {"kind": "openstax", "location": str(SAMPLES)}
DESIGN = {"kind": "design", "location": str(ROOT / "design")}
PAPER = {"kind": "arxiv", "location": str(ROOT / "paper")}
TASKS = {"kind": "tasks", "location": "navigation"}


@pytest.fixture
def server():
    def handler(request):
        if mock.fails and role_of(request) == "write":
            return failure(400, "no")
        return answered(request)

    with mock_server(handler) as mock:
        mock.fails = False
        yield mock


@pytest.fixture
def go(server, tmp_path):
    def run(*sources, replace=False, model=(), out="run", **tables):
        model = {"name": server.model, "base_url": server.base_url} | dict(model)
        recipe = interleave.Recipe(
            sources=sources, model=model, gates={"planted_faults": 0}, **tables
        )
        return interleave.run(recipe, tmp_path / out, replace=replace)

    return run


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


def unpacked(release, folder):
    with ZipFile(Path(__file__).parent / f"stored/{release}.zip") as archive:
        archive.extractall(folder)
    return folder / "run"


@pytest.fixture
def released(tmp_path):
    return unpacked("0.1.0", tmp_path)


def rows(folder):
    """By id, each with its split."""
    return {
        row["id"]: row | {"split": file.name.partition("-")[0]}
        for file in folder.glob("shards/*/*.jsonl")
        for row in map(json.loads, file.read_text("utf-8").splitlines())
    }


def files(folder):
    kept = [*folder.glob("shards/*/*"), *folder.glob("re*.json"), folder / "corpus.sqlite"]
    return {each: each.read_bytes() for each in kept}


def copied(source, to):
    return source | {"location": str(shutil.copytree(source["location"], to))}


def judge(folder, name, verdict):
    text = review_key(interleave.show(folder, name).chain)
    save_reviews(folder, [Change(text, "ann", Review(verdict=verdict))])


def test_another_source_or_no_model_is_refused_before_a_request(go, out, server):
    go(BOOK)
    before, shipped, asked = files(out), rows(out), len(server.requests)
    for other in DESIGN, BOOK | {"chapters": [1]}:
        with pytest.raises(InterleaveError, match=r"do not give.*--replace"):
            go(other)
    with pytest.raises(InterleaveError, match="names no model"):
        interleave.run(f"openstax:{SAMPLES}", out)
    assert files(out) == before and len(server.requests) == asked

    report = go(DESIGN, replace=True)
    assert {each["source"] for each in rows(out).values()} == {"design"}
    assert rows(out / report.replaced.folder) == shipped
    assert interleave.report(out / report.replaced.folder).accepted == len(shipped)


def test_growing_and_moving_need_no_flag_and_move_no_chain(go, out, tmp_path):
    half = {"shards": {"validation_share": 0.5}}
    go(BOOK | {"chapters": [1]}, **half)
    assert go(BOOK, copied(DESIGN, tmp_path / "one"), **half).replaced is None
    before = {each["text"]: each["split"] for each in rows(out).values()}
    shutil.rmtree(tmp_path / "one")
    assert go(BOOK, copied(DESIGN, tmp_path / "two"), **half).replaced is None
    assert {each["text"]: each["split"] for each in rows(out).values()} == before
    assert any("design:two" in name for name in rows(out))
    assert not (out / "replaced").exists()


def test_failed_requests_take_no_chain_away(go, out, server):
    go(BOOK)
    before, server.fails = files(out), True
    for replace, said in (False, "did not make again"), (True, "no chain was accepted"):
        with pytest.raises(InterleaveError, match=said):
            go(BOOK, model={"version": "2"}, replace=replace)
    assert files(out) == before
    server.fails = False
    assert go(BOOK, model={"version": "2"}).accepted == len(rows(out)) > 0


def test_failed_requests_take_no_chain_of_a_moved_source_away(go, server, tmp_path):
    go(DESIGN)
    server.fails = True
    with pytest.raises(InterleaveError, match="did not make again"):
        go(copied(DESIGN, tmp_path / "moved"), model={"version": "2"})


@pytest.mark.parametrize(
    ("cause", "change"),
    [
        ("budget", {"model": {"version": "2"}, "budget": {"tokens": 1}}),
        ("batch", {"model": {"version": "2", "batch": "files"}}),
        ("batch", {"model": {"version": "2", "batch": "files"}, "replace": True}),
    ],
)
def test_the_shards_stay_while_a_rerun_waits(go, out, cause, change):
    first, before = go(BOOK, quotas={"openstax": 3}), files(out)
    report = go(BOOK, quotas={"openstax": 3}, **change)
    assert f"waiting/{cause}" in {each.cause for each in report.causes}
    assert report.earlier_chains == first.accepted == 3 and files(out) == before


@pytest.mark.parametrize("harm", [lambda file: file.write_text("<"), Path.unlink])
def test_a_source_that_broke_takes_no_chain_away(go, out, tmp_path, harm):
    book = copied(BOOK, tmp_path / "book")
    first, before = go(book), files(out)
    harm(tmp_path / "book/modules/m10002/index.cnxml")
    with pytest.raises(InterleaveError, match="m10002"):
        go(book)
    assert files(out) == before
    report = go(book, replace=True)
    assert report.accepted and report.accepted + report.replaced.chains >= first.accepted


def test_a_design_that_is_gone_takes_no_chain_away(go, tmp_path):
    designs = copied(DESIGN, tmp_path / "designs")
    go(designs)
    next((tmp_path / "designs").rglob("0001*.md")).write_text("")
    with pytest.raises(InterleaveError, match="did not make again"):
        go(designs)


@pytest.mark.parametrize(
    "change", [{"limit": 2}, {"quotas": {"openstax": 2}}, {"screen": {"licences": ["restricted"]}}]
)
def test_a_narrower_recipe_goes_through_and_keeps_what_left(go, out, change):
    go(BOOK)
    before = rows(out)
    report = go(BOOK, **change)
    assert report.accepted <= 2
    assert rows(out) | rows(out / report.replaced.folder) == before
    assert go(BOOK, **change).replaced is None


def test_a_released_runs_decision_samples_are_set_aside_with_its_chains(go, tmp_path):
    def samples(folder):
        return {each.name: each.read_bytes() for each in folder.glob("decisions/*/*.jsonl")}

    before = samples(released := unpacked("0.1.0-decisions", tmp_path))
    (released / "ledger.sqlite").touch()  # The stored copy leaves it out.
    report = go(BOOK, replace=True, limit=1)
    assert before and samples(released / report.replaced.folder) == before


def test_a_released_run_is_replaced_only_once_the_cost_is_told(go, released, server):
    before, shipped = files(released), rows(released)
    priced = {"input_price": 2, "output_price": 10}
    with pytest.raises(
        InterleaveError, match=r"12 accepted chains of release 0\.1\.0.*about 0\.\d"
    ):
        go(BOOK, DESIGN, model=priced)
    assert files(released) == before and not (server.requests or server.probes)
    report = go(BOOK, DESIGN, model=priced, replace=True)
    assert rows(released / report.replaced.folder).keys() == shipped.keys()
    again = rows(released).values()
    sections = {each["section"] for each in again if each["source"] == "design"}
    assert sections == {"design:design:docs/design/0001-leases.md"}
    go(BOOK, DESIGN, PAPER, model=priced)


@pytest.mark.parametrize("folder", ["design", "renamed"])
def test_a_rejection_follows_a_passage_to_another_id_and_text(go, released, tmp_path, folder):
    judge(released, "leases.md#3", "reject")
    go(BOOK, replace=True)  # For a while the run does not hold the design at all.
    design = copied(DESIGN, tmp_path / folder)
    report = go(BOOK, design)
    name = f"design:{folder}:docs/design/0001-leases.md#1"
    assert interleave.show(released, name).chain and name not in rows(released)
    assert "review/held" in {each.cause for each in report.causes}
    judge(released, name, "accept")
    go(BOOK, design)
    assert name in rows(released)


def test_a_rejection_follows_a_problem_and_holds_no_other(out, monkeypatch):
    documents = numbered(3)
    made.run(out, monkeypatch, documents[:2], write=own_chain)
    judge(out, "book:100", "reject")
    renamed = [each.model_copy(update={"id": f"other:{n}"}) for n, each in enumerate(documents)]
    settings = {"model": {"version": "2"}, "quotas": {"openstax": 2}}
    made.run(
        out, monkeypatch, renamed, settings, write=lambda t: own_chain(t).replace("How", "So how")
    )
    assert rows(out).keys() == {"other:1", "other:2"}


def twin(number, split, ending=""):
    """One problem, with another solution and under another title."""
    titles = (f"title {number} {n}" for n in range(99))
    return made.document(
        Block(kind="text", text=f"{made.PROBLEM} {ending}", part="problem"),
        Block(kind="text", text=f"Way <{number}> of {number * 7} gives 4 m.", part="solution"),
        id=f"book:{number}",
        section=next(each for each in titles if split_of(each, 0.5) == split),
    )


def test_twins_share_a_split_in_a_run_in_its_exports_and_across_runs(out, monkeypatch, tmp_path):
    def run(folder, documents, **more):
        settings = {"shards": {"validation_share": 0.5}} | more
        made.run(folder, monkeypatch, documents, settings, write=own_chain)
        return [each["split"] for each in rows(folder).values()]

    first = [twin(100, "validation"), twin(101, "train", "Round it.")]
    assert run(out, first) == ["validation"] * 2
    assert run(out, [twin(102, "train"), *first]) == ["validation"] * 3
    interleave.export(out, "jsonl", tmp_path / "export")
    assert {each.parent.name for each in (tmp_path / "export").rglob("part-*")} == {"validation"}
    later = run(tmp_path / "later", [twin(103, "train")], screen={"earlier_runs": [out]})
    assert later == ["validation"]


def test_an_export_of_two_runs_leaves_out_a_twin_in_the_other_split(monkeypatch, tmp_path):
    settings = {"shards": {"validation_share": 0.5}}
    for name, document in {"a": twin(100, "train"), "b": twin(101, "validation", "Go.")}.items():
        made.run(tmp_path / name, monkeypatch, [document], settings, write=own_chain)
    with read_corpus(tmp_path / "b") as corpus:
        seed = corpus.at(0)
    posed = variant(seed, 1, "A ramp rises 3 m over 5 m of its length. How long is its base?")
    steps = [each.model_copy(update={"text": each.text[::-1]}) for each in seed.chain.steps]
    written = {"chain": seed.chain.with_steps(steps), "tokens": 9}
    with rebuild_corpus(tmp_path / "b") as corpus:
        corpus.put(0, seed)
        corpus.put(1, Outcome.of(posed).model_copy(update=written))
    assert publish(tmp_path / "b", stored_recipe(tmp_path / "b"), Spend(), (), ()).accepted == 2
    interleave.export([tmp_path / "a", tmp_path / "b"], "jsonl", tmp_path / "export")
    assert {each.parent.name for each in (tmp_path / "export").rglob("part-*")} == {"train"}


def test_a_problem_with_twins_in_both_splits_is_in_neither():
    def problem(first, split):
        text = " ".join(
            f"w{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(first, first + 100)
        )
        blocks = (Block(kind="text", text=text, part="problem"),)
        return twin(first, split).model_copy(update={"blocks": blocks})

    sections, ends = Sections(0.5), [problem(0, "train"), problem(36, "validation")]
    assert [sections.of(each) for each in ends] == [each.section for each in ends]
    assert sections.of(problem(18, "train")) is None


def test_a_limit_takes_from_each_source_in_turn():
    def taken(limit, **tables):
        recipe = interleave.Recipe(sources=[BOOK, TASKS, PAPER, DESIGN], limit=limit, **tables)
        return {each.id: each.source for each in run_documents(recipe)}

    four, ten = taken(4), taken(10)
    assert sorted(four.values()) == ["arxiv", "design", "openstax", "tasks"]
    counts = Counter(ten.values())
    assert four.keys() < ten.keys() and len(ten) == 10
    assert counts["openstax"] - counts["tasks"] in (0, 1)
    assert taken(10, quotas={"openstax": 50}).keys() == ten.keys()
    assert Counter(taken(10, quotas={"tasks": 1}).values())["tasks"] == 1


@pytest.mark.parametrize("name", ["schemas.py", "gates.py", "clot.py", "sources/__init__.py"])
def test_a_users_module_that_hides_ours_is_named(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    (tmp_path / "job.py").write_text("import interleave")
    done = subprocess.run([sys.executable, tmp_path / "job.py"], capture_output=True, text=True)
    assert f"{name.partition('/')[0]} hides Interleave's own package" in done.stderr


CONTROLS = "<|im_end|>", "<|endoftext|>", "<IMG_CONTEXT>", "</box>"


def test_control_tokens_and_credentials_reach_no_server_shard_or_export(go, server, tmp_path):
    design = copied(DESIGN, tmp_path / "design")
    secrets = "hunter2Zq81x", "9f8Kq2LmZx71Pa", "eyJhbGciOi9xQ7Lm2Zp"
    prose = "Log in with password: {} and api_key={} or Authorization: Bearer {} today."
    quoted = " and ".join(f"`{each}`" for each in CONTROLS)
    with next((tmp_path / "design").rglob("0001*.md")).open("a") as file:
        file.write(f"\n\n{prose.format(*secrets)} A job ends at {quoted}.\n")
    assert go(design).accepted
    sent = json.dumps(server.requests)
    assert "A job ends at" in sent and "Log in with" in sent
    assert not [each for each in (*CONTROLS, *secrets) if each in sent]
    stored = b"".join(files(tmp_path / "run").values())
    assert not [each for each in secrets if each.encode() in stored]


def test_a_released_run_is_republished_without_raw_control_tokens(tmp_path):
    released = unpacked("0.1.0-decisions", tmp_path)
    with read_corpus(released) as corpus:
        outcomes = [pair for pair in corpus.placed() if pair[1].chain]
    with rebuild_corpus(released) as corpus:
        for place, each in outcomes:
            steps = (
                step.model_copy(update={"text": f"{step.text} {' '.join(CONTROLS)}"})
                if step.tag == "DECISION"
                else step
                for step in each.chain.steps
            )
            corpus.put(place, each.model_copy(update={"chain": each.chain.with_steps(steps)}))
    publish(released, stored_recipe(released), Spend(), (), ())
    for name in "jsonl", "chains":
        interleave.export(released, name, tmp_path / name)
    for folder in (
        released / "shards",
        released / "decisions",
        tmp_path / "jsonl",
        tmp_path / "chains",
    ):
        text = "".join(each.read_text("utf-8") for each in folder.rglob("*.jsonl"))
        assert "<|im_end| >" in text and not [each for each in CONTROLS if each in text]
