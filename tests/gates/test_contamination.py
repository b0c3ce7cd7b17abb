import pytest
from hypothesis import given
from hypothesis import strategies as st

from gates.contamination import Contamination

INSTRUCTION = (
    "Use the quadratic formula to solve the equation, round both roots to the nearest hundredth, "
    "and check your work by drawing a careful graph on squared paper: "
)
QUESTIONS = {
    "baker": "A baker packs 1,200 rolls into boxes of 8 and sells each box for $3. "
    "How much money does she take if every box is sold before noon?",
    "latex": r"Let $f(x) = \frac{3x^2 + 1}{\sqrt{x - 2}}$. Find $f(6) \cdot \sin\theta$ "
    r"when $\theta = \dfrac{\pi}{4}$.",
    "short": "Solve $3x + 5 = 20$.",
    "drill": INSTRUCTION + "$2x^2 + 7x - 11 = 0$",
    "chinese": "一辆汽车以每小时60千米的速度行驶了3小时，然后以每小时80千米的速度行驶，求总路程。",
    "generic": "Which of the following statements is true?",
    "value": "What is the value of $x$?",
    "empty": "",
}
GATE = Contamination(QUESTIONS.items())
AROUND = "We first draw a picture and label what is known. " * 20


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("baker", QUESTIONS["baker"].upper().replace(" ", "\n ")),
        ("baker", QUESTIONS["baker"].replace("1,200", "$1200$").replace("she take", "he earn")),
        ("baker", QUESTIONS["baker"].replace("rolls", "fresh bread rolls").replace("8", "6")),
        ("latex", "Let f(x)=(3x²+1)/sqrt(x−2). Find f(6)*sin(theta) when theta=pi/4."),
        ("short", "solve 3x+5=20"),
        ("chinese", QUESTIONS["chinese"].replace("汽车", "卡车").replace("，", ", ")),
    ],
)
def test_finds_a_question_inside_a_text(name, text):
    verdict = GATE.check(f"{AROUND}{text} {AROUND}")
    assert not verdict.passed
    assert verdict.reason.endswith(name)


@pytest.mark.parametrize(
    "text",
    [
        QUESTIONS["generic"],
        QUESTIONS["value"],
        "Solve $3x + 5 = 200$.",
        "Solve $3x - 5 = 20$.",
        INSTRUCTION + "$5x^2 - 3x - 4 = 0$",
        AROUND.join(QUESTIONS["baker"].split(" and ")),
    ],
)
def test_leaves_look_alikes(text):
    assert GATE.check(f"{AROUND}{text} {AROUND}").passed


def test_says_which_questions_it_cannot_look_for():
    assert GATE.too_short == ["generic", "value", "empty"]
    assert Contamination([]).check("Anything").passed


@given(st.text() | st.text("ab 12+-$\\{}物", min_size=20))
def test_any_question_is_found_in_itself_or_set_aside(text):
    gate = Contamination([("q", text)])
    assert gate.check(text).passed == bool(gate.too_short)
    assert GATE.check(text).passed
