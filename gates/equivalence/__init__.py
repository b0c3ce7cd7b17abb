"""Whether a model's answer is the book's, and whether its working holds.

Text is parsed to a small tree and valued at bounded size, so nothing runs as code and no call
needs a timeout. The modules are imported late because mpmath and pint are slow to load.
"""

from typing import Literal

__all__ = ["Comparison", "broken_latex", "compare", "false_equality", "is_checkable"]

Comparison = Literal["equal", "different", "unverified"]


def is_checkable(expected: str) -> bool:
    """Whether any answer could be verified against the book's."""
    from gates.equivalence.matching import has_values

    return has_values(expected)


def compare(expected: str, given: str, problem: str = "") -> Comparison:
    """Judges `given` against the book's answer. "different" is sure, and doubt is "unverified"."""
    from gates.equivalence.matching import judge

    return judge(expected, given, problem)


def false_equality(text: str) -> str | None:
    """The first equality in a step of working that is checkably false."""
    from gates.equivalence.working import first_false

    return first_false(text)


def broken_latex(text: str) -> str | None:
    """Why some maths in a step does not parse, with the formula quoted."""
    from gates.equivalence.latex import first_broken

    return first_broken(text)
