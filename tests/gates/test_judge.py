"""The gates together, on model-written plans for the sample book, with the real scorer."""

import pytest

from gates.coherence import givens
from gates.completeness import completeness
from gates.judge import rejection
from gates.verdicts import text_of
from interleave.restructure.assemble import assemble
from interleave.restructure.plan import Plan
from interleave.restructure.units import outline
from schemas.chain import Chain, Step
from schemas.document import Block, Figure
from tests.samples import PLANS, draft

INCLINE = PLANS["example-incline"]["steps"]
WHY = "I need to see the directions of the forces on the block."


def faults(verdicts):
    return [f"{each.gate}/{each.code}" for each in verdicts if not each.passed]


@pytest.mark.parametrize("name", [name for name in PLANS if name.startswith("example")])
def test_a_good_plan_loses_nothing(judge, name):
    chain, document = draft(name)
    _, verdicts = judge(chain, document)
    drawn = name != "example-order-of-operations"
    assert faults(verdicts) == ([] if drawn else ["interleaved/no-image"])


def drawing(description, why=WHY):
    return {"draw": "diagram", "why": why, "as": description}


@pytest.mark.parametrize(
    ("move", "fault"),
    [
        ({"say": "The block has a weight of 47 N on the plane."}, "grounding/number"),
        ({"say": r"On the plane the normal force is $N = mg\tan\theta$."}, "grounding/equation"),
        ({"say": "Volcanoes erupt whenever magma chambers overflow."}, "grounding/words"),
        ({"say": "The acceleration of the block will be 3.2 down the plane."}, "leak/result"),
        ({"say": r"The weight is $\frac{mg on the block."}, "wording/broken-maths"),
        ({"say": "As the textbook says in unit 3, the block moves."}, "wording/off-stage"),
        ({"say": "The block is shown in Figure 7 on its plane."}, "wording/pointer"),
        (drawing("An arrow down the plane is labeled 3.2 m/s², beside the block."), "leak/result"),
        (drawing("A photograph of a smiling child on a sledge under a sunny sky."), "gain/"),
    ],
)
def test_a_bad_step_is_pruned_and_the_rest_stays(judge, move, fault):
    good, document = draft("example-incline")
    chain, verdicts = judge(
        draft("example-incline", [*INCLINE[:3], move, *INCLINE[3:]])[0], document
    )
    (found,) = faults(verdicts)
    assert found.startswith(fault)
    assert text_of(chain.steps) == text_of(good.steps)


def test_the_answer_in_a_reason_is_a_leak(judge):
    move = INCLINE[1] | {"why": "I draw the block to see that it accelerates at 3.2."}
    chain, verdicts = judge(*draft("example-incline", [INCLINE[0], move, *INCLINE[2:]]))
    assert faults(verdicts) == ["leak/result"]
    assert "3.2" not in text_of(chain.steps, "DECISION")


def test_a_number_that_follows_from_the_source_stays(judge):
    move = {"say": r"The weight of the block is $4.0 \times 9.80 = 39.2$ N."}
    chain, verdicts = judge(*draft("example-incline", [*INCLINE[:3], move, *INCLINE[3:]]))
    assert not faults(verdicts)
    assert "39.2" in text_of(chain.steps)


@pytest.mark.parametrize(
    ("unit", "text", "fault", "restored"),
    [
        (11, "So the block accelerates down the plane.", "rewrite/lost-answer", "at $3.2"),
        (6, r"Friction points down the plane: $f_k = \mu_k N$.", "grounding/reversed", "points up"),
    ],
)
def test_a_bad_rewrite_gives_way_to_the_source(judge, unit, text, fault, restored):
    steps = [*INCLINE[:-1], {"replace": [unit, unit], "with": text}]
    chain, verdicts = judge(*draft("example-incline", steps))
    assert faults(verdicts) == [fault]
    assert restored in text_of(chain.steps) and text not in text_of(chain.steps)


