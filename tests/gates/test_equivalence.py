"""Answers as a model gives them, false working, and input that must not hang or run."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gates.equivalence import broken_latex, compare, false_equality, is_checkable, units
from schemas.tagged import parse_tagged


def rows(name):
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


PAIRS = [f"{line} ".split(" | ") for line in rows("answers.txt")]
ALLOWED = {
    "=": {"equal"},
    "!": {"different"},
    "?": {"equal", "unverified"},
    "x": {"different", "unverified"},
}
SEEDED = settings(max_examples=150, derandomize=True, deadline=None, database=None)
PIECES = r"""1 0 2.5 1,000 x y e i π ∞ + - * / ^ _ ! ( ) [ ] { } | , ; = ≈ < ≥ ± $ \frac \sqrt \sin
log \text{m} kg ° % (a) (b) or and not yes \{ \} \cup \infty \begin{bmatrix} \end{bmatrix} & : ¶ §
٣ ² \overline{3}""".split()  # noqa: SIM905


@pytest.mark.parametrize(("verdict", "expected", "answer", "problem"), PAIRS)
def test_model_written_pairs(verdict: str, expected: str, answer: str, problem: str) -> None:
    assert compare(expected, answer, problem.strip()) in ALLOWED[verdict]


@pytest.mark.parametrize("line", rows("working.txt"))
def test_model_written_steps(line):
    assert bool(false_equality(line[2:])) == (line[0] == "x")


def test_a_slip_at_the_end_of_a_long_run_is_found():
    assert false_equality(f"${'1 + 1 = ' * 3000}3$") == "1 + 1 = 3"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("So $x = 3 and that is all.", "$ has no partner"),
        ("So $$x = 3$ holds.", "$ has no partner"),
        (r"So \(x = 3 holds.", r"\( has no partner"),
        (r"So $\frac{1}{2$.", r'"$\frac{1}{2$" does not parse'),
        (r"\[\left( x + 1\]", r"\right"),
        (r"\(\fraq{1}{2}\)", r"\fraq"),
        ("$\frac{1}{2}$", r"\frac{1}{2}"),
        ("$2 \times 3$", r"\times"),
        ("$\\left(x\right)$", r"\right"),
        ("$a \neq b$", r"\neq"),
        (r"Half is \frac{1}{2}.", "outside"),
        ("$50% + 1$", r"write \%"),
        ("每个$5，所以$x=3$。", r"write a dollar sign as \$"),
        ("$" + "{" * 5000 + "}" * 5000 + "$", "too long"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_broken_latex(text, reason):
    assert reason in broken_latex(text)


@pytest.mark.parametrize(
    "text",
    [
        "They cost $5 and $10, or $5-$10 in all.",
        r"It costs $5 for $n$ days, or \$7, so $c = \$12$.",
        r"$ x + 1 $, $2x $, \(y\) and \[\frac12\]",
        "$$\n\\begin{split} a &= 1 \\\\[2pt]\nu &= 2 \\end{split} \\tag{1}\n$$",
        r"$$f = \text{1 if $x$ is odd}$$ and $\ce{H2O}$ and $\text{速度} = 5\%$",
        "Run `echo $HOME \\frac` and\n```sh\necho ${x\n```\nin C:\\bin, ending lines in \\n.",
        "A table\tof\ttabs\r\nnext",
    ],
)
def test_sound_latex(text):
    assert broken_latex(text) is None


def test_the_audited_chains_that_were_written_whole_pass():
    path = Path(os.environ.get("INTERLEAVE_TEST_DATA", ""), "audited/chains.jsonl")
    if not path.exists():
        pytest.skip("needs the audited chains")
    chains = map(json.loads, path.read_text("utf-8").splitlines())
    written = [chain["text"] for chain in chains if chain["id"].startswith("written")]
    steps = [step for text in written for tag, step in parse_tagged(text) if tag != "CODE"]
    assert len(steps) > 300
    assert [step for step in steps if false_equality(step) or broken_latex(step)] == []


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
    verdict = compare(book, str(b))
    assert (verdict == "equal") == (a == b)
    assert verdict == "different" or abs(a - b) < max(1, abs(a) / 20)


@SEEDED
@given(*[st.lists(st.sampled_from(PIECES), max_size=9).map(" ".join)] * 2)
def test_any_text_gets_a_verdict(first: str, second: str) -> None:
    assert compare(first, second, f"Simplify ${second}$") in ("equal", "different", "unverified")
    false_equality(f"${first} = {second}$")
    broken_latex(f"${first}$ {second}")
