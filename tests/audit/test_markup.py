import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml.html import fragment_fromstring

from bench.audit.runs import made_up
from interleave.audit.markup import code, prose
from interleave.audit.views import chain_view
from schemas.game import Game
from schemas.humour import with_game
from tests.audit.helpers import rewritten

HOSTILE = [
    *[
        "<script>",
        "</math>",
        "<img src=x onerror=a>",
        '"',
        "&lt;",
        "$",
        "$$",
        "`",
        "\n",
        "| ",
        " |",
    ],
    *[r"\text{", r"\texttt{<a>}", "}", r"\color{red}", r"\href{a:b}{c}", r"\label{x}", "x", "<"],
    *[r"\operatorname{", r"\tag{<i>}", r"\eqref{x}"],
]


def tree(html):
    return fragment_fromstring(str(html), create_parent="div")


@given(st.lists(st.sampled_from(HOSTILE), max_size=12).map("".join))
def test_no_text_becomes_markup(text):
    for html in prose(text), prose(f"${text}$"), code(text, None):
        for each in tree(html).iter():
            assert each.tag in ("div", "span", "code", "table", "tr", "td") or each.tag[0] == "m"
            assert not {"style", "href", "src", "id", "onerror"} & set(each.attrib)


@given(st.text("ab*_#<>&-1. \n[]()!", max_size=40).map("x{}x".format))
def test_words_keep_every_character(text):
    assert tree(prose(text)).text_content() == text


def test_maths_tables_and_dollars_are_drawn():
    text = "It costs \\$5 and \\$6.\n| $|x|$ | b |\n| --- | --- |\n| 1 | $\\frac12, \\ldots$ |"
    drawn = tree(prose(text + "\n$$\\begin{aligned} a &= b \\end{aligned} \\tag{3}$$"))
    assert drawn.text == "It costs $5 and $6."
    assert [len(row) for row in drawn.iter("tr")] == [2, 2]
    assert len(drawn.findall(".//math")) == 3 and drawn.find(".//mfrac") is not None
    assert [cell.get("class") for cell in drawn.iter("mtd")] == ["right", "left"]


@pytest.mark.parametrize(
    "latex",
    [r"\nonsense", "{" * 20_000 + "}" * 20_000, r"\bar" * 9000 + " x", r"\def\a#1{\a{#1#1}}\a x"],
    ids=["unknown", "deep", "deep without braces", "doubling"],
)
def test_a_formula_that_cannot_be_drawn_is_shown_as_written(latex):
    assert tree(prose(f"${latex}$")).find(".//code").text == f"${latex}$"


def test_a_formula_keeps_its_hyphenated_word_on_its_line():
    assert tree(prose("The $x$-axis, then")).find_class("joined")[0].text_content() == "x-axis,"


def test_code_is_highlighted_with_or_without_a_file_name():
    assert '<span class="k">def</span>' in code("def f():\n    return 1", "a/b.py:1-2@abc")
    assert '<span class="kd">func</span>' in code("func f() {\n\tdefer g()\n\tx := 1\n}", None)


def test_a_joke_keeps_its_dollars():
    (outcome,) = made_up("oogiri", 1)
    game = Game(task="T2T", language="en", split="train", answers=[{"text": "$5, or <b>$6"}])
    joke = outcome.model_copy(update={"document": with_game(outcome.document, game)})
    drawn = tree(chain_view(rewritten(joke, "$5, or <b>$6"), ()))
    assert drawn.find(".//math") is None
    assert drawn.find_class("step")[-1].text_content().strip().endswith("$5, or <b>$6")


def test_brackets_hold_maths_and_prices_do_not():
    drawn = prose(r"It is \(x\), so \[x = 2\] for $5 and $10.")
    assert drawn.count("<math") == 2 and 'display="block"' in drawn and "$5 and $10" in drawn
