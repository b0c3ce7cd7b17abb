import json

import pytest

import interleave
from gates.duplicates import Duplicates, document_text
from gates.humour.judge import judge_joke
from gates.judge import rejection
from interleave.restructure.leaps import Leaps, assemble_leaps, leaps_prompt
from interleave.restructure.passages import passages
from interleave.restructure.plan import InvalidPlanError
from interleave.restructure.planner import Planner, PlanSettings
from schemas.humour import Answer, contest_of, document_of
from schemas.tagged import parse_tagged
from tests.humour.jokes import FOLDER, PLANS, planned, samples, text_of
from tests.servers import completion, mock_server

EXAMPLES = Planner(PlanSettings()).examples
CACTUS, ALIEN = "en/I2T/cactus-1", "zh/T2T/68d3d4ad9a666bd7"


def judged(name, thought=None, **changes):
    """`thought` replaces the association that the plan takes."""
    document = samples()[name]
    plan = PLANS[document.answer] | changes
    if thought:
        plan["associations"] = [*plan["associations"]]
        plan["associations"][plan["choice"] - 1] = thought
    return judge_joke(assemble_leaps(Leaps(**plan), document), document, EXAMPLES)


def changed(name, **fields):
    return document_of(contest_of(samples()[name]).model_copy(update=fields))


def test_a_sound_plan_gives_picture_associations_decision_and_answer():
    chain, verdicts = judged(CACTUS)
    assert all(each.passed for each in verdicts)
    assert [step.tag for step in chain.steps] == ["IMAGE", *["TEXT"] * 4, "DECISION", "TEXT"]
    assert chain.steps[-1].text == "We have agreed on a long-distance relationship."


@pytest.mark.parametrize(
    ("name", "thought", "code"),
    [
        (CACTUS, "The cactus says we have agreed on a long-distance relationship.", "copy"),
        (CACTUS, "For the cactus, a relationship over a long distance was agreed.", "paraphrase"),
        (CACTUS, "Submarines remind me of accountants in a tunnel.", "untied"),
        (CACTUS, "A green cactus holds a red balloon in the desert.", "near"),
        (CACTUS, "The cactus went to a birthday party, and nobody came.", "repeat"),
        (CACTUS, "The given answer links the cactus to dating couples.", "off-stage"),
        (CACTUS, "The ceiling could be a savannah tree with nothing left to nibble.", "echo"),
        (CACTUS, "仙人掌和气球像一对只能远远相望的情侣。", "language"),
        (CACTUS, "Cactus love.", "length"),
        (ALIEN, "外星人会说飞了三万光年，找车位用了四万年。", "copy"),
        (ALIEN, "潜水艇让我想到隧道里的会计。", "untied"),
    ],
)
def test_a_bad_leap_is_pruned_and_takes_the_chain_with_it(name, thought, code):
    _, verdicts = judged(name, thought)
    assert [each.code for each in verdicts if not each.passed] == [
        code,
        "lost-choice",
        "no-decision",
    ]


def test_a_bad_alternative_is_only_pruned_while_a_choice_is_left():
    *others, taken = PLANS[samples()[CACTUS].answer]["associations"]
    chain, verdicts = judged(CACTUS, associations=[others[0], "Hm.", taken])
    assert not rejection(verdicts) and len(chain.steps) == 6
    assert rejection(judged(CACTUS, associations=["Oh.", "Hm.", taken])[1]).code == "no-choice"


def test_the_decision_must_name_a_leap_that_leads_to_the_answer():
    assert rejection(judged(CACTUS, why="This one is by far the funniest of them.")[1])
    astray = judged(CACTUS, choice=1, why="I take the birthday, since loneliness is sadder.")
    assert rejection(astray[1]).code == "unconnected"
    first, _, taken = PLANS[samples()[CACTUS].answer]["associations"]
    knowing = [first, "The desert puts distance between petrol stations.", taken]
    assert rejection(judged(CACTUS, associations=knowing)[1]).code == "hindsight"
    assert rejection(judged(CACTUS, choice=0)[1]).code == "senseless"
    with pytest.raises(InvalidPlanError):
        judged(CACTUS, choice=4)


def test_the_answer_is_never_tidied_and_the_winning_leap_has_no_fixed_place():
    text = "$5 \\(or\\)  so\n[IMAGE] <x>"
    document = changed(CACTUS, answers=(Answer(text=text),))
    plan = Leaps(**PLANS[samples()[CACTUS].answer])
    assert assemble_leaps(plan, document).steps[-1].text == text
    assert {leaps_prompt(each)[-1] for each in samples().values()} == {"1", "2", "3"}


def test_contests_with_one_answer_are_no_duplicates_but_a_second_copy_is():
    seen, same = Duplicates(0.8), {"description": "", "answers": (Answer(text="Awesome."),)}
    texts = [document_text(changed(name, **same)) for name in samples()]
    assert all(seen.offer("", text).passed for text in texts)
    assert not seen.offer("", texts[0]).passed


def test_a_picture_that_nothing_can_describe_makes_no_chain():
    bare = changed(CACTUS, description="")
    assert passages(bare, 5000, can_see=True) == [bare]
    assert passages(bare, 5000, can_see=False)[0].game.omitted[0].cause == "undescribed"


def test_a_run_keeps_test_prompts_from_the_model_and_the_shards(tmp_path):
    own = tmp_path / "jokes"
    own.mkdir()
    for file in FOLDER.iterdir():
        undescribed = file.read_bytes().replace(b'"description": "A green', b'"note": "A green')
        (own / file.name).write_bytes(undescribed)
    seen = "A cactus in the desert holds a red balloon on a string."

    def reply(request):
        return completion(seen) if "Describe this" in text_of(request) else planned(request)

    with mock_server(reply) as server:
        model = {"name": server.model, "base_url": server.base_url}
        recipe = interleave.Recipe(
            sources=[{"kind": "oogiri", "location": str(own)}],
            model=model,
            vision=model,
            safety={"enabled": False},
        )
        report = interleave.run(recipe, tmp_path / "run")
    interleave.prepare(recipe, tmp_path / "run")
    lines = (tmp_path / "run" / "contests.jsonl").read_text(encoding="utf-8").splitlines()
    tests = [row for row in map(json.loads, lines) if row["split"] == "test"]
    skipped = {each.id for each in interleave.outcomes(tmp_path / "run", "skipped")}
    assert skipped == {row["id"] for row in tests} and len(tests) == 11

    shards = [
        json.loads(line)["text"]
        for file in (tmp_path / "run" / "shards").rglob("*.jsonl")
        for line in file.read_text(encoding="utf-8").splitlines()
    ]
    assert len(shards) == report.accepted >= 15
    assert {parse_tagged(text)[-1][1] for text in shards} <= PLANS.keys()
    assert sum(text.startswith(f"[IMAGE] <{seen}>") for text in shards) == 1
    sent = " ".join([*map(text_of, server.requests), *shards])
    assert not any(row["answers"][0]["text"] in sent for row in tests)
    assert report.decisions.could_not_draw == 0
