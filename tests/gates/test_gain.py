"""The gain gate through `check`, with the real scorer and the shipped threshold."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from interleave.gating.checking import check_chain
from schemas.statistics import auc, share_reaching, threshold_for

PROBLEM = "A block of mass m slides down a rough plane inclined at θ. Find its acceleration."
FORCES = (
    "Force diagram: gravity mg down, normal force N perpendicular to the plane, friction f up it"
)
INCLINE = f"""[TEXT] {PROBLEM}
[TEXT] First, the forces. Three of them act on the block.
[IMAGE] <{FORCES}>
[TEXT] Take x along the plane and y along its normal, and resolve gravity:
[IMAGE] <Components: mg sinθ along the x-axis, mg cosθ along the y-axis>
[TEXT] Along x: mg sinθ - f = ma. Along y: N - mg cosθ = 0.
[TEXT] The y equation gives N = mg cosθ, so friction is f = μN = μmg cosθ.
[IMAGE] <Handwritten derivation of the substitution>
[TEXT] Rearranging gives the acceleration a = g(sinθ - μcosθ)."""
INCLINE_IN_CHINESE = """[TEXT] 质量为 m 的物块沿倾角为 θ 的粗糙斜面下滑，求加速度。
[TEXT] 先看受力，物块共受三个力。
[IMAGE] <受力图：重力mg竖直向下，支持力N垂直于斜面，摩擦力f沿斜面向上>
[TEXT] 取沿斜面为x轴、法线为y轴，分解重力：
[IMAGE] <分解图：x轴上是 mg sinθ，y轴上是 mg cosθ>
[TEXT] x方向：mg sinθ - f = ma。y方向：N - mg cosθ = 0。
[TEXT] 于是 N = mg cosθ，摩擦力 f = μN = μmg cosθ
[IMAGE] <手写推导：代入并化简>
[TEXT] 所以加速度 a = g(sinθ - μcosθ)"""


@pytest.mark.parametrize("chain", [INCLINE, INCLINE_IN_CHINESE])
def test_the_inclined_plane_keeps_all_three_images(judge, chain):
    checked = check_chain("incline", chain, judge)
    assert [(image.role, image.reason) for image in checked.images] == [
        ("reasoning", ""),
        ("reasoning", ""),
        ("derivation", ""),
    ]
    assert checked.accepted and checked.text == chain


@pytest.mark.parametrize(
    "fake",
    [
        "A battery drives a current through a 4 Ω and a 6 Ω resistor, wired in parallel",
        "Two carts of 3 kg and 5 kg roll toward each other at 4 m/s on a level track",
        "A clear diagram of the situation, with all the relevant quantities labeled",
        PROBLEM,
        "A block, mass m, sliding on a rough plane at angle θ; its acceleration is asked for",
        "Along x: mg sinθ - f = ma. Along y: N - mg cosθ = 0. So a = g(sinθ - μcosθ)",
        "A note gives the result: the acceleration is g times sine θ minus μ times cosine θ",
        "A photograph of a skier in a red jacket on a snowy hill under a blue sky",
        FORCES,
        "The forces again: friction f up the plane, N perpendicular to it and gravity mg down",
    ],
)
def test_a_fake_is_pruned_from_among_real_images(judge, fake):
    place = "[TEXT] Take x along"
    checked = check_chain("fake", INCLINE.replace(place, f"[IMAGE] <{fake}>\n{place}"), judge)
    assert [image.kept for image in checked.images] == [True, False, True, True]
    assert checked.text == INCLINE


def test_a_correct_picture_of_plain_arithmetic_is_unnecessary(judge):
    chain = """[TEXT] Pens cost 3 dollars each. What do 7 pens cost?
[DECISION] I draw the pens to see the cost.
[IMAGE] <A row of 7 equal boxes from left to right, each labeled 3 dollars>
[TEXT] Multiply: 7 × 3 = 21 dollars."""
    checked = check_chain("pens", chain, judge)
    assert not checked.accepted and not checked.images[0].kept


def test_a_drawing_made_of_later_words_alone_is_unrelated(judge):
    chain = (
        "[TEXT] Find the range of $f(x) = |x - 1| + 2$.\n"
        "[DECISION] I need to see how the distance stands to the bound.\n"
        "[IMAGE] <A diagram with the distance on the left and the bound on the right.>\n"
        "[TEXT] A distance is never negative, so 2 is a lower bound, which $x = 1$ reaches."
    )
    verdicts = check_chain("range", chain, judge).verdicts
    assert [each.code for each in verdicts if each.gate == "gain"] == ["unrelated"]


def test_a_derivation_that_the_text_repeats_is_pruned(judge):
    idle = "Handwritten derivation: N = mg cosθ, so friction is f = μN = μmg cosθ"
    checked = check_chain(
        "idle", INCLINE.replace(INCLINE.split("<")[-1].split(">")[0], idle), judge
    )
    assert [image.kept for image in checked.images] == [True, True, False]


SCORES = st.lists(st.integers(0, 9).map(lambda tenths: tenths / 10), min_size=1, max_size=30)


@given(SCORES, SCORES)
def test_auc_agrees_with_scikit_learn(higher, lower):
    expected = roc_auc_score([1] * len(higher) + [0] * len(lower), higher + lower)
    assert auc(higher, lower) == pytest.approx(expected)


@given(SCORES, st.floats(0, 0.99))
def test_a_threshold_is_the_lowest_that_holds_its_rate(fakes, rate):
    threshold = threshold_for(fakes, rate)
    assert share_reaching(fakes, threshold) <= rate <= share_reaching(fakes, threshold - 1e-9)
