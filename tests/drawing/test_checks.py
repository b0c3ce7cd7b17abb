"""Each fault is refused with its reason, while its mended twin is drawn."""

import json

import pytest

from interleave.drawing import SpecError, draw
from tests.drawing.drawn import diagram, plot

CHAIN = r"""A 3 m post, 4 m of ground, a 5 m rope, 400 cm, 40 N and 20 N, $30^\circ$, $60^\circ$.
$f(x) = x^2 - 3$, $(2, 1)$ and $(3, 4)$. The counts are 12 and 17. It holds for $x > -7$."""
CORNER = {"polygon": ["0,0", "4,0", "4,3"]}
WEIGHT = {"label": "40 N", "direction": "down", "size": 40}
BATTERY = {"part": "battery", "path": ["0,0", "0,2"]}


def chart(**fields):
    return {"kind": "chart", "type": "bar", "x": ["a", "b"], **fields}


def forces(*more, **fields):
    return {"kind": "forces", "body": "block", "forces": [WEIGHT, *more], **fields}


def circuit(*path):
    return {"kind": "circuit", "parts": [BATTERY, {"part": "resistor", "path": path}]}


def working(maths):
    return {"kind": "derivation", "lines": [{"maths": maths}]}


def labelled(label):
    return diagram({"line": ["0,0", "1,0"], "label": label})


# In each spec, @@ stands for the wrong text and then for the right one.
CASES = {
    "19 .* not in the chain": (labelled("@@ m"), "19", "3"),
    "out of proportion": (diagram(CORNER | {"sides": ["@@", "3 m", "5 m"]}), "4 cm", "400 cm"),
    "marked 30° but drawn at 60": (
        diagram(CORNER, {"angle": ["1,0", "0,0", "2@60"], "label": "@@°"}), "30", "60",
    ),
    "marked 90°": (
        diagram(CORNER, {"angle": ["0,0", "4,0", "@@"], "style": ["right"]}), "5,3", "4,3",
    ),
    "marked 60° but drawn at 30": (forces(surface={"degrees": 30, "label": "@@°"}), "60", "30"),
    '"20 N" 40, out of proportion': (
        forces({"label": "20 N", "direction": "up", "size": "@@"}), "40", "20",
    ),
    "check their order": (
        forces(marks=[{"components": ["O", "F1"], "tilt": 30, "labels": ["$w\\@@ 30°$", ""]}]),
        "cos", "sin",
    ),
    "needs a surface": (forces({"label": "N", "direction": "@@", "size": 40}), "normal", "up"),
    r"stands at \(1, 2\)": (plot({"dot": "@@", "label": "$(2,1)$"}), "1,2", "2,1"),
    "has 4, but not -4": (plot({"dot": "3,@@", "label": "$(3,@@)$"}), "-4", "4"),
    "not what is drawn": (plot({"curve": "y=x^2@@3", "label": "$y=x^2-3$"}), "+", "-"),
    "not the f that the chain defines": (plot({"curve": "f(x)=x^2@@3"}), "+", "-"),
    "its slope is 4": (plot({"tangent": "x^2-3", "at": "2", "label": "$m=@@$"}), "3", "4"),
    "no tangent": (plot({"tangent": "abs(x)", "at": "@@"}), "0", "1"),
    "outside the picture": (plot({"dot": "@@,1"}), "12", "2"),
    "swings too fast": (plot({"curve": "y=@@"}, ticks="none"), "tan(99*x)", "4*sin(1/x)"),
    "no part of it": (plot({"curve": "y=x^2+@@"}), "12", "1"),
    "satisfies all": (plot({"region": ["y>x", "y<x@@1"]}), "-", "+"),
    "has no value on part": (plot({"area": ["sqrt(x)", "0"], "over": ["@@", "4"]}), "-4", "0"),
    "has -7, but not 7": ({"kind": "number_line", "sets": [{"set": "(@@,inf)"}]}, "7", "-7"),
    "changes sign": (
        {"kind": "number_line", "values": ["2", "@@"], "signs": [{"of": "x-3", "label": "f"}]},
        "5", "3",
    ),
    "the value 71": (chart(series=[{"values": [12, "@@"]}]), "71", "17"),
    "needs 1": (chart(type="@@", series=[{"values": [12, 17]}]), "histogram", "pie"),
    "joins nothing": (circuit("0,2", "2,2", "2,0", "@@"), "1,0", "0,0"),
    "run over each other": (circuit("0,2", "@@", "2,0", "0,0"), "0,1", "2,2"),
    "differs in a sign": (working("f(x)=x^2@@3"), "+", "-"),
    "is false": (working("12+5=@@"), "20", "17"),
    "cannot typeset": (working(r"\@@{x}+y+z"), "input", "cancel"),
    "no font here can set": (labelled("@@"), "\U0001f9ea", "重力"),
    "can set 'ש'": (labelled("@@"), "שלום", "сила"),
    "every symbol": (labelled("$@@$"), "\U0001f9ea", "θ"),
    r"outside the \$ signs": (labelled("@@"), "$F_{合}$", "$F$ 合"),
    "nested too deeply": (labelled("$@@$"), "x^{" * 9 + "}" * 9, "x^{y^{z}}"),
    "too large": (working(r"x\hspace{@@}x+y+z"), "9999", "1"),
    "not a place": (diagram({"line": ["A", "@@"]}, points=["A=0,0"]), "B", "A+1@45"),
}  # fmt: skip


@pytest.mark.parametrize("message", CASES)
def test_a_fault_is_named(message):
    spec, wrong, right = CASES[message]
    wrong, right = (json.dumps(spec).replace("@@", json.dumps(x)[1:-1]) for x in (wrong, right))
    with pytest.raises(SpecError, match=message):
        draw(wrong, CHAIN)
    assert draw(right, CHAIN).startswith(b"\x89PNG")


def test_a_sketch_may_break_proportion_if_it_says_so():
    sides = CORNER | {"sides": ["3 m", "4 m", "5 m"]}
    assert draw(json.dumps(diagram(sides, to_scale=False)), CHAIN)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (diagram(), "no mark has a place"),
        (diagram({"text": "a", "at": "0,0"}, {"text": "b", "at": "1,1"}), "nothing is drawn"),
        (diagram({"dot": "0,0"}, points=["A=9,9"]), "all but blank"),
        (plot(), "at least 1"),
        (diagram(*[{"line": ["0,0", "9,9"] * 20}] * 9), "too dense"),
        (plot(*[{"dot": "1,1", "label": "a rather long name"}] * 40), "no free room"),
        ({"kind": "graph", "source": "digraph { a -> b [label=99] }"}, "99 .* not in the chain"),
    ],
)
def test_an_empty_crowded_or_invented_picture_is_refused(spec, message):
    with pytest.raises(SpecError, match=message):
        draw(json.dumps(spec), CHAIN)
