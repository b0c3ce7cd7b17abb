"""What a document holds, for each way in which the books mark things up."""

import pytest

from sources.openstax.prose import with_prose_outside
from sources.textbook.piece import CLOSE, OPEN, with_dollars
from tests.sources.markup import exercise, exercises, figure, maths, media, para, table, texts


@pytest.mark.parametrize(
    "heading", ["<title>{}</title>", '<emphasis effect="bold">{}</emphasis><newline/>']
)
def test_paragraph_headings_divide_an_example(shelf, heading):
    (document,) = shelf.documents(
        "<example><para><title>A Cart</title>How fast is it?</para>"
        + para(heading.format("Strategy") + "Divide.")
        + para(heading.format("Solution for (a)") + "We get")
        + f"<equation>{maths('v', '=', '3')}</equation>"
        + para(heading.format("Significance") + "That is slow.")
        + "</example>"
    )
    assert document.title == "A Cart"
    assert [(block.part, block.kind, block.text) for block in document.blocks] == [
        ("problem", "text", "How fast is it?"),
        ("solution", "text", "Divide."),
        ("solution", "text", "(a) We get"),
        ("solution", "formula", "$$v = 3$$"),
        ("commentary", "text", "That is slow."),
    ]
    assert document.answer == "$$v = 3$$"


def test_a_note_is_an_example_and_teacher_text_is_left_out(shelf):
    teacher = f'<note class="os-teacher">{para("Secret.")}{exercise("Find the secret.")}</note>'
    (document,) = shelf.documents(
        f'<note class="worked-example"><exercise><problem>{para("Find it.")}'
        f"<note><title>Strategy</title>{para('Count.')}</note></problem>"
        f"<solution>{para(f'It is{teacher} 4.')}</solution></exercise></note>{teacher}"
    )
    assert document.form == "example"
    assert texts(document, "solution") == ["Count.", "It is 4."]


def test_several_problems_keep_their_order(shelf):
    pairs = exercise("Find a.", "1") + para("Now double the load.") + exercise("Find b.", "2")
    (document,) = shelf.documents(f"<example>{pairs}{para('Both are small.')}</example>")
    assert [block.part for block in document.blocks] == [
        *["problem", "solution", "problem", "problem", "solution", "commentary"]
    ]


