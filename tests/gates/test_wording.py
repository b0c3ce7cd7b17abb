"""A decision gives a reason, and the chain bears it out."""

import pytest

from gates.wording import Wording
from schemas.chain import Chain, Step
from tests.samples import draft

PROBLEM = (
    "A lamp in equilibrium hangs by a force. Solve the absolute value inequality for the area."
)
SOUND = "The absolute value unfolds into one double inequality, which algebra settles."


def code(reason, following=("TEXT",), needs=None):
    steps = [
        Step(id=0, tag="TEXT", text=PROBLEM, author="source", part="problem"),
        Step(id=1, tag="DECISION", text=reason, author="model", needs=needs),
        *(Step(id=n, tag=tag, text="So.", author="source") for n, tag in enumerate(following, 2)),
    ]
    (verdict,) = Wording("")(Chain(steps=steps), draft("example-shadow")[1])
    return verdict.code


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        (SOUND, "ok"),
        ("The work is now a single product of force and distance.", "ok"),
        ("Adding the two areas is one sum, so the graph has done its work.", "ok"),
        ("The lamp is in equilibrium, so the forces on it sum to zero.", "no-reason"),
        ("Gravity is only one force on the lamp.", "no-reason"),
        ("Substitute the value into one of the equations.", "no-reason"),
        ("Plain algebra settles it from here.", "stock-reason"),
    ],
)
def test_a_reason_not_to_draw_may_say_how_little_work_is_left(reason, expected):
    assert code(reason) == expected


def test_little_work_is_no_reason_to_draw():
    assert code(SOUND, ("IMAGE", "TEXT"), needs=2) == "no-reason"


def test_words_are_not_enough_where_the_next_step_leads_to_a_picture():
    assert code(SOUND, ("TEXT", "IMAGE")) == "idle-decision"
    assert code(SOUND, ("TEXT", "TEXT", "IMAGE")) == "ok"
