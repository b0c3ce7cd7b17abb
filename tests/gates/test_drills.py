import pytest

from gates.drills import Drills, family_of, shape
from schemas.document import Block, Document


def offer(drills, name, problem, form="exercise"):
    names = dict.fromkeys(["source", "section", "licence", "attribution", "origin"], "x")
    blocks = [Block(kind="text", text=problem, part="problem")]
    return drills.offer(name, form, family_of(Document(id=name, form=form, blocks=blocks, **names)))


@pytest.mark.parametrize(
    ("first", "other", "same"),
    [
        ("Factor $x^2 - 5x + 6$.", "factor: $-3a^{2} + ab - 2.5$", True),
        (r"Add $\frac{1}{2} + 3$", r"Add $\frac{x}{12} - y$", True),
        (r"Ann has \$1,200 and 3 pens.", r"Ann has $\$7$ and $12$ pens.", True),
        ("求 $2x + 3 = 7$ 的解。", "求 $5y - 1 = 9$ 的解。", True),
        ("Factor $x^2 - 4$.", "Graph $x^2 - 4$.", False),
        ("Solve $x + 1 = 4$.", "Solve $x^2 + 1 = 4$.", False),
        ("Solve $x + 1 = 4$.", "Solve $x + 1 < 4$.", False),
        (r"Graph $\sin x$.", r"Graph $\ln x$.", False),
        (r"$\text{Add }2, 3$", r"$\text{Multiply }2, 3$", False),
        ("求 $2x$ 的导数。", "求 $2x$ 的积分。", False),
    ],
)
def test_shapes(first, other, same):
    assert (shape(first) == shape(other)) is same


def test_a_family_is_capped_in_order_and_examples_are_not():
    drills = Drills(2)
    assert offer(drills, "example", "Add $1 + 1$.", "example").passed
    verdicts = [offer(drills, f"d{n}", f"Add ${n} + 7$.") for n in range(4)]
    assert [verdict.passed for verdict in verdicts] == [True, True, False, False]
    assert "d0" in verdicts[-1].reason
    assert offer(drills, "example", "Add $2 + 1$.", "example").passed
