"""Which words of a solution are its final answer."""

import pytest

from tests.sources.markup import exercise, figure, maths, media, para, texts

RESULT = f"<equation>{maths('x', '=', '4')}</equation>"


def numbered(*items):
    return f'<list list-type="enumerated">{"".join(f"<item>{x}</item>" for x in items)}</list>'


@pytest.mark.parametrize(
    ("problem", "solution", "answer"),
    [
        ("Find it.", para("First 2. So it is 4. Notice that 4 is even."), "So it is 4."),
        ("Does it converge?", para("The series diverges."), "The series diverges."),
        ("Graph the line.", para("The slope is 2.") + figure("f"), None),
        ("Locate 2 on the number line.", para("Mark 2.") + figure("f"), None),
        ("Find it.", RESULT + para("which is about 1 hour."), "$$x = 4$$"),
        ("Find it.", RESULT + para("Notice the sign. It took 2 steps."), "$$x = 4$$"),
        ("Find it.", RESULT + para("We can also find:") + RESULT.replace("4", "5"), "$$x = 4$$"),
        (
            "Find it.",
            RESULT + f"<note><title>NOTE</title>{para('Keep 3 places.')}</note>",
            "$$x = 4$$",
        ),
        ("Find it.", para(f"Simplify: {maths('x', '=', '4')}"), "$x = 4$"),
        ("Find it.", para("Notice that it is even. It is 4."), "It is 4."),
        ("Determine whether it is.", para("So it is. We check by adding:") + RESULT, "So it is."),
        (
            "Find (a) one (b) two.",
            para("(a) Add 1. It is 4.") + para("(b) It is 5."),
            "It is 4.\n(b) It is 5.",
        ),
        ("Find (a) one (b) two.", para("(a) It is 4.") + para("(b) Add them."), None),
        ("Find (a) one (b) two.", para("(a) Take 1. (b) Take 2. (c) It is 3."), "(c) It is 3."),
        (
            numbered("Add.", "Halve."),
            numbered("Step 1: Add. It is 4.", "It is 2."),
            "It is 4.\n2. It is 2.",
        ),
        ("Find it.", RESULT + para("Figure 1 shows it.") + figure("f"), "$$x = 4$$"),
        ("Find it.", RESULT + para("We can also verify it. The graph meets 4."), "$$x = 4$$"),
        ("Find it.", RESULT + para("Double it.") + media("x equals 8"), None),
        ("Find it.", RESULT + para("Check:") + media("4 equals 4"), "$$x = 4$$"),
        ("Find it.", media("2 x equals 8") + RESULT, "$$x = 4$$"),
        ("Which is cheaper?", para("One costs 3 and one 4. The powder is the better buy."), None),
        ("Find the speed and the angle.", para("The speed is 7. The angle is 32."), None),
        ("Find the speed. How far is it?", para("The speed is 7. It is 32 m."), None),
        ("Find the speed and the angle.", para("They are 7 and 32."), "They are 7 and 32."),
        ("Find the angle between A and B.", para("It is 32."), "It is 32."),
        ("Give an example.", para("Answers will vary."), None),
    ],
)
def test_answer(shelf, problem, solution, answer):
    assert shelf.example(para(problem), solution).answer == answer


def test_problems_that_come_in_turns_each_have_an_answer(shelf):
    turns = exercise("Find a.", "It is 1.") + exercise("Find b.", "It is 2.")
    (document,) = shelf.documents(f"<example>{turns}</example>")
    assert document.answer == "It is 1.\nIt is 2."


def test_a_short_solution_is_the_answer_as_a_whole(shelf):
    (document,) = shelf.documents(exercise("Find both.", "ⓐ 3<newline/>ⓑ 4"))
    assert document.answer == "(a) 3\n(b) 4"
    assert texts(document, "solution") == [document.answer]


@pytest.mark.parametrize(
    ("solution", "answer"),
    [
        (f"a.<equation>{maths('x', '=', '1')}</equation>b. 2", "a.\n$$x = 1$$\nb. 2"),
        (f"a. {'It rises. ' * 40}b. 2", f"a. {'It rises. ' * 40}b. 2"),
        (f"ⓐ 3<newline/>ⓑ{media('A graph.')}ⓒ 4", "(a) 3\n(c) 4"),
        (f"{media('A graph.')}The solution is the grey region.", None),
    ],
)
def test_the_answer_to_an_exercise_has_all_its_parts(shelf, solution, answer):
    (document,) = shelf.documents(exercise("Find both.", solution))
    assert document.answer == answer
