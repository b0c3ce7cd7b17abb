import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interleave.drawing import SpecError
from interleave.drawing.formulas import constant, function
from interleave.drawing.geometry import Frame, Rect
from interleave.drawing.places import Scope
from interleave.drawing.sampling import locus, traced, zeros

FRAME = Frame(Rect(-5, -5, 5, 5), 60 + 60j)


@pytest.fixture(autouse=True, scope="module")
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-2^2", -4),
        ("2^3^2", 512),
        ("(-8)^(1/3)", -2),
        ("3pi/2", 1.5 * math.pi),
        (r"\frac{\sqrt{3}}{2}", 3**0.5 / 2),
        ("sin(30°)", 0.5),
        ("asin(1)", math.pi / 2),
        ("log(1000)+ln(e)", 4),
        ("2.5e-3", 0.0025),
    ],
)
def test_formulas_have_their_textbook_values(formula, value):
    assert constant(formula) == pytest.approx(value)


@pytest.mark.parametrize(
    "formula", ["__import__('os').getcwd()", "open('x')", "1/0", "9^9^9", "sqrt(-1)", "sin(30)"]
)
def test_what_has_no_sure_value_is_refused(formula):
    with pytest.raises(SpecError):
        constant(formula)


def test_functions_cannot_multiply_their_work():
    known = {"f": function("x+1", {})}
    with pytest.raises(SpecError, match="too many functions"):
        for _ in range(20):
            known["f"] = function("f(f(f(x)))", known)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(*[st.integers(-9, 9)] * 2, st.integers(1, 9))
def test_constructions_meet_their_definitions(x, y, height):
    scope = Scope()
    scope.define([f"A={x},{y}", "B=A+5@30", f"C=A+(0,{height})", "F=foot(C,A,B)"])
    scope.define(["M=meet(C,F,A,B)", f"T=apex(A,B,{height + 3},{height + 2})"])
    a, b, c, foot, met, apex = scope.points.values()
    assert abs(b - a) == pytest.approx(5)
    assert ((c - foot) / (b - a)).real == pytest.approx(0, abs=1e-9)
    assert met == pytest.approx(foot)
    assert (abs(apex - a), abs(apex - b)) == pytest.approx((height + 3, height + 2))
    assert ((apex - a) / (b - a)).imag >= 0


def test_curves_cross_where_they_are_equal():
    assert Scope().place("cross(x^2,2,1)") == pytest.approx(2**0.5 + 2j)
    with pytest.raises(SpecError, match="do not meet"):
        Scope().place("cross(x^2,-2,1)")


def pieces(curve):
    return traced(locus(curve, {}).point, -5, 5, FRAME, FRAME.view)


@pytest.mark.parametrize(
    ("curve", "count"),
    [("y=tan(x)", 4 + 1), ("y=1/(x-0.123)", 2), ("y=abs(x-1/7)/(x-1/7)", 2), ("y=x^(1/3)", 1)],
)
def test_a_curve_breaks_at_poles_and_jumps_only(curve, count):
    shown = [piece for piece in pieces(curve) if len(piece) > 2]
    assert len(shown) == count


def test_a_curve_reaches_the_edge_of_its_domain_and_of_the_picture():
    (semicircle,), (logarithm,) = pieces("y=sqrt(2-x^2)"), pieces("y=ln(x)")
    assert semicircle[[0, -1]] == pytest.approx([-(2**0.5), 2**0.5], abs=0.01)
    assert logarithm[0].imag == pytest.approx(-5, abs=0.07)


def test_a_pole_is_no_part_of_an_implicit_curve():
    points = np.concatenate(zeros(locus("y-1/(x-0.31)=0", {}).field, FRAME.window))
    assert np.abs(points.imag * (points.real - 0.31) - 1).max() < 0.05
