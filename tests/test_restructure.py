import asyncio
import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gates.coherence import references
from gates.verdicts import text_of
from interleave.restructure.assemble import book_chain
from interleave.restructure.labels import label_figures
from interleave.restructure.plan import InvalidPlanError, Plan, parse_reply
from interleave.restructure.planner import Planner, PlanSettings
from interleave.restructure.units import outline, sentences
from schemas.errors import InterleaveError
from schemas.models import Reply
from tests.samples import PLANS, draft, sample_documents

UNIT = st.integers(0, 14)
MOVES = st.one_of(
    st.builds(lambda last: {"keep_through": last}, UNIT),
    st.builds(lambda a, b: {"replace": [a, a + b], "with": "So."}, UNIT, st.integers(0, 2)),
    st.just({"say": "Hm."}),
    st.just({"draw": "diagram", "why": "To see.", "as": "A dot."}),
    st.just({"show": "Figure 2", "why": "To see.", "as": None}),
)


@given(st.sampled_from(["example-lamp", "example-hiker", "example-incline"]), st.lists(MOVES))
def test_no_valid_plan_loses_or_reorders_the_problem_or_a_formula(name, steps):
    try:
        chain, document = draft(name, steps)
    except InvalidPlanError as error:
        assert str(error).startswith("step ")
        return
    text, place = text_of(chain.steps), 0
    for block in document.blocks:
        if block.kind == "formula" or (block.part == "problem" and not block.figure):
            place = text.index(block.text, place)


@given(
    st.lists(st.sampled_from(["It is.", "Dr.", "$a. B$", "$x.$", "2.5", "So", "A?"]), min_size=1)
)
def test_sentences_lose_nothing_and_never_split_maths(pieces):
    found = sentences(" ".join(pieces))
    assert " ".join(found) == " ".join(pieces)
    assert all(each.count("$") % 2 == 0 for each in found)


def test_a_plan_is_carried_out_and_each_step_knows_its_author():
    chain, _ = draft("example-lamp")
    assert [(step.tag, step.role) for step in chain.steps if step.tag != "TEXT"] == [
        ("IMAGE", "given"),
        ("DECISION", None),
        ("IMAGE", "reasoning"),
        ("DECISION", None),
    ]
    assert {step.tag for step in chain.steps if step.author == "model" and step.text} == {
        "DECISION"
    }
    assert "steeper cable" not in text_of(chain.steps)


def test_cited_figures_are_renumbered_in_the_order_shown():
    show = {"show": "Figure 2", "why": "To see.", "as": None}
    chain, document = draft("example-hiker", [{"replace": [1, 3], "with": "Add."}, show])
    text = text_of(label_figures(chain, document).steps)
    assert "Figure 1. Vector A, 3.0 km" in text
    assert "head to tail (Figure 1)" in text
    assert "Figure 2" not in text


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([{"keep_through": 99}], "step 1 names unit 99, but only units 1 to 14 are left"),
        ([{"keep_through": 4}, {"replace": [2, 3], "with": ""}], "step 2 replaces units 2 to 3"),
        ([{"replace": [6, 7], "with": "x"}], "unit 7, which must be kept"),
        ([{"show": "Figure 1", "why": "", "as": None}], "not one of the numbered figures"),
        ([{"show": "Figure 2", "why": "", "as": None}] * 2, "a second time"),
    ],
)
def test_an_invalid_plan_says_why(steps, message):
    with pytest.raises(InvalidPlanError, match=message):
        draft("example-lamp", steps)


def test_latex_that_json_swallowed_is_restored():
    plan = parse_reply(r'{"steps":[{"say":"Take $\frac{1}{2}\theta \neq \beta$."}]}', Plan)
    assert plan.steps[0].say == r"Take $\frac{1}{2}\theta \neq \beta$."


def test_a_fenced_reply_needs_no_second_request():
    assert parse_reply('```json\n{"steps":[{"say":"`x`"}]}\n```\n', Plan).steps[0].say == "`x`"


def test_only_a_toml_file_replaces_a_prompt(tmp_path):
    (tmp_path / "textbook.txt").write_text("My notes")
    for folder in tmp_path, tmp_path / "absent":
        with pytest.raises(InterleaveError, match=r"plan\.prompts: .* textbook\.toml"):
            Planner(PlanSettings(prompts=folder))
    (tmp_path / "paper.toml").write_text('[[messages]]\nrole = "assistant"\ncontent = "Mine"')
    assert "Mine" in Planner(PlanSettings(prompts=tmp_path)).examples


def test_a_given_graph_does_not_ask_for_one():
    document = sample_documents()["example-lamp"]
    given, drawn = document.figures
    given = given.model_copy(update={"description": "Graph of the two cables."})
    chain = book_chain(outline(document.model_copy(update={"figures": (given, drawn)})))
    assert [step.role for step in chain.steps if step.role] == ["given", "reasoning"]


@pytest.mark.parametrize("reply", ["Sure!", "[]", json.dumps({"steps": [{"paint": 1}]})])
def test_a_reply_of_another_shape_is_invalid(reply):
    with pytest.raises(InvalidPlanError):
        parse_reply(reply, Plan)


def test_the_prompt_numbers_the_solution_and_marks_what_is_fixed():
    lines = outline(sample_documents()["example-incline"]).prompt().splitlines()
    assert (lines[0], lines[2]) == ("PROBLEM", "SOLUTION")
    assert r"5. (fixed) $$N = mg\cos\theta.$$" in lines


@pytest.mark.parametrize(("host", "schemas"), [("api.openai.com", 1), ("example.org", 2)])
def test_openai_gets_one_schema_for_all_documents_so_that_it_caches(host, schemas):
    planner, asked = Planner(PlanSettings(), f"https://{host}/v1"), set()
    for name in ("example-incline", "example-hiker"):

        async def ask(request, plan=PLANS[name]):
            asked.add(json.dumps(request.json_schema))
            jsonschema.validate(plan, request.json_schema)
            return Reply(text=json.dumps(plan), finish="stop", prompt_tokens=0, completion_tokens=0)

        assert asyncio.run(planner.plan(sample_documents()[name], ask)) == draft(name)[0]
    assert len(asked) == schemas


def test_an_exercise_stands_alone_without_the_words_that_address_its_group():
    document = sample_documents()["example-hiker"]
    told = "For the following exercises, use the accompanying figures."
    shared = document.blocks[0].model_copy(update={"text": told, "kind": "text", "figure": None})
    working = [block for block in document.blocks if not block.figure]
    document = document.model_copy(update={"blocks": (shared, *working), "figures": ()})
    chain = book_chain(outline(document))
    assert chain.steps[0].text.startswith("Use the accompanying figures.")
    assert [each.code for each in references(chain, document)] == ["missing-figure"]