@pytest.mark.parametrize(
    "practice",
    [
        f'<note class="try">{exercise("Find the mass.", "7 g")}</note>',
        "<para><title>Check Your Learning</title>Find the mass.</para>"
        "<note><title>Answer:</title><para>7 g</para></note>",
    ],
)
def test_practice_inside_an_example_is_an_exercise(shelf, practice):
    example, drill = shelf.documents(
        f"<example>{para('Find it.')}<para><title>Solution</title>4 g</para>{practice}</example>"
    )
    assert [block.text for block in example.blocks] == ["Find it.", "4 g"]
    assert (drill.form, drill.title, drill.answer) == ("exercise", "", "7 g")
    assert texts(drill, "problem") == ["Find the mass."]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('Take <emphasis effect="italics">v</emphasis><sub>0</sub>.', "Take $v_0$."),
        ('That <emphasis effect="italics">is</emphasis> <emphasis>so</emphasis>', "That is so"),
        ("Use 10<sup>−3</sup> m/s<sup>2</sup>", r"Use $10^{-3}$ $\text{m/s}^2$"),
        (
            "Use −9.8 m/s<sup>2</sup> or 2 cm<sup>3</sup>/s",
            r"Use $-9.8\,\text{m/s}^2$ or $2\,\text{cm}^3\text{/s}$",
        ),
        (f"Graph {maths('x')} − {maths('y')} &gt; 3, then stop.", "Graph $x - y > 3$, then stop."),
        (
            f"Add 2({maths('x')} + 5)<sup>2</sup> (if {maths('x')} = −1).",
            "Add $2(x + 5)^2$ (if $x = -1$).",
        ),
        ("Use L<sup>2</sup>T<sup>2</sup>", r"Use $\text{L}^2$T$^2$"),
        (f"Set {maths('x')}(0) = 0.", "Set $x(0) = 0$."),
        (f"Take {maths('x')} – the width – as 2 + 3.", "Take $x$ – the width – as 2 + 3."),
        (
            f"Find Δ{maths('t')}. (a)What is the result,{maths('U')}?",
            r"Find $\Delta t$. (a) What is the result, $U$?",
        ),
        (
            f"Use a {maths('4', '−', 'μ')[:-9]}<m:mtext>F</m:mtext></m:math> part",
            r"Use a $4\text{-}\mu\text{F}$ part",
        ),
        (f"Find {maths('4', '−', 'm')}", "Find $4 - m$"),
        (
            'Use <m:math><m:mn>0.</m:mn><m:mspace width="0.3em"/><m:mn>5</m:mn></m:math>',
            "Use $0.5$",
        ),
        (f"<m:math><m:mtext>Factor</m:mtext>{maths('−', '1')[8:]}", "Factor $-1$"),
        (f"Use the {maths('y')} -axis, the {maths('x')}- axis", "Use the $y$-axis, the $x$-axis"),
        (f"Find the {maths('x')}- and {maths('y')}-axes", "Find the $x$- and $y$-axes"),
        ("Use the <m:math><m:mi>x</m:mi><m:mtext>-axis</m:mtext></m:math>", "Use the $x$-axis"),
        (
            f"Find {maths('y')}when it is{maths('x')}.Then stop..",
            "Find $y$ when it is $x$. Then stop.",
        ),
        (f"Add (and use {maths('x', '.', ')')}", "Add (and use $x$.)"),
        (f"Find {maths('h')}/3 and 0.333..", "Find $h/3$ and 0.333.."),
        (f"Use {maths('4')} units<sup>3</sup>", r"Use $4\,\text{units}^3$"),
        ("Add Ca(NO<sub>3</sub>)<sub>2</sub>.", r"Add $\text{Ca}(\text{NO}_3)_2$."),
        ("Add (SO<sub>4</sub><sup>2−</sup>)", r"Add ($\text{SO}_4^{2-}$)"),
        ("Find [H<sub>3</sub>O<sup>+</sup>]", r"Find $[\text{H}_3\text{O}^+]$"),
        ("Use <sup>14</sup>C and sin<sup>−1</sup>", r"Use ${}^{14}\text{C}$ and $\sin^{-1}$"),
        (f"Let {maths('X')} ~ {maths('N')}(5, 6).", r"Let $X \sim N(5, 6)$."),
        (f"Let {maths('P')}({maths('A')}|{maths('B')}) = 0.5", "Let $P(A|B) = 0.5$"),
        (f"Use 2.5 {maths('×')} 10<sup>8</sup> g", r"Use $2.5 \times 10^8$ g"),
        ("The 4<sup>th</sup> costs $5.", r"The 4th costs \$5."),
        (f"Add:{maths('x')}{maths('+', '1', '.')}", "Add: $x +1$."),
        ('<span class="token">ⓑ</span>Add<footnote>A source.</footnote>', "(b) Add"),
        ('[T] Add.<newline/>If you missed this problem, review <link target-id="x"/>.', "Add."),
    ],
)
def test_prose(shelf, markup, expected):
    document = shelf.example(para(markup))
    assert texts(document, "problem") == [expected]
    assert not document.holes


def test_a_formula_that_loses_its_prose_does_not_end_in_a_backslash():
    mended = with_prose_outside(OPEN + r"\text{Let }x\ \text{ be even}" + CLOSE)
    assert with_dollars(mended) == "Let $x$ be even"


def test_steps_are_split_so_that_pictures_stay_in_place(shelf):
    steps = (
        '<list list-type="enumerated" number-style="lower-alpha">'
        f"<item>Draw it.{figure('f')}</item><item>Read off 3.</item></list>"
    )
    document = shelf.example("<list><item>Find one</item><item>Find two</item></list>", steps)
    assert texts(document, "problem") == ["- Find one\n- Find two"]
    assert texts(document, "solution") == ["(a) Draw it.", "Figure 1", "(b) Read off 3."]


