"""Pictured working that only its table's summary describes."""

import pytest

from tests.sources.markup import maths, media, para, table, texts


def pictured(shelf, problem, summary):
    rows = [["", media(".")], ["Subtract.", media("")], ["The jar holds 19 beads.", ""]]
    attributes = f'class="unstyled" aria-label="{summary}"'
    return shelf.example(para(problem), table(*rows, attributes=attributes))


SUMMARY = (
    "This figure has two columns. The top line says x plus 11 equals 30. "
    "The next line says, “Subtract,” and shows x equals 30 minus a red 11."
)


def test_a_summary_stands_in_once_for_undescribed_pictures(shelf):
    document = pictured(shelf, "Solve x + 11 = 30.", SUMMARY)
    assert texts(document, "solution") == [
        "$x + 11 = 30$.",
        "Subtract: $x = 30 - 11$.",
        "The jar holds 19 beads.",
    ]
    assert not document.holes
    assert not document.figures


@pytest.mark.parametrize(("summary", "cause"), [(SUMMARY, "other numbers"), ("..", "no summary")])
def test_a_wrong_or_empty_summary_leaves_a_hole(shelf, summary, cause):
    (hole,) = pictured(shelf, "Solve x + 6 = 25.", summary).holes
    assert "a.png" in hole
    assert cause in hole


PICTURED_ROWS = [["Work.", media("")]] * 2


def summarised(shelf, summary, problem="Find it.", rows=PICTURED_ROWS):
    return shelf.example(
        para(problem), table(*rows, attributes=f'class="unstyled" summary="{summary}"')
    )


OPENING = "We add one plus one plus one and go on from there as before. "


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("So 3 x squared minus negative 2 equals y.", "So $3x^2 - (-2) = y$."),
        ("So 6y over negative 6 is less than 2.", r"So $\frac{6y}{-6} < 2$."),
        ("The equation three-fourths p equals 18.", r"$\frac{3}{4}p = 18$."),
        ("So 2 times 4 minus 5 equals 3.", r"So $2 \cdot 4 - 5 = 3$."),
        ("So 18 equals 18, with a check mark next to it.", "So $18 = 18$."),
        (
            "Below this, 9 plus 1 equals with a question mark over it 10.",
            r"$9 + 1 \overset{?}{=} 10$.",
        ),
        ("Step 2 says, “Solve the equation.”", "Step 2. Solve the equation."),
    ],
)
def test_spoken_maths_is_written_without_the_page(shelf, said, written):
    document = summarised(shelf, OPENING + said)
    assert (texts(document, "solution")[-1], document.holes) == (written, ())


@pytest.mark.parametrize(
    "said",
    [
        "So y equals 2 times x plus 3.",
        "So y equals x plus 3 squared.",
        "So y equals x plus 1 over 2.",
        "So y equals negative 3 squared.",
        "So 2 times 4 minus 5 equals negative 2.",
        "So the square root of x plus 1 equals y.",
        "So f of x equals 3.",
    ],
)
def test_doubtful_brackets_stay_in_words(shelf, said):
    document = summarised(shelf, OPENING + said)
    assert (texts(document, "solution")[-1], document.holes) == (said, ())


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ("So 32 plus 158 equals 180.", "contradicts"),
        ("So y equals 4 times 0 minus 2, which simplifies to y equals 2.", "contradicts"),
        ("So 2x plus 1 equals 9. So x equals 5.", "contradicts"),
        ("So x equals plus or minus the square root of 5 over 2.", "cannot be checked"),
        ("So y equals 2 times x times z times w times v times u plus 3 minus t.", "too much maths"),
        ("So c equals 1.5 times 4. Simplify. The result is c equals 60.", "contradicts"),
        ("Let y plus 0.", "contradicts"),
        ("An arrow points to the 3 in the second column.", "describes the page"),
        ("We get 7 x 2 minus 3.", "garbled"),
        ("We get x plus 1 times x minus 3.", "brackets"),
        ("Step 3. Name it. Step 2. Add.", "step 2"),
    ],
)
def test_a_faulty_summary_is_a_hole(shelf, said, cause):
    (hole,) = summarised(shelf, OPENING + said).holes
    assert cause in hole


@pytest.mark.parametrize(
    ("problem", "said"),
    [
        (f"Solve {maths('x', '+', '4', '=', '9')}", "Take 4 from 9. So x equals 6."),
        (f"Solve {maths('x', '+', '4', '=', '9')}", "So x plus 4 equals 9. So x minus 9 equals 0."),
        (f"Simplify {maths(*'7x+8y-4x')}", "We have 7 x plus 8 y plus 4 x."),
    ],
)
def test_a_summary_must_agree_with_the_problem(shelf, problem, said):
    (hole,) = summarised(shelf, OPENING + said, problem).holes
    assert "contradicts" in hole


def test_a_unit_is_not_a_variable(shelf):
    document = summarised(shelf, OPENING + "So A equals 9 m squared.", "Find it in square meters.")
    assert texts(document, "solution")[-1] == "So A equals 9 m squared."


def test_a_drawing_takes_only_its_own_sentences(shelf):
    rows = [["Draw the figure.", media("")], ["Solve it.", maths("x", "=", "9", "0")]]
    summary = "Draw the figure. A triangle with an angle labeled x. Below this, x equals 90."
    document = summarised(shelf, summary, rows=rows)
    assert [each.description for each in document.figures] == [
        "A triangle with an angle labeled x."
    ]
    assert texts(document, "solution") == ["Draw the figure.", "Figure 1", "Solve it. $x = 90$"]


def test_a_pictured_check_does_not_retell_the_printed_rows(shelf):
    rows = [["Halve it.", maths("x", "=", "4")], ["Check.", media("")]]
    summary = "Dividing leaves the unknown alone. To check, double it to get 4 plus 4 equals 8."
    assert texts(summarised(shelf, summary, rows=rows), "solution") == [
        "Halve it. $x = 4$",
        "Check.",
        "To check, double it to get $4 + 4 = 8$.",
    ]
