"""A solved chain against the book's answer and its own working."""

import pytest

from gates.solution import SolvedCorrectly
from schemas.chain import ANSWER_LEAD, Chain, Step, Tag, Verdict
from tests.gates.test_prospects import exercise

PROBLEM = "A rectangular pen is 6 m by 7 m. What is its area?"
WORKING = r"The area is $6 \cdot 7 = 42$ square metres."
Move = str | tuple[Tag, str]


def judged(
    *moves: Move,
    answer: str = "42 m^2",
    book: str = "42 square meters",
    problem: str = PROBLEM,
    keep_unverified: bool = False,
) -> Verdict:
    steps = [Step(id=0, tag="TEXT", text=problem, author="source", part="problem")]
    for move in (*moves, ANSWER_LEAD + answer):
        tag: Tag = "TEXT" if isinstance(move, str) else move[0]
        text = move if isinstance(move, str) else move[1]
        steps.append(Step(id=len(steps), tag=tag, text=text, author="model"))
    chain = Chain(steps=tuple(steps), solved=True)
    (found,) = SolvedCorrectly(keep_unverified)(chain, exercise(problem, book))
    return found


def test_a_right_solution_is_verified() -> None:
    found = judged(WORKING)
    assert found.passed and found.scores == {"verified": 1}


def test_a_chain_from_the_books_own_working_is_left_alone() -> None:
    assert not list(SolvedCorrectly(False)(Chain(steps=()), exercise(PROBLEM)))


@pytest.mark.parametrize("answer", ["420 m^2", "42 m"])
def test_a_wrong_answer_fails_whatever_the_setting(answer: str) -> None:
    assert judged(WORKING, answer=answer, keep_unverified=True).code == "wrong"


def test_an_unverified_answer_is_kept_on_request_and_marked() -> None:
    book = "Answers will vary."
    assert judged(WORKING, book=book).code == "unverified"
    kept = judged(WORKING, book=book, keep_unverified=True)
    assert kept.passed and kept.scores == {"verified": 0}


@pytest.mark.parametrize("tag", ["TEXT", "IMAGE", "DECISION"])
def test_a_false_equality_fails_a_right_answer(tag: Tag) -> None:
    assert judged((tag, "Half the fence is $6 + 7 = 14$."), WORKING).code == "false-equality"


@pytest.mark.parametrize(
    "moves",
    [
        ["I multiply the two sides."],
        [("IMAGE", "A rectangle with 42 written inside."), "I multiply the two sides."],
        [("DECISION", "I can see that it is 42."), "I multiply the two sides."],
        ["It comes to about 24."],
    ],
)
def test_the_working_must_reach_the_answer(moves: list[Move]) -> None:
    assert judged(*moves).code == "unreached"


@pytest.mark.parametrize("answer", ["7", "1", r"$(-\infty, \infty)$", "diverges"])
def test_givens_and_numberless_answers_need_working_too(answer: str) -> None:
    assert judged("I just know this.", answer=answer, book=answer).code == "unreached"


@pytest.mark.parametrize(
    ("working", "answer"),
    [
        ("The gap is 1704 nm.", r"$1.70 \times 10^{-6}$ m"),
        (r"That leaves $x = \frac83$.", r"$\frac{8}{3}$"),
        ("The other side is 9 m.", "7 m, 9 m"),
        ("There are five of them.", "5"),
        ("Each input has one output.", "Yes"),
    ],
)
def test_the_answer_may_restate_the_working(working: str, answer: str) -> None:
    assert judged(working, answer=answer, book=answer).passed


@pytest.mark.parametrize("tag", ["IMAGE", "DECISION"])
def test_a_picture_or_reason_may_not_state_the_answer_first(tag: Tag) -> None:
    shown, worked, answer = (tag, r"A disc of area $\pi k^2$."), r"$A = \pi k^2$", r"$\pi k^2$"
    assert judged(shown, worked, answer=answer, book=answer).code == "given-away"
    assert judged(worked, shown, answer=answer, book=answer).passed


def test_a_graph_that_was_asked_for_may_show_the_answer() -> None:
    moves: list[Move] = [("IMAGE", "Two lines cross at $(4, 5)$."), "They meet at $(4, 5)$."]
    problem = "Find where the lines meet by graphing."
    assert judged(*moves, answer="$(4, 5)$", book="$(4, 5)$", problem=problem).passed
