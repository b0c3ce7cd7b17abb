"""Faults that real books and pruning leave in a chain, each beside a sound look-alike."""

import pytest

from gates.judge import Judge
from gates.verdicts import Fault, step_gate, text_of
from interleave.gating.checking import SOURCELESS, chain_of
from schemas.document import Block
from schemas.tagged import parse_tagged


@step_gate("gain")
def marked(step, chain, document):
    """Prunes the images that a case marks, so that no case depends on a score."""
    return Fault("marked", "") if step.text.endswith("(pruned)") else None


def draft(*steps):
    """A step in angle brackets is an image."""
    tagged = (f"[IMAGE] {step}" if step.startswith("<") else f"[TEXT] {step}" for step in steps)
    return chain_of(parse_tagged("\n".join(tagged)))


def faults(chain, document=SOURCELESS):
    found = (
        f"{each.gate}/{each.code}" for each in Judge(marked)(chain, document)[1] if not each.passed
    )
    return [each for each in found if each not in ("gain/marked", "interleaved/no-image")]


RING = "Find the potential on the axis of a charged ring."
RADIUS = "<A radius $R$ runs from the centre to the ring. (pruned)>"
SIGNS = "Solve $(x + 4)(x - 7) < 0$.", "The zeros are $-4$ and $7$."
SHADED = "<A number line, shaded between negative 4 and 7, with the sign of each factor.>"
TEST, SOLVED = "Test a value in each interval.", "The solution is $(-4, 7)$."
LINE = "Graph $y = 2x - 5$."
PARABOLA = "Graph $x^2 = 12y$.", "Its focus is at $(0, 3)$."
READ_OFF = "Find $f(3)$ from the graph shown."


@pytest.mark.parametrize(
    ("fault", "steps"),
    [
        ("givens/lost-symbol", (RING, RADIUS, r"An arc has length $R\,d\theta$.")),
        (None, (RING, RADIUS, r"With radius $R$, an arc has length $R\,d\theta$.")),
        ("givens/lost-symbol", (RING, "<A ring.>", "<Its weight $mg$. (pruned)>", "Take $2mg$.")),
        (None, (RING, "<Its weight mg.>", "<Its weight $mg$. (pruned)>", "Take $2mg$.")),
        (None, (RING, "<Panel (b) has the ring. (pruned)>", r"It is $\int_a^b b\,dq$.")),
        ("references/missing-figure", (RING, RADIUS, "The diagram gives the distance.")),
        (None, (RING, "<A ring.>", RADIUS, "The diagram gives the distance.")),
        ("references/missing-section", (RING, "We found the charge in the previous example.")),
        ("references/missing-section", (RING, "Use the sum from the example “A Rod”.")),
        ("leak/result", (*SIGNS, SHADED, TEST, SOLVED)),
        (None, (*SIGNS, TEST, SHADED, SOLVED)),
        (None, (*SIGNS, SHADED.replace("shaded between", "marked at"), TEST, SOLVED)),
        (
            "drawing/vague",
            (LINE, "<A straight line rises from the lower left to the upper right.>"),
        ),
        (None, (LINE, "<A line passes through (0, negative 5) and (3, 1).>")),
        ("plot/off-curve", (LINE, "<A line passes through (0, 5) and (3, 1).>")),
        (None, (LINE, "<A vertical line passes through (3, 1) and (3, negative 1).>")),
        ("plot/landmark", (*PARABOLA, "<A parabola whose focus is drawn at (3, 0).>")),
        (None, (*PARABOLA, "<A parabola with its vertex at (0, 0) and its focus at (0, 3).>")),
        ("givens/undescribed", (READ_OFF, "<Graph of a parabola.>", "It is 9.")),
        (None, (READ_OFF, "<Graph of y = x squared.>", "It is 9.")),
    ],
)
def test_a_fault_is_found_and_its_look_alike_passes(fault, steps):
    assert faults(draft(*steps))[:1] == ([fault] if fault else [])


def test_false_arithmetic_may_stand_in_the_problem_but_not_in_the_working():
    false, true = r"So $7 \cdot 8 = 54$.", r"In fact $7 \cdot 8 = 56$."
    assert faults(draft(RING, false)) == ["arithmetic/false-equality"]
    assert not faults(draft(false, true))


def test_a_mere_aside_on_another_example_is_cut_out():
    asides = "As in the previous example, we add them. It is flat, as shown in the last example."
    chain, _ = Judge(marked)(draft(RING, asides), SOURCELESS)
    assert chain.steps[1].text == "We add them. It is flat."


def test_an_example_that_comes_with_the_problem_may_be_named():
    quoted = Block(kind="text", text="For reference, the example “A Rod” read:", part="context")
    document = SOURCELESS.model_copy(update={"blocks": (quoted,)})
    assert not faults(draft(RING, "Use the sum from the example “A Rod”."), document)


def test_a_shorter_description_that_drops_a_symbol_gives_way_to_the_books():
    problem, image, working = draft(RING, "<A ring around the axis.>", r"Add up $R\,dq$.").steps
    original = "A ring of radius R around the axis."
    image = image.model_copy(update={"author": "model", "original": original})
    chain, _ = Judge(marked)(draft(RING).with_steps([problem, image, working]), SOURCELESS)
    assert text_of(chain.steps, "IMAGE") == original