def test_data_keeps_its_columns_under_spans(shelf):
    document = shelf.example(
        '<table><tgroup><colspec colname="a"/><colspec colname="b"/><colspec colname="c"/><thead>'
        '<row><entry namest="a" nameend="b">Kind</entry><entry>a|b</entry></row></thead><tbody>'
        '<row><entry morerows="1">Oak</entry><entry>old</entry><entry>1</entry></row>'
        "<row><entry>new</entry><entry>2</entry></row></tbody></tgroup></table>"
    )
    assert texts(document, "problem")[0].splitlines() == [
        r"| Kind |  | a\|b |",
        "| --- | --- | --- |",
        "| Oak | old | 1 |",
        "| Oak | new | 2 |",
    ]


def test_a_layout_table_reads_as_working_and_the_check_is_not_the_answer(shelf):
    working = table(
        ["", maths("2", "x", "=", "8")],
        ["Divide both<newline/>sides by 2.", maths("x", "=", "4")],
        ["Check:", maths("8", "=", "8")],
    )
    document = shelf.example(solution=working)
    assert texts(document, "solution") == [
        *["$2x = 8$", "Divide both sides by 2. $x = 4$", "Check: $8 = 8$"]
    ]
    assert document.answer == "$x = 4$"


def test_pictured_working_stays_in_place_as_printed(shelf):
    picture = shelf.write("media/a.png", "png")
    alt = "On a white background, x equals 5 minus a red 2."
    working = table(["Subtract.", media(alt)], ["Simplify.", media("")])
    document = shelf.example(solution=working)
    assert texts(document, "solution") == ["Subtract.", "Figure 1", "Simplify.", "Figure 2"]
    assert [(each.description, each.files) for each in document.figures] == [
        (alt, (str(picture),)),
        ("", (str(picture),)),
    ]
    assert not document.holes


def test_a_summary_stands_in_once_for_pictures_with_no_file_or_alt_text(shelf):
    rows = ["Subtract.", media(".")], ["Simplify.", media("")]
    summary = "It shows x equals 5 minus 2, and then x equals 3."
    document = shelf.example(solution=table(*rows, attributes=f'aria-label="{summary}"'))
    assert texts(document, "solution") == ["Subtract.", "Figure 1", "Simplify."]
    assert ([each.description for each in document.figures], document.holes) == ([summary], ())


PHOTO = "A photograph of a deer."


def test_a_decorative_photograph_goes_with_its_mention(shelf):
    problem = para('Count the herd (<link target-id="f"/>).') + figure("f", PHOTO, "Taken in 1999.")
    document = shelf.example(problem, para("It is 4.") + figure("g"))
    assert texts(document, "problem") == ["Count the herd."]
    assert [(each.label, each.description) for each in document.figures] == [
        ("Figure 1", "A graph of a line.")
    ]
    assert any(PHOTO in each for each in document.warnings)


@pytest.mark.parametrize(
    ("problem", "alt", "caption"),
    [
        ('Count the deer in <link target-id="f"/>.', PHOTO, ""),
        ("Count the deer in the picture.", PHOTO, ""),
        ("Find its weight.", PHOTO, "A deer of 60 kg."),
        ("Find its height.", "A photograph of a deer beside a ruler.", ""),
    ],
)
def test_a_photograph_that_the_problem_needs_stays(shelf, problem, alt, caption):
    assert shelf.example(para(problem) + figure("f", alt, caption)).figures


@pytest.mark.parametrize(
    ("alt", "is_hole"), [("A graph of sin(x)+2.", True), ("A wave from 1 to 3.", False)]
)
def test_a_given_figure_must_not_state_the_formula_that_is_asked_for(shelf, alt, is_hole):
    document = shelf.example(para("Find a formula for the function.") + figure("f", alt))
    assert bool(document.holes) == is_hole
    shelf.write("media/a.png", "png")
    assert not shelf.read()[0].holes


