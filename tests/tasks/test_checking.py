import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sources.tasks.checking import is_right

NUMBER = {"rule": "numbers"}
ROUTE = {"rule": "route", "rows": ["...", ".#.", "..."], "start": [1, 1], "goal": [3, 3]}
PATH = {
    "rule": "path",
    "among": list("ABCD"),
    "lengths": {"AB": 1, "BD": 2, "AC": 2, "CD": 1, "AD": 4},
}
OPTION = {"rule": "set", "among": list("ABCD")}
STATES = {"rule": "set", "among": ["Idle", "Held", "Retry", "等待"]}
CASES = [
    (
        NUMBER,
        "12 m",
        ["12", "First 3, then 9.\n**Answer:** 12.0 metres", r"\boxed{12}", "答案：１２"],
        ["13", "12 cm", r"$12\,\text{m/s}$", "12 or 13", "-12", "12\nor perhaps 5"],
    ),
    (
        NUMBER | {"within": 0.011},
        "2.45 m/s²",
        ["2.45", "The answer is 2.445 m/s^2.", r"2.45\ \mathrm{m\,s^{-2}}"],
        ["2.5", "2.45 m/s"],
    ),
    (NUMBER, "1250", ["1,250"], ["1, 250"]),
    (NUMBER, "8 Ω", ["8 ohms", r"$8\,\Omega$"], ["8 kΩ", "8 A"]),
    (
        NUMBER | {"within": 0.0005},
        "5/12",
        [r"$\frac{5}{12}$", "10/24", "0.417"],
        ["0.42", "5", "5/0"],
    ),
    (NUMBER, "(13, −4)", ["x = 13, y = -4"], ["(13, 4)", "(-4, 13)"]),
    (
        ROUTE,
        "R R D D",
        ["D, D, R, R", "ddrr", "down down right right", "下下右右"],
        ["R D R D", "U D R R D D", "R R D"],
    ),
    (PATH, "A → B → D", ["A, C and D", "ACD"], ["A-D", "A B C D", "B D"]),
    (OPTION, "C", ["(C)", "c", "Answer: it is a layout like C."], ["A", "B or C"]),
    ({"rule": "set"}, "B1, G3", ["g3 and b1", "G3、B1"], ["B1", "B1, G3, G4"]),
    (STATES, "Idle, Held", ["held and idle"], ["Idle", "Idle, Held, Retry"]),
    ({"rule": "sequence", "among": list("ABC")}, "A → C", ["A, C"], ["C, A"]),
    (
        {"rule": "sequence", "among": list("红蓝")},
        "红色，蓝色",
        ["红、蓝"],
        ["蓝色，红色", "不知道"],
    ),
    (
        {"rule": "intervals"},
        "(−∞, −2] ∪ (4, 5]",
        [r"$(4,5] \cup \left(-\infty, -2\right]$", "(-inf, -2] or (4, 5]"],
        ["(−∞, −2) ∪ (4, 5]", "(4, 5]"],
    ),
]


@pytest.mark.parametrize(("check", "answer", "right", "wrong"), CASES)
def test_any_right_answer_passes_and_no_other(check, answer, right, wrong):
    replies = [answer, *right, *wrong, ""]
    assert [e for e in replies if is_right(e, answer, json.dumps(check))] == [answer, *right]


@given(st.sampled_from(CASES), st.text("0123456789/.-ABCDudlr上([]),∞ \n:answer\\", max_size=60))
def test_any_reply_gets_a_verdict(case, reply):
    assert is_right(reply, case[1], json.dumps(case[0])) in (True, False)
