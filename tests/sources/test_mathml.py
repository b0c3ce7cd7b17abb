import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from sources.openstax.mathml import MathError, is_display, to_latex


def tag(name, *parts, **attributes):
    settings = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f"<{name}{settings}>{''.join(parts)}</{name}>"


def row(tokens):
    """One token for each word: mn for digits, mi for a letter, mtext for more, else mo."""

    def token(word):
        if word == "~":
            return '<mspace width="0.2em"/>'
        name = "mn" if word[-1].isdigit() else "mo"
        if word[0].isalpha():
            name = "mi" if len(word) == 1 else "mtext"
        return tag(name, word)

    return tag("mrow", *map(token, tokens.split()))


def of(name, *parts, **attributes):
    return tag(name, *(part if part[:1] == "<" else row(part) for part in parts), **attributes)


def table(*lines, **attributes):
    rows = (tag("mtr", *(of("mtd", cell) for cell in line.split("@"))) for line in lines)
    return tag("mtable", *rows, **attributes)


def apply(operator, *operands):
    def operand(part):
        return part if part[0] == "<" else tag("ci" if part.isalpha() else "cn", part)

    return tag("apply", f"<{operator}/>", *map(operand, operands))


def convert(body):
    return to_latex(etree.fromstring(tag("math", body, xmlns="http://www.w3.org/1998/Math/MathML")))


HALF = of("mfrac", "1", "2")
TOKENS = [
    (row("y = − 2 x − 3"), "y = -2x - 3"),
    (row("sin ~ θ cos ~ x"), r"\sin\theta\cos x"),
    (row("9.80 ~") + of("msup", "m/s", "2"), r"9.80\,\text{m/s}^2"),
    (
        "<mn>9</mn><mtext>.</mtext><mtext>80 kg</mtext><mo>/</mo><mtext>s</mtext>",
        r"9.80\,\text{kg/s}",
    ),
    (row("5 ~ sec + 2 sec ~ x"), r"5\,\text{sec} + 2\sec x"),
    (row("2 ~ 3"), r"2\,3"),
    (row("x and y"), r"x\text{ and }y"),
    (row("x -"), r"x\text{-}"),
    (row("1 , 048 , 576"), "1,048,576"),
    (row("( 48 , 225 )"), "(48, 225)"),
    (row("3 , 12 , 192 , 768"), "3, 12, 192, 768"),
    ("<mn>25°</mn><mtext>C</mtext>", r"25^\circ\text{C}"),
    ("<mtext>$ % &amp; # _ { }</mtext>", r"\$\,\%\,\&\,\#\,\_\{\}"),
    ("<mn>2\u0338</mn><mo>=\u0338</mo><mn>½</mn>", r"\cancel{2} \ne \frac{1}{2}"),
    ("<mi>ℝ</mi><mo>²</mo>", r"\mathbb{R}^2"),
    ('<mstyle fontstyle="italic"><mtext>at</mtext></mstyle>', "at"),
    ("<mn>1<!-- note -->2</mn>3", "123"),
    ('<mspace width="2em"/><mtext>\xa0</mtext><mrow/>', ""),
    (of("semantics", "x", '<annotation encoding="StarMath 5.0">size 12{x}</annotation>'), "x"),
]
SCRIPTS = [
    (row("( x + 1") + of("msup", ")", "10"), "(x + 1)^{10}"),
    (row("( ") + HALF + of("msup", ")", "2"), r"\left(\frac{1}{2}\right)^2"),
    (of("msup", "cos", "2") + row("4 x"), r"\cos^2 4x"),
    (of("msub", "μ", "k") + row("N"), r"\mu_k N"),
    (of("msup", of("msup", "e", "x"), "2"), "e^x{}^2"),
    (of("msubsup", "f", "x", "′"), "f'_x"),
    (of("msubsup", "x ′", "1", "2"), "x'{}_1^2"),
    (of("msup", "60", "∘"), r"60^\circ"),
    (row("x") + of("msup", "", "2"), "x^2"),
    (row("2") + of("msup", "", "4") + row("He"), r"2{}^4\text{He}"),
    (of("mmultiscripts", "U", "<mprescripts/>", "92", "235"), "{}_{92}^{235}U"),
    (of("munder", "lim", "x → 0") + row("x"), r"\lim_{x\to 0}x"),
    (of("munderover", "∑", "n = 1", "∞"), r"\sum_{n=1}^\infty"),
    (
        of("msub", of("mstyle", of("mover", "F", "→"), mathvariant="bold"), "net"),
        r"\vec{F}_{\text{net}}",
    ),
    (of("mover", "A B", "–"), r"\overline{AB}"),
    (of("mover", "v", "\u20d7"), r"\vec{v}"),
    (of("mover", "=", "?"), r"\overset{?}{=}"),
    (of("mover", "⟶", "Δ"), r"\xrightarrow{\Delta}"),
    (of("msup", of("munder", of("munder", "x", "⏟"), "u"), "3"), r"\underbrace{x}_u{}^3"),
]
LAYOUT = [
    (of("mroot", "x", "3"), r"\sqrt[3]{x}"),
    (of("menclose", "x + 2", notation="updiagonalstrike"), r"\cancel{x + 2}"),
    (of("mfenced", "a", "b", open="["), "[a, b)"),
    (of("mfenced", of("mfrac", "n", "r", linethickness="0")), r"\binom{n}{r}"),
    (HALF + of("msubsup", "|", "0", "1"), r"\frac{1}{2}\Big|_0^1"),
    (table("x @ @ = @ 1"), "x = 1"),
    (
        table("x @ @ = @ 1 + 1", "", "@ @ = @ 2"),
        r"\begin{aligned} x &= 1 + 1 \\ &= 2 \end{aligned}",
    ),
    (
        row("{") + table("x @ x ≥ 0", "0 @ else"),
        r"\begin{cases} x & x \ge 0 \\ 0 & \text{else} \end{cases}",
    ),
    (
        row("[") + table("1 @ 2", "3 @ 4") + row("]"),
        r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}",
    ),
    (
        row("[") + table("1", "3") + row("|") + table("2", "4") + row("]"),
        r"\left[\begin{array}{c|c} 1 & 2 \\ 3 & 4 \end{array}\right]",
    ),
]
CONTENT = [
    (apply("minus", "a", apply("minus", "b", "c")), "a - (b - c)"),
    (apply("power", apply("times", "2", "x"), apply("minus", "1")), "(2x)^{-1}"),
    (apply("times", "2", "3"), r"2 \cdot 3"),
    (apply("eq", apply("root", "x"), apply("divide", "1", "y")), r"\sqrt{x} = \frac{1}{y}"),
    (apply("log", "<logbase><cn>2</cn></logbase>", "x"), r"\log_2(x)"),
    (apply("diff", "<bvar><ci>x</ci></bvar>", "y"), r"\frac{d}{dx}y"),
    (
        apply("int", "<bvar><ci>x</ci></bvar><lowlimit><cn>0</cn></lowlimit>", "x"),
        r"\int_0x\,dx",
    ),
]


