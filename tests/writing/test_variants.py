"""New problems from an accepted chain."""

import re
from collections import Counter

import pytest

import interleave
from interleave.audit.audited import AuditedRun
from interleave.publishing.publish import republish
from schemas.document import Block
from tests.roles import accepting, text_of
from tests.test_keeping import judge, rows, twin
from tests.writing.made import IN_WORDS, PROBLEM, SOUND, document, run

POSED = {
    "kite": "A kite on a 50 m string is above a point 30 m away. How high is the kite?",
    "mast": "A 13 m stay holds a mast, and is pegged 5 m from its foot. How tall is the mast?",
    "twin": "A kite on a 25 m string is above a point 15 m away. How high is the kite?",
    "boat": "A boat drifts 7 m while it crosses a river on a 25 m course. How wide is the river?",
}
ANSWERS = {"kite": "40 m", "mast": "12 m", "boat": "24 m"}
QUESTIONS = "\n".join(f"[QUESTION] {each}" for each in POSED.values())


def named(text):
    return next((name for name in ANSWERS if POSED[name] in text), None)


def write(text):
    if not (name := named(text)):
        return SOUND
    steps = f"[DECISION] I draw the {name}.\n[IMAGE] The {name}.\n[TEXT] It is {ANSWERS[name]}."
    return f"[QUESTION] {POSED[name]}\n{steps}\n[ANSWER] {ANSWERS[name]}"


@pytest.fixture
def go(tmp_path, monkeypatch):
    def go(settings=None, documents=(), out="run", **roles):
        usual = {"write": write, "pose": QUESTIONS}
        usual["solve"] = lambda text: f"[ANSWER] {ANSWERS[named(text)]}"
        settings = {"variants": {"per_chain": 4}} | (settings or {})
        documents = documents or [document(licence="CC-BY-SA-4.0")]
        return run(tmp_path / out, monkeypatch, documents, settings, **usual | roles)

    return go


def test_a_variant_needs_two_equal_blind_solutions_the_critic_and_no_twin(go):
    solved = Counter()

    def solve(text):
        solved[name := named(text)] += 1
        return f"[ANSWER] {'90 m' if (name, solved[name]) == ('mast', 2) else ANSWERS[name]}"

    def critic(text):
        return "[FAULT 1] twin: a ladder\n[VERDICT] reject" if "boat" in text else accepting(text)

    report, (seed, *made), asked = go(solve=solve, critic=critic)
    assert [each.cause for each in made] == ["", "blind/different", "drill/capped", "critic/twin"]
    kept = made[0].document
    assert (kept.id, kept.source, kept.form) == ("variants:book:1/1", "variants", "variant")
    assert (kept.licence, kept.section) == ("CC-BY-SA-4.0", seed.document.section)
    assert re.search("variant of .*A book", kept.attribution)
    assert report.sources["variants"].accepted == 1 and len(asked["pose"]) == 1
    assert not any("mast" in text_of(each) for each in asked["write"])
    blind = [text_of(each) for each in (*asked["solve"], *asked["write"][1:])]
    assert not any(PROBLEM in each for each in blind)


def test_a_variant_must_draw_and_reach_the_blind_answer(go):
    def careless(text):
        reply = write(text).replace("40 m", "70 m")
        return reply.replace("[IMAGE] The mast.\n", "")

    _, (_, kite, mast, _, boat), _ = go(write=careless)
    assert (kite.cause, mast.cause, boat.cause) == ("solution/wrong", "interleaved/no-image", "")


def test_a_quota_pays_for_no_further_variant_and_a_rerun_for_nothing(go):
    report, _, asked = go({"quotas": {"variants": 2}})
    assert report.sources["variants"].accepted == 2 and len(asked["solve"]) == 4
    again, _, asked = go({"quotas": {"variants": 2}})
    assert again.sources == report.sources and not asked


def test_a_chain_in_words_is_no_seed(go):
    report, _, asked = go(write=IN_WORDS)
    assert report.accepted == 1 and not asked["pose"]


def test_a_rejected_seeds_variants_stay_out_until_each_is_accepted(go, tmp_path):
    _, (seed, kite, *_), _ = go()
    judge(out := tmp_path / "run", seed.id, "reject")
    assert republish(out).accepted == 0 and len(AuditedRun(out).held()) == 3
    judge(out, kite.id, "accept")
    go()
    assert rows(out).keys() == {kite.id}


@pytest.mark.parametrize("apart", [False, True])
def test_a_variant_that_is_much_like_a_problem_of_the_other_split_is_left_out(go, tmp_path, apart):
    problem = Block(kind="text", text=POSED["kite"].replace("50", "34"), part="problem")
    other = twin(2, "validation")
    other = other.model_copy(update={"blocks": (problem, other.blocks[1])})

    def written(text):
        return IN_WORDS.replace(PROBLEM, problem.text) if problem.text in text else write(text)

    runs = {"a": [other], "b": [twin(1, "train")]} if apart else {"a": [twin(1, "train"), other]}
    for name, documents in runs.items():
        go({"shards": {"validation_share": 0.5}}, documents, name, write=written)
    interleave.export([tmp_path / name for name in runs], "jsonl", tmp_path / "export")
    train, validation = (
        "".join(each.read_text() for each in tmp_path.glob(f"export/*/{split}/*"))
        for split in ("train", "validation")
    )
    assert "kite" in validation and "mast" in train and "kite" not in train


def test_variants_that_are_turned_off_are_set_aside(go):
    go()
    report, _, _ = go({"variants": {"per_chain": 0}})
    assert (report.accepted, report.replaced.chains) == (1, 3)