def test_a_solution_may_be_marked_by_plain_text(shelf):
    (document,) = shelf.documents(
        f"<example>{para('Find v.')}{para('Solution: It is 3.')}</example>"
    )
    assert texts(document, "solution") == ["It is 3."]


@pytest.mark.parametrize("alt", ["", ".", "CNX_Figure_01_02.png"])
def test_a_picture_with_no_file_and_no_description_is_a_hole(shelf, alt):
    (hole,) = shelf.example(solution=media(alt)).holes
    assert hole == "the picture a.png has no file and no description"


def test_figures_take_the_part_of_what_first_needs_them(shelf):
    picture = shelf.write("media/a.png", "png")
    outside = figure("far", caption="A ramp. (credit: A. Person (2001), Flickr)")
    document = shelf.example(
        para('Use <link target-id="late"/>.'),
        para('See <link target-id="far"/>.') + para("It is 4.") + figure("late"),
        before=outside,
    )
    assert texts(document, "problem") == ["Use Figure 1.", "Figure 1"]
    assert texts(document, "solution") == ["See Figure 2.", "Figure 2", "It is 4."]
    assert [each.cited_by for each in document.figures] == [(0,), (2,)]
    assert document.figures[1].caption == "A ramp."
    assert document.attribution.endswith(" (Figure 2, credit: A. Person (2001), Flickr)")
    assert document.figures[1].files == (str(picture),)


def test_equations_and_tables_come_from_other_modules(shelf):
    long = maths(*["x", "+"] * 40, "1")
    shelf.module(
        "m2",
        f'<equation id="short">{maths("F", "=", "m", "a", ".")}</equation>'
        f'<equation id="long">{long}</equation>'
        + table(["Wood", "Mass", "Age"], ["Oak", "7", "9"], attributes='id="data"'),
    )
    links = [f'<link document="m2" target-id="{name}"/>' for name in ("short", "long", "data")]
    document = shelf.example(solution=para("Use {}, {} and {}.".format(*links)))
    assert texts(document, "solution") == ["Use $F = ma$, Equation 1 and Table 1."]
    label, formula, data = texts(document, "context")
    assert (label, formula[:7]) == ("Equation 1:", "$$x + x")
    assert data.startswith("Table 1:\n\n| Wood | Mass | Age |")


def test_an_earlier_example_brings_its_givens_but_not_its_solution(shelf):
    givens = "<title>Carts</title>" + para("A cart weighs 9 kg.") + figure("cart")
    document = shelf.example(
        para('Repeat <link target-id="first"/> uphill.'),
        before=shelf.markup(givens, para("Secret.") + media(""), name="first"),
    )
    assert texts(document, "context") == [
        "For reference only, the example “Carts” read:",
        "A cart weighs 9 kg.",
        "The problem to solve now:",
    ]
    assert texts(document, "problem") == ["Repeat the example “Carts” uphill.", "Figure 1"]
    assert not document.holes


@pytest.mark.parametrize(("work", "brought"), [("it is 4.", False), ("it is 9.5 + 1.", True)])
def test_a_solution_brings_an_earlier_example_only_for_its_values(shelf, work, brought):
    document = shelf.example(
        solution=para(f'As with <link target-id="first"/>, {work}'),
        before=shelf.markup(para("A cart weighs 9.5 kg and has 4 wheels."), name="first"),
    )
    assert bool(texts(document, "context")) == brought


@pytest.mark.parametrize(
    ("problem", "is_hole"),
    [
        ("Use the preceding problems to find the mass.", True),
        ("Find the period of the pendulum above.", True),
        ("Double the sum from Exercise 12.", True),
        ("Find the area bounded above by the line.", False),
        ("(a) Find the mass. (b) Double the previous answer.", False),
    ],
)
def test_an_exercise_that_leans_on_unseen_ones_is_a_hole(shelf, problem, is_hole):
    (document,) = shelf.documents(exercise(problem))
    assert bool(document.holes) == is_hole


