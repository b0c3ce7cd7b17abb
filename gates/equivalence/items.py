"""Whether one value of the model's is one value of the book's."""

from dataclasses import replace
from itertools import pairwise

from gates.equivalence import rounding
from gates.equivalence.asking import Problem
from gates.equivalence.clauses import Item
from gates.equivalence.footing import Footing, footing_of
from gates.equivalence.forms import in_asked_form
from gates.equivalence.numeric import is_rounding, same_tree
from gates.equivalence.regions import MIRRORED, is_unbounded
from gates.equivalence.values import (
    identical,
    is_constant,
    ratio,
)
from schemas.formula import Node, negative, parse


def same_value(book: Item, given: Item, problem: Problem) -> bool:
    if book.closed or given.closed:
        return book.closed == given.closed
    footing = footing_of(book, given, problem)
    if footing is None:
        return False
    if book.signs or given.signs:
        return book.unit == given.unit and _same_relation(book, given, problem)
    if book.region and given.region and not (book.values and given.values):
        return _same_region(book, given, footing)
    if not (book.values and given.values and is_consistent(given)):
        return False
    if (
        book.restated
        and given.restated
        and book.restated.unit == given.restated.unit
        and not same_value(replace(book.restated, rounded=True), given.restated, problem)
    ):
        return False
    for formula in given.formulas:
        rivals = [each for each in book.formulas if each.symbols() == formula.symbols()]
        if rivals and not any(identical(each, formula) for each in rivals):
            return False
    if len(book.values) > 1 and problem.asks("form") and not book.name:
        return len(book.values) == len(given.values) and all(
            any(same_tree(ours, theirs, footing) for theirs in given.values) for ours in book.values
        )
    ours, theirs = _results(book), _results(given)
    if len(ours) == 1:
        return any(same_tree(ours[0], result, footing) for result in theirs)
    if not rounding.digits(theirs[0]) or problem.asks("exact value"):
        return same_tree(ours[0], theirs[0], footing)
    as_printed = same_tree(ours[1], theirs[0], replace(footing, rounded=True))
    return as_printed and (footing.scale != 1 or is_rounding(ours[0], theirs[0]))


def _results(item: Item) -> tuple[Node, ...]:
    """The end of a chain, with the exact value before it if the end is rounded."""
    rounded = len(item.values) > 1 and rounding.digits(item.values[-1])
    return item.values[-2:] if rounded and not identical(*item.values[-2:]) else item.values[-1:]


def is_consistent(item: Item) -> bool:
    """`x = 3 = 4` is two candidates. Only a decimal or an `≈` allows for rounding."""
    if item.restated:
        pair = (replace(item, values=item.values[-1:], restated=None), item.restated)
        if not any(
            same_value(replace(a, rounded=True), b, Problem("")) for a, b in (pair, pair[::-1])
        ):
            return False
    return bool(item.signs) or all(
        identical(exact, written)
        or ((item.rounded or written.has_decimals()) and is_rounding(exact, written))
        for exact, written in pairwise(item.values)
    )


def _same_region(book: Item, given: Item, footing: Footing) -> bool:
    problem = footing.problem
    if book.values and problem.asks("interval notation") and given.name:
        return False
    # Without a sign of it in the problem, `(1, 3)` is a point.
    is_pair = any(node.text == "()" for node in (*book.values, *given.values))
    is_pair &= not is_unbounded(book.region)
    if is_pair and problem.text and not problem.asks("region"):
        return False
    return len(book.region) == len(given.region) and all(
        (a.has_low, a.has_high) == (b.has_low, b.has_high)
        and same_tree(a.low, b.low, footing)
        and same_tree(a.high, b.high, footing)
        for a, b in zip(book.region, given.region, strict=True)
    )


def _sides(item: Item) -> tuple[tuple[Node, ...], tuple[str, ...]]:
    """A solved item such as `x = 2` has none: no unsolved equation may pass for it."""
    if item.signs:
        return item.values, item.signs
    if len(item.values) == 1 and item.name and not is_constant(item.values[0]):
        return (parse(item.name), item.values[0]), ("=",)
    return (), ()


def _same_relation(book: Item, given: Item, problem: Problem) -> bool:
    (ours, signs), (theirs, other_signs) = _sides(book), _sides(given)
    if not ours or len(ours) != len(theirs):
        return False
    mirrored = tuple(MIRRORED.get(sign, sign) for sign in reversed(other_signs))
    readings = [(theirs, other_signs), (theirs[::-1], mirrored)]
    for sides, their_signs in readings:
        pairs = list(zip(ours, sides, strict=True))
        if signs == their_signs and all(identical(a, b) for a, b in pairs):
            return all(in_asked_form(a, b, problem) for a, b in pairs)
    if len(ours) != 2 or any(map(problem.asks, ("form", "solve", "drill"))):
        return False
    # Without a variable to vary, any two differences are in proportion.
    if not any(side.symbols() for side in ours) or all(side in problem.formulas for side in theirs):
        return False
    for sides, their_signs in readings:
        factor = ratio(*(Node("sum", (a, negative(b))) for a, b in (ours, sides)))
        if factor and not factor.imag and signs == their_signs and factor.real > 0:
            return True
    return False
