"""Answers as a model gives them, false working, and input that must not hang or run."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gates.equivalence import compare, false_equality, is_checkable, units

LINES = (Path(__file__).parents[2] / "bench/data/answers.txt").read_text("utf-8").splitlines()
PAIRS = [f"{line} ".split(" | ") for line in LINES if not line.startswith("#")]
SEEDED = settings(max_examples=150, derandomize=True, deadline=None, database=None)
PIECES = r"""1 0 2.5 1,000 x y e i π ∞ + - * / ^ _ ! ( ) [ ] { } | , ; = ≈ < ≥ ± $ \frac \sqrt \sin
log \text{m} kg ° % (a) (b) or and not yes \{ \} \cup \infty \begin{bmatrix} \end{bmatrix} & : ¶ §
٣ ² \overline{3}""".split()  # noqa: SIM905


@pytest.mark.parametrize(("verdict", "expected", "answer", "problem"), PAIRS)
def test_model_written_pairs(verdict: str, expected: str, answer: str, problem: str) -> None:
    assert (compare(expected, answer, problem.strip()) == "equal") == (verdict == "=")


def test_a_wrong_value_is_different_and_prose_is_unverified() -> None:
    assert compare("4", "5") == "different"
    assert compare("4", "I could not work this out") == "unverified"
    assert compare("Answers will vary.", "4") == "unverified"


@pytest.mark.parametrize("answer", ["no", "DNE", "undefined", "all real numbers", "3 m", "$x^2$"])
def test_checkable(answer: str) -> None:
    assert is_checkable(answer)


@pytest.mark.parametrize(
    "answer",
    ["", "Answers may vary.", "Proof", "Figure 1", "(a) 4 (b)", "Heat flows from hot to cold."],
)
def test_not_checkable(answer: str) -> None:
    assert not is_checkable(answer)


@pytest.mark.parametrize(
    "step",
    [
        "So $7 \\cdot 8 = 54$.",
        "The total is 12 + 30 = 43 apples.",
        "$x = \\frac{18}{4} = 4.25$",
        "$\\sqrt{50} \\approx 7.4$",
        "$\\frac{1}{2} + \\frac{1}{3} = \\frac{2}{5}$",
        "$2.35 + 1.20 = 3.56$",
        "20% of 60 = 15",
        "$3\\,\\text{km} = 300\\,\\text{m}$",
        "$F = (2.0\\,\\text{kg})(9.8\\,\\text{m/s}^2) = 29.6\\,\\text{N}$",
        "$\\sin 30^\\circ = 0.866$",
        "$$\\begin{aligned} A &= 6 \\cdot 7 \\\\ &= 48 \\end{aligned}$$",
        "$(x+1)^2 = x^2+1$",
        "$(a+b)^2 = a^2+b^2$",
        "Distributing, $3(x + 4) = 3x + 4$.",
        "Factoring gives $x^2 - 5x + 6 = (x - 2)(x + 3)$.",
        "Combine like terms: $3x + 4x = 8x$.",
        "Expand the left side of the equation: $(x + 3)^2 = x^2 + 9$.",
    ],
)
def test_false_working(step: str) -> None:
    assert false_equality(step)


@pytest.mark.parametrize(
    "step",
    [
        "$2x + 3 = 7$",
        "$2(x + 3) = x + 9$",
        "Solve $(x + 1)^2 = x^2 + 5$.",
        "We get $4 + 5 = 13$, which is false.",
        "Then $2 \\cdot 3 = 7$. This is a contradiction.",
        "3 times 4 = 12",
        "$\\frac{2}{3} = 0.67$",
        "$\\frac{2}{3} = 0.\\overline{6}$",
        "$\\sqrt{50} \\approx 7.07$",
        "$90\\,\\text{km/h} = 25\\,\\text{m/s}$",
        "$(40\\,\\text{cm})(2\\,\\text{N}) = 0.8\\,\\text{J}$",
        "$\\frac{3}{12} \\times 100 = 25\\%$",
        "$180^\\circ = \\pi$",
        "$\\tan^{-1}(1) = 45$",
        "The eccentricity is $e = 0.5$.",
        "17 ÷ 5 = 3 remainder 2",
        "$(x - 3)(x + 3) = x^2 - 9$",
        "1/2 of 10 = 5",
        r"$\sqrt{1.5} \approx 1 + \frac{1}{2}(0.5) - \frac{1}{8}(0.5)^2$",
        r"$$\begin{aligned} \sqrt{49} &= -7 \\ 7 &\ne -7 \end{aligned}$$",
        r"$$\begin{aligned} a &= 1 + 2 &b &= 4 + 5 \\ &= 3 & &= 9 \end{aligned}$$",
        "2 + 3 x 4 = 14",
    ],
)
def test_sound_working(step: str) -> None:
    assert false_equality(step) is None


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9^9^9",
        "$10^{10^{10^{10}}}$",
        "(10^{80})!",
        "99999!",
        "1e999999999",
        "\\sin(10^{89})^{99999}",
        "\\sqrt[10^{-80}]{7}",
        "(" * 400 + "1" + ")" * 400,
        "\\frac{1}{" * 90 + "2" + "}" * 90,
        "\\boxed{" * 120,
        "9" * 990,
        "1" + " m" * 400 + "x",
        "1 " + "ly^9 " * 150,
        "1" + "/m" * 400,
        "±1" * 300,
        "|" * 900,
        "x" * 100_000,
        "1 " * 50_000,
        "$" * 50_001,
        "1," * 50_000,
    ],
    ids=lambda text: text[:20],
)
def test_huge_input_gets_a_verdict_in_a_thread(text: str) -> None:
    def check() -> None:
        is_checkable(text)
        assert compare("5", text, text) != "equal"
        assert compare(text, "5") != "equal"
        compare("5 m", "2 + 3", f"Simplify {text}")
        false_equality(f"${text} = 5$ and {text} = 5")

    with ThreadPoolExecutor(1) as pool:
        pool.submit(check).result(timeout=60)


@pytest.mark.parametrize(
    "step",
    [
        r"$\sqrt{2} \approx \frac{5}{3}$",
        r"Since $x_1 \ne 2$, we get $7 \cdot 8 = 54$.",
        r"$$\begin{aligned} a &= 1 + 2 \\ &= 4 \\ &= 2^2 \end{aligned}$$",
    ],
)
def test_what_excuses_one_step_does_not_excuse_its_look_alike(step: str) -> None:
    assert false_equality(step)


def test_every_listed_unit_is_known() -> None:
    assert all(units.unit(written).scale > 0 for written in units.SPELLINGS)


def test_code_is_never_run(tmp_path: Path) -> None:
    target = tmp_path / "ran"
    code = f"__import__('pathlib').Path({str(target)!r}).touch()"
    for text in (code, f"${code}$", f"5 {code}", rf"$5\,\text{{{code}}}$"):
        assert compare("5 m", text) != "equal"
        assert not is_checkable(text)
        assert false_equality(f"{text} = 1") is None
    assert not target.exists()


@SEEDED
@given(st.fractions(-999, 999, max_denominator=99), st.fractions(-999, 999, max_denominator=99))
def test_fractions_are_equal_exactly_when_their_values_are(a: Fraction, b: Fraction) -> None:
    book = rf"$\frac{{{a.numerator}}}{{{a.denominator}}}$"
    assert compare(book, str(a)) == "equal"
    assert compare(book, str(b)) == ("equal" if a == b else "different")


@SEEDED
@given(*[st.lists(st.sampled_from(PIECES), max_size=9).map(" ".join)] * 2)
def test_any_text_gets_a_verdict(first: str, second: str) -> None:
    assert compare(first, second, f"Simplify ${second}$") in ("equal", "different", "unverified")
    false_equality(f"${first} = {second}$")
