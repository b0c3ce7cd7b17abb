import pytest

from tests.sources.pdf.typesetter import Typesetter

PROBLEM = "#Example~1.# What is the sum of the two numbers?"
SOLUTION = "#Solution.# We add the one to the other and get 5."


@pytest.fixture
def notes():
    return Typesetter(columns=1)


@pytest.fixture
def printed(notes, read, tmp_path):
    """Adds paragraphs, and reads all that has been set."""

    def printed(*paragraphs, **settings):
        for paragraph in paragraphs:
            notes.paragraph(paragraph)
        return read(notes.save(tmp_path / "notes.pdf"), **settings)

    return printed


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("So *x*_1_ ≤ *y*^n+1^, and α > 0.", r"So $x_1 \le y^{\text{n}+1}$, and $\alpha > 0$."),
        ("The *x*-axis is *a* *long* *way* off.", "The $x$-axis is a long way off."),
        ("It is 9.8 m/s^2^ (or *g*).", r"It is $9.8\text{ m/s}^2$ (or $g$)."),
        ("Then *P*(no rain) = 0.3 holds.", r"Then $P(\text{no rain}) = 0.3$ holds."),
        ("With *F* = *mg* it costs $5.", r"With $F = mg$ it costs \$5."),
        ("An area of *r*² is left.", "An area of $r^2$ is left."),
        ("A well¬known and well-known fact.", "A well-known and well-known fact."),
    ],
)
def test_simple_maths_and_hyphens(printed, typed, text):
    [document] = printed(PROBLEM, f"#Solution.# {typed}")
    assert (document.blocks[1].text, document.blocks[1].crop) == (text, None)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda notes, x, y: notes.put("[1|2]", x + 8, y),
        lambda notes, x, y: notes.put("√2", x + 8, y),
        lambda notes, x, y: notes.page.draw_line((x, y - 6.5), (x + 5, y - 6.5)),
        lambda notes, x, y: notes.page.draw_circle((x + 12, y - 3), 2),
        lambda notes, x, y: notes.put("*n*", x, y - 8, 7),
        lambda notes, x, y: notes.put("*k*=1", x - 3, y + 12, 7),
        lambda notes, x, y: notes.put("/", x + 1, y),
        lambda notes, x, y: notes.put("^14^C", x + 12, y),
        lambda notes, x, y: (notes.put("^n^", x + 5, y), notes.put("2", x + 9, y - 6, 5)),
    ],
    ids="fraction root bar outline above below struck prescript tower".split(),  # noqa: SIM905
)
def test_what_needs_two_dimensions_is_a_crop_and_no_answer(notes, printed, spoil):
    notes.paragraph(PROBLEM)
    notes.paragraph(SOLUTION)
    y = notes.room(40) + 20
    x = notes.left + notes.put("The result is *y* = ", notes.left, y)
    notes.put("*x*", x, y)
    spoil(notes, x, y)
    [document] = printed()
    assert [bool(block.crop) for block in document.blocks] == [False, False, True]
    assert document.answer is None


@pytest.mark.parametrize(
    "following", ["#Theorem~2.# All is well.", "#Something~else#", "#Example~2.# Not solved."]
)
def test_an_example_ends_where_other_matter_starts(printed, following):
    [document] = printed(PROBLEM, SOLUTION, "#Step~2#", "It is 5.", following, "More words.")
    assert document.blocks[-1].text == "It is 5."


def test_a_solution_without_a_heading_follows_the_question(printed):
    [document] = printed(PROBLEM, "We have 2 + 3 = 5.")
    assert [block.part for block in document.blocks] == ["problem", "solution"]
    assert "no heading" in document.warnings[0]


@pytest.mark.parametrize(
    ("pointer", "hole"),
    [
        ("Figure~4", "Figure 4 was not found"),
        ("Equation~(2.1)", "equation 2.1"),
        ("Example~7", "Example 7"),
        ("the previous example", "previous example"),
    ],
)
def test_what_it_needs_from_elsewhere_is_a_hole(printed, pointer, hole):
    [document] = printed(f"#Example~1.# Find the sum in {pointer}.", SOLUTION)
    assert hole in document.holes[0]


def test_a_floating_figure_goes_to_the_example_that_cites_it(notes, printed):
    notes.paragraph("#Example~1.# Find the area of the disc in Fig.~7.2 below.")
    notes.paragraph(SOLUTION)
    notes.paragraph("#Example~2.# What is the sum of two other numbers?")
    notes.figure(60, lambda x, y: notes.page.draw_circle((x + 40, y + 28), 25), "Figure 7.2: Disc.")
    first, second = printed(SOLUTION)
    assert first.blocks[0].text == "Find the area of the disc in Figure 1 below."
    assert (first.blocks[1].part, first.blocks[1].text, second.figures) == ("problem", "Disc.", ())


@pytest.mark.parametrize(("last", "text"), [("4", "a | b | c\n2 | 3 | 4"), ("", None)])
def test_a_table_is_read_only_if_no_cell_can_slip(notes, printed, last, text):
    notes.paragraph(PROBLEM)
    for row in (("a", "b", "c"), ("2", "3", last)):
        y = notes.room(13) + 10
        for place, cell in enumerate(row):
            notes.put(cell, 150 + 40 * place, y)
    notes.room(8)
    table = printed(SOLUTION)[0].blocks[1]
    assert (table.kind, None if table.crop else table.text) == ("table", text)


@pytest.mark.parametrize(
    ("statement", "declared", "licence"),
    [
        ("Nothing.", None, "unknown"),
        ("Nothing.", "MIT", "MIT"),
        ("See https://creativecommons.org/licenses/by-nc-sa/4.0/", "MIT", "CC-BY-NC-SA-4.0"),
        ("For our Terms of Use, visit: http://ocw.mit.edu/terms.", None, "CC-BY-NC-SA-4.0"),
        ("Cover photo by A. N. Other, CC BY 2.0.", None, "unknown"),
        ("The program has the MIT license.", None, "unknown"),
    ],
)
def test_licences(printed, statement, declared, licence):
    assert printed(statement, PROBLEM, SOLUTION, licence=declared)[0].licence == licence


@pytest.mark.parametrize(("indent", "kept"), [(0, False), (150, True)])
def test_extra_space_ends_an_example_only_between_paragraphs(notes, printed, indent, kept):
    for paragraph in (PROBLEM, SOLUTION, "That is all there is to it.", "It is still 5."):
        notes.paragraph(paragraph)
    notes.put("Some other words stand here.", notes.left + indent, notes.room(40) + 30)
    assert ("other words" in printed()[0].blocks[-1].text) == kept