def test_a_reason_runs_on_into_its_result(shelf):
    document = shelf.example(solution=table([f"Since {maths('a', '=', '6')}", "6"]))
    assert texts(document, "solution") == ["Since $a = 6$, we get 6"]


def test_examples_that_cite_each_other_end(shelf):
    first = shelf.markup(para('Extend <link target-id="e"/>.'), name="first")
    document = shelf.example(para('Repeat <link target-id="first"/>.'), before=first)
    assert texts(document, "context")[-2] == "Extend this example."


def test_the_preceding_problem_is_brought_without_a_link(shelf):
    group = exercises(exercise("A cart weighs 9 kg.", ""), exercise("Redo the preceding problem."))
    (document,) = shelf.documents(group)
    assert texts(document, "context")[-2] == "A cart weighs 9 kg."


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ('Use <link target-id="gone"/>.', "gone"),
        ('Use <link document="m9" target-id="x"/>.', "m9"),
        ('Answer <link class="os-embed" url="#exercise/a1"/>', "embedded"),
        ("Use Figure 4.8.", "Figure 4.8"),
        ("Redo the previous example.", "previous example"),
        ("Find the angle in the figure.", "no picture"),
        (maths("x", "+", "1"), "what to do"),
        ("Find <m:math><m:mfrac><m:mn>1</m:mn></m:mfrac></m:math>", "formula"),
    ],
)
def test_what_cannot_be_recovered_is_a_hole(shelf, problem, cause):
    (hole,) = shelf.example(para(problem)).holes
    assert cause in hole


def test_instructions_reach_the_exercises_that_they_are_for(shelf):
    story = "A tank holds 40 litres and loses 2 each hour. When is it empty?"
    documents = shelf.documents(
        exercises(
            para("<emphasis>Add Fractions</emphasis>"),
            para("For the following exercises, simplify."),
            exercise("1 + 1", ""),
            exercise("2 + 5"),
            exercise(story),
            para("For the next two exercises, a die is rolled."),
            *map(exercise, ["Find P(1).", "Find P(2).", "Define chance."]),
        )
    )
    assert [texts(each, "problem")[:-1] for each in documents] == [
        ["For the following exercises, simplify."],
        [],
        *[["For the next two exercises, a die is rolled."]] * 2,
        [],
    ]


STORY = "Two trains leave a station at 40 and 50 km/h. When are they 90 km apart?"
LOAN = "a baker borrows 500 dollars from her cousin and repays equal amounts monthly, plus interest"


@pytest.mark.parametrize(
    ("direction", "problem", "kept"),
    [
        (para("For exercises 3 and 4, a die is rolled."), "Find P(1).", False),
        (para(f"For the following exercises, use this scenario: {LOAN}."), STORY, False),
        (para("Two planes are given.") + "<list><item>Find the angle.</item></list>", STORY, False),
        (para("Two dice are rolled."), "Find the chance of rolling a sum of 5 or 6.", True),
    ],
)
def test_where_instructions_end(shelf, direction, problem, kept):
    drills = [exercise("1 + 1", "")] * 2
    (document,) = shelf.documents(exercises(direction, *drills, exercise(problem)))
    assert (texts(document, "problem") != [problem]) == kept


def test_a_lesson_is_not_an_instruction(shelf):
    (document,) = shelf.documents(f"<section>{para('Levers help.')}{exercise('Why?')}</section>")
    assert texts(document, "problem") == ["Why?"]


@pytest.mark.parametrize("before", ["", '<link target-id="f"/>'])
def test_a_link_to_a_panel_names_its_figure_once(shelf, before):
    problem = para(f'Find the slope in {before}<link target-id="f">(b)</link>.') + figure("f")
    assert texts(shelf.example(problem), "problem")[0] == "Find the slope in Figure 1(b)."
