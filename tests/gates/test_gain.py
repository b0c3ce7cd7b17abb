"""The score through `check`, with the real scorer and the shipped threshold."""

import asyncio
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from gates.gain.gate import InformationGain
from gates.settings import GateSettings
from interleave.gating.checking import by_score, check_chain
from interleave.models import ScorerSettings, open_scorer
from interleave.storage.ledger import Ledger, RecordedScorer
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


@cache
def judge():
    scorer = RecordedScorer(open_scorer(ScorerSettings()), Ledger(Path(":memory:")))
    return by_score(InformationGain(scorer, GateSettings().threshold(scorer.identity)))


def checked(text):
    return asyncio.run(check_chain("name", text, judge()))


@pytest.mark.parametrize("chain", [INCLINE, INCLINE_IN_CHINESE], ids=["en", "zh"])
def test_the_inclined_plane_passes_unchanged(chain):
    found = checked(chain)
    assert [(image.role, image.reason) for image in found.images] == [("reasoning", "")] * 3
    assert found.accepted and found.text == chain


FAKES = {
    INCLINE: [
        ("unrelated", "A battery drives a current through a 4 Ω and a 6 Ω resistor, in parallel"),
        ("filler", "A clear diagram of the situation, with all the relevant quantities labeled"),
        ("filler", "A photograph of a skier in a red jacket on a snowy hill under a blue sky"),
        ("restates", PROBLEM),
        ("copy", "Along x: mg sinθ - f = ma. Along y: N - mg cosθ = 0. So a = g(sinθ - μcosθ)"),
        ("repeat", FORCES),
        ("repeat", "The forces again: friction f up it, N perpendicular to the plane, gravity mg"),
    ],
    INCLINE_IN_CHINESE: [
        ("unrelated", "电池给并联的 4 Ω 和 6 Ω 两个电阻供电，电流表接在干路上"),
        ("filler", "一张清晰的示意图，展示了题目中的各个相关量"),
        ("restates", "质量为 m 的物块沿倾角为 θ 的粗糙斜面下滑，求加速度"),
        ("copy", "x方向：mg sinθ - f = ma。y方向：N - mg cosθ = 0。"),
        ("repeat", "受力图：摩擦力f沿斜面向上，支持力N垂直于斜面，重力mg竖直向下"),
    ],
}


@pytest.mark.parametrize(
    ("chain", "fake"),
    [pytest.param(chain, fake, id=kind) for chain, own in FAKES.items() for kind, fake in own],
)
def test_one_fake_rejects_the_chain_and_nothing_is_cut(chain, fake):
    steps = chain.splitlines()
    text = "\n".join([*steps[:3], f"[IMAGE] <{fake}>", *steps[3:]])
    found = checked(text)
    assert found.images[0].kept and not found.images[1].kept
    assert not found.accepted and found.reason.startswith("step 4: ") and found.text == text


def test_a_number_that_only_the_last_step_derives_is_a_leak():
    text = """[TEXT] A 13 m ladder leans on a wall, its foot 5 m out. How far up does it reach?
[DECISION] I draw it to see which side is the hypotenuse.
[IMAGE] <A ladder from the ground to a vertical wall, {}>
[TEXT] The ladder is the hypotenuse, so the height is $\\sqrt{{13^2 - 5^2}} = 12$ m."""
    assert checked(text.format("13 m long, with a base of 5 m and a height marked h")).accepted
    assert "gives away" in checked(text.format("with the height marked 12 m")).reason


SCORES = st.lists(st.integers(0, 9).map(lambda tenths: tenths / 10), min_size=1, max_size=30)


@given(SCORES, SCORES)
def test_auc_agrees_with_scikit_learn(higher, lower):
    expected = roc_auc_score([1] * len(higher) + [0] * len(lower), higher + lower)
    assert auc(higher, lower) == pytest.approx(expected)


@given(SCORES, st.floats(0, 0.99))
def test_a_threshold_is_the_lowest_that_holds_its_rate(fakes, rate):
    threshold = threshold_for(fakes, rate)
    assert share_reaching(fakes, threshold) <= rate <= share_reaching(fakes, threshold - 1e-9)
