"""MathML in, the LaTeX that a person would write out."""

from sources.openstax.mathml.elements import to_latex
from sources.textbook.atoms import MathError

__all__ = ["MathError", "is_display", "to_latex"]


def is_display(latex: str) -> bool:
    """Whether the formula holds an environment, and so needs `$$`."""
    return "\\begin{" in latex