def test_the_model_may_speak_of_a_book_only_if_the_problem_does(judge):
    chain, document = draft("example-incline", [{"say": "Gravity pulls the book down the plane."}])
    assert "wording/off-stage" in faults(judge(chain, document)[1])
    about_books = (*document.blocks, Block(kind="text", text="It is a book.", part="problem"))
    _, verdicts = judge(chain, document.model_copy(update={"blocks": about_books}))
    assert "wording/off-stage" not in faults(verdicts)


def test_a_pruned_image_takes_its_reason_and_its_reading_along(judge):
    filler = drawing("A helpful diagram that illustrates the relevant quantities of the situation.")
    steps = [{"keep_through": 1}, filler, {"say": "The diagram shows the forces on the block."}]
    chain, verdicts = judge(*draft("example-incline", steps))
    assert {step.author for step in chain.steps} == {"source"}
    assert rejection(verdicts).code == "no-image"


def test_a_given_figure_is_never_pruned_but_does_not_make_a_chain_interleaved(judge):
    chain, verdicts = judge(*draft("example-lamp", [{"replace": [5, 5], "with": ""}]))
    assert [step.role for step in chain.steps if step.tag == "IMAGE"] == ["given"]
    assert faults(verdicts) == ["references/missing-figure", "interleaved/no-image"]


def test_a_figure_whose_reason_to_move_failed_goes_back(judge):
    early = {"show": "Figure 1", "why": "See the plan in JSON here.", "as": None}
    chain, verdicts = judge(*draft("example-sign-chart", [early]))
    assert "figure/moved" in faults(verdicts) and not rejection(verdicts)
    (figure,) = (step for step in chain.steps if step.tag == "IMAGE")
    assert "Figure 1" in chain.around(figure)[0][-1].text


def test_the_graph_that_is_asked_for_cannot_be_moved_ahead_of_its_working(judge):
    drawn = "The parabola y = x squared minus 7x opens upward from its vertex at (3.5, -12.25)."
    blocks = [
        Block(kind="text", text="Graph the parabola $y = x^2 - 7x$.", part="problem"),
        Block(kind="text", text="Its vertex works out to be $(3.5, -12.25)$.", part="solution"),
        Block(kind="figure", text="Figure 1", figure="f", part="solution"),
    ]
    figures = (Figure(id="f", label="Figure 1", description=drawn),)
    changed = {"blocks": blocks, "figures": figures, "answer": None}
    document = draft("example-shadow")[1].model_copy(update=changed)
    early = {"show": "Figure 1", "why": "I want to see the parabola's shape.", "as": None}
    plan = Plan.model_validate({"steps": [early]})
    chain, verdicts = judge(assemble(plan, outline(document)), document)
    assert faults(verdicts) == ["leak/result"]
    assert [step.tag for step in chain.steps] == ["TEXT", "TEXT", "IMAGE"]


@pytest.mark.parametrize(("problem", "code"), [("A slope.", "lost-given"), ("A 25° slope.", "ok")])
def test_a_number_that_only_a_pruned_figure_gave_rejects_the_chain(problem, code):
    figure = Figure(id="f", label="Figure 1", description="A skier on a slope of 25 degrees.")
    document = draft("example-shadow")[1].model_copy(update={"figures": (figure,)})
    steps = [
        Step(id=0, tag="TEXT", text=problem, author="source", part="problem"),
        Step(id=1, tag="TEXT", text=r"So $N = mg\cos 25^\circ$.", author="source"),
    ]
    assert [each.code for each in givens(Chain(steps=steps), document)] == [code]


@pytest.mark.parametrize(
    ("text", "code"),
    [("The image displays $x = 3$ on a white background.", "narration"), ("So $x = 3$.", "ok")],
)
def test_working_that_narrates_its_picture_never_reaches_the_model(text, code):
    document = draft("example-shadow")[1]
    blocks = document.blocks[0], Block(kind="text", text=text, part="solution")
    assert completeness(document.model_copy(update={"blocks": blocks})).code == code
