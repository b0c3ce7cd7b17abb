"""Which exercises are worth a model's solution."""

import pytest

from gates.prospects import prospects, subject
from schemas.chain import Part
from schemas.document import Block, Document

RAMP = "A 3.0-kg crate rests on a ramp. Find the friction that holds it."


def exercise(problem: str, answer: str | None = "7", figure_in: Part | None = None) -> Document:
    blocks = [
        Block(kind="text", text=problem, part="problem"),
        Block(kind="text", text=answer or "", part="solution"),
    ]
    if figure_in:
        blocks.append(Block(kind="figure", text="Figure 1", part=figure_in, figure="f"))
    return Document(
        id="test:1",
        source="test",
        section="1",
        licence="CC0-1.0",
        attribution="",
        origin="",
        form="exercise",
        blocks=tuple(blocks),
        answer=answer,
    )


@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        (RAMP, "forces"),
        ("A triangular sail has sides of 3 m, 4 m and 6 m. How tall is it?", "plane figures"),
        ("A canoe goes 2 km north and 5 km east. How far is it from camp?", "directions"),
        ("How large is the patch bounded by $y = x^4$ and $y = 16$?", "regions"),
        (r"Work out $\cos\left(\tan^{-1}(5)\right)$.", "unit circle"),
        ("Where does the inequality $x^2 - 7x > 0$ hold?", "sign charts"),
        ("A candle stands 9 cm from a lens. Where is its image?", "rays"),
        ("Factor $x^2 - 121$.", None),
        ("A moon has a radius of 900 km. What is its volume?", None),
        ("A force of 6 N acts on 2 kg. What is the acceleration?", None),
        ("What is the power of a lens whose focal length is 40 cm?", None),
        (r"Write $3\operatorname{cis}\pi$ in rectangular form.", None),
    ],
)
def test_subjects(problem: str, expected: str | None) -> None:
    assert subject(exercise(problem)) == expected


def test_a_given_figure_needs_no_second_one_unless_the_solver_adds_to_it() -> None:
    assert subject(exercise("How long is the triangle's third side?", figure_in="problem")) is None
    assert subject(exercise(RAMP, figure_in="problem")) == "forces"


def test_a_drill_is_skipped_whatever_the_setting() -> None:
    assert prospects(exercise("Add $3 + 4$."), keep_unverified=True).code == "no-picture"


def test_an_answer_in_prose_is_admitted_only_on_request() -> None:
    document = exercise(RAMP, "It depends on the wood, since rough boards grip more.")
    assert prospects(document, keep_unverified=False).code == "unverified"
    assert prospects(document, keep_unverified=True).passed


def test_a_picture_for_an_answer_is_never_admitted() -> None:
    document = exercise("Graph the parabola $y = 7x^2$.", None, figure_in="solution")
    assert prospects(document, keep_unverified=True).code == "picture-answer"


def test_a_value_read_off_a_graph_is_admitted() -> None:
    document = exercise("Find where $y = x$ meets $y = 8 - x$ by graphing.", "$(4, 4)$", "solution")
    assert prospects(document, keep_unverified=False).passed
