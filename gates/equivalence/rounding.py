"""How closely two numbers must agree."""

from gates.equivalence.asking import Problem
from gates.equivalence.forms import scientific
from gates.equivalence.values import MP, Value
from schemas.formula import Node

_SLIVER = 1e-9


def digits(node: Node) -> tuple[str, int] | None:
    """A written number's significant digits, and the power of ten of the last."""
    node = node.unsigned()
    text, exponent = scientific(node) or (node.text, 0)
    if "\\" in text or not (node.kind == "number" or scientific(node)):
        return None
    return text.replace(".", "").lstrip("0"), exponent - len(text.partition(".")[2])


def rounds_to(exact: Value, written: Value, place: int) -> bool:
    """Halves round away from zero, so a number has only one rounding."""
    if exact.imag or written.imag or not exact * written > 0:
        return False
    excess = (abs(exact) - abs(written)) / MP.mpf(10) ** place
    return bool(-0.5 - _SLIVER <= excess < 0.5 - _SLIVER)


def book_place(book: Node, problem: Problem, *, rounded: bool, measured: bool) -> int | None:
    """The power of ten to which the book rounded. None if its number is exact."""
    written = digits(book)
    if written is None or problem.asks("rounding drill"):
        return None
    figures, place = written
    if problem.places is not None:
        return min(place, -problem.places) if book.unsigned().kind == "number" else place
    if rounded or (problem.asks("rounding") and place):
        return place
    if any(map(problem.asks, ("drill", "exact", "style"))):
        return None
    if measured and len(figures) >= (2 if place or problem.asks("measurements") else 3):
        return place
    return place if place and len(figures) >= 3 else None