@pytest.mark.parametrize(("mathml", "latex"), TOKENS + SCRIPTS + LAYOUT + CONTENT)
def test_writes_what_a_person_would(mathml, latex):
    assert convert(mathml) == latex


@pytest.mark.parametrize(
    ("mathml", "cause"),
    [
        (of("mfrac", "1", "2", "3"), "3 parts"),
        ("<msup>x<mi>a</mi><mi>b</mi></msup>", "loose text"),
        (of("mlongdiv", "1"), "mlongdiv"),
        ("<mi>\ue123</mi>", "U\\+E123"),
        ('<mi><mglyph src="a.png"/></mi>', "picture"),
        (of("menclose", "x", notation="phasorangle"), "phasorangle"),
        ("<semantics><annotation>x</annotation></semantics>", "only an annotation"),
        (apply("sin", "<degree><cn>2</cn></degree>", "x"), "degree"),
    ],
)
def test_refuses_what_it_would_lose(mathml, cause):
    with pytest.raises(MathError, match=cause):
        convert(mathml)


def test_only_environments_need_display():
    assert is_display(convert(table("1", "2")))
    assert not is_display(convert(HALF))


def test_converts_every_formula_of_the_sample_book():
    modules = sorted(Path(__file__).parents[2].glob("samples/textbook/modules/*/index.cnxml"))
    formulas = [math for module in modules for math in etree.parse(module).iter("{*}math")]
    assert formulas
    assert all(map(to_latex, formulas))


def _compound(parts):
    def fixed(name, count):
        return st.tuples(*[parts] * count).map(lambda chosen: tag(name, *chosen))

    return st.one_of(
        *(fixed(name, 2) for name in ("mfrac", "msup", "msub", "mroot", "mover", "munder")),
        *(fixed(name, 3) for name in ("msubsup", "munderover", "mrow", "mfenced", "msqrt")),
        st.lists(fixed("mtr", 2), min_size=1, max_size=3).map(lambda rows: tag("mtable", *rows)),
    )


LEAVES = [*"0123456789XYZ+−=()[]{}|,.′°∑→%$_~", "sin", "and", "&amp;", ""]
TREES = st.recursive(st.sampled_from(LEAVES).map(row), _compound, max_leaves=20)


@given(st.lists(TREES, max_size=5).map("".join))
def test_keeps_every_digit_and_letter_and_balances_its_groups(mathml):
    latex = convert(mathml)
    content = "".join(etree.fromstring(tag("math", mathml)).itertext())
    assert sorted(re.findall("[0-9XYZ]", latex)) == sorted(re.findall("[0-9XYZ]", content))
    assert latex.isprintable()
    bare = re.sub(r"\\[\\{}$%]", "", latex)
    assert bare.count("{") == bare.count("}")
    assert bare.count("\\left") == bare.count("\\right")
    assert not re.search("[$%]", bare)
