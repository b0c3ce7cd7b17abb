"""Whether two trees have one value, to the precision and in the form that the problem asks."""

from gates.equivalence import rounding
from gates.equivalence.footing import Footing
from gates.equivalence.forms import in_asked_form, style
from gates.equivalence.values import (
    MP,
    differ_by_a_constant,
    identical,
    is_constant,
    samples,
)
from schemas.formula import Node, parse


def same_tree(book: Node, given: Node, footing: Footing) -> bool:
    if book.kind == given.kind == "union":
        return len(book.args) == len(given.args) and all(
            any(same_tree(ours, theirs, footing) for theirs in given.args) for ours in book.args
        )
    if book.kind == given.kind == "list":
        return _same_list(book, given, footing)
    if not footing.problem.asks("form"):
        book, given = _as_vector(book, given), _as_vector(given, book)
    if book.has("list") or given.has("list"):
        return False
    if book.text == "°" and book.args[0].has_decimals():
        # An angle inside a pair is rounded in degrees, whichever unit the model uses.
        turned = given.args[0] if given.text == "°" else Node("product", (given, parse("180/π")))
        return _same_number(book.args[0], turned, footing)
    if not _same_number(book, given, footing):
        return False
    return footing.scale != 1 or in_asked_form(book, given, footing.problem)


def _same_list(book: Node, given: Node, footing: Footing) -> bool:
    brackets = {book.text, given.text}
    if len(book.args) != len(given.args) or (len(brackets) > 1 and brackets != {"()", "⟨⟩"}):
        return False
    return all(same_tree(a, b, footing) for a, b in zip(book.args, given.args, strict=True))


def _as_vector(node: Node, other: Node) -> Node:
    """`⟨1, 2⟩` as `1i + 2j`, where the other answer is written that way."""
    if node.kind != "list" or node.text not in ("⟨⟩", "()") or len(node.args) > 3:
        return node
    if node.symbols() & {"j", "k"} or not other.symbols() & {"j", "k"}:
        return node
    terms = zip(node.args, map(parse, "ijk"), strict=False)
    return Node("sum", tuple(Node("product", term) for term in terms))


def _without_constant(node: Node, names: str) -> Node | None:
    rest = [term for term in node.terms() if not (term.kind == "symbol" and term.text in names)]
    if len(rest) != len(node.terms()) - 1 or all(map(is_constant, rest)):
        return None
    return Node("sum", tuple(rest))


def _same_number(book: Node, given: Node, footing: Footing) -> bool:
    problem = footing.problem
    if (ours := _without_constant(book, "C")) and (problem.asks("calculus") or not problem.text):
        theirs = _without_constant(given, "CcK")
        return theirs is not None and differ_by_a_constant(ours, theirs)
    converted = (footing.scale, footing.shift) != (1, 0)
    if not (is_constant(book) and is_constant(given)):
        return not converted and identical(book, given)
    if not converted and identical(book, given):
        return True
    x, y = next(samples(book, given))
    if converted:
        y = y * MP.mpf(footing.scale) + MP.mpf(footing.shift)
        if abs(x - y) <= 1e-12 * max(abs(x), abs(footing.shift)):
            return True
    place = rounding.book_place(book, problem, rounded=footing.rounded, measured=footing.measured)
    if place is not None and rounding.rounds_to(y, x, place):
        return True
    # The book may print the exact value although the problem asks for a rounded one.
    shown = rounding.digits(given)
    if shown is None or problem.places is None or converted or style(book) == "number":
        return False
    return shown[1] <= -problem.places and is_rounding(book, given)


def is_rounding(exact: Node, written: Node) -> bool:
    shown = rounding.digits(written)
    if shown is None or not is_constant(exact):
        return False
    return rounding.rounds_to(*next(samples(exact, written)), shown[1])
