"""Whether one value of the model's is one value of the book's."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise

from gates.equivalence import rounding, units
from gates.equivalence.asking import Problem
from gates.equivalence.forms import in_asked_form, style
from gates.equivalence.reading import Item
from gates.equivalence.regions import MIRRORED, is_unbounded
from gates.equivalence.syntax import Node, Unreadable, negative, parse
from gates.equivalence.values import (
    MP,
    differ_by_a_constant,
    identical,
    is_constant,
    ratio,
    samples,
)

_ANGLE = frozenset({("radian", 1)})


@dataclass(frozen=True)
class _Reading:
    """How the model's numbers are taken into the book's unit, and how closely they must agree."""

    problem: Problem
    scale: float = 1
    shift: float = 0
    rounded: bool = False
    measured: bool = False


def same_value(book: Item, given: Item, problem: Problem) -> bool:
    if book.closed or given.closed:
        return book.closed == given.closed
    reading = _reading(book, given, problem)
    if reading is None:
        return False
    if book.signs or given.signs:
        return book.unit == given.unit and _same_relation(book, given, problem)
    if book.region and given.region and not (book.values and given.values):
        return _same_region(book, given, reading)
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
            any(_same(ours, theirs, reading) for theirs in given.values) for ours in book.values
        )
    ours, theirs = _results(book), _results(given)
    if len(ours) == 1:
        return any(_same(ours[0], result, reading) for result in theirs)
    if not rounding.digits(theirs[0]) or problem.asks("exact value"):
        return _same(ours[0], theirs[0], reading)
    as_printed = _same(ours[1], theirs[0], replace(reading, rounded=True))
    return as_printed and (reading.scale != 1 or _is_rounding(ours[0], theirs[0]))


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
        or ((item.rounded or written.has_decimals()) and _is_rounding(exact, written))
        for exact, written in pairwise(item.values)
    )


def _is_rounding(exact: Node, written: Node) -> bool:
    shown = rounding.digits(written)
    if shown is None or not is_constant(exact):
        return False
    return rounding.rounds_to(*next(samples(exact, written)), shown[1])


def _reading(book: Item, given: Item, problem: Problem) -> _Reading | None:
    """None if the units cannot be the same."""
    ours, theirs = (units.unit(item.unit) if item.unit else units.NONE for item in (book, given))
    if bool(book.unit) != bool(given.unit):
        stated = ours if book.unit else theirs
        bases = {base for base, _ in stated.dimension}
        goes_unsaid = bases in ({"dollar"}, {"unit"}, {"radian"}) and stated.scale == 1
        implied = problem.units_asked if book.unit else problem.units_named
        if (
            stated.dimension == _ANGLE
            and stated.scale != 1
            and _has_pi(given if book.unit else book)
        ):
            ours, theirs = (unit._replace(dimension=_ANGLE) for unit in (ours, theirs))
        elif goes_unsaid or (bases and (stated in implied or _only_of_its_kind(stated, problem))):
            ours = theirs = stated
        elif bases:
            raise Unreadable("a unit on one side only")
    if ours.dimension != theirs.dimension:
        return None
    scale, shift = theirs.scale / ours.scale, (theirs.zero - ours.zero) / ours.scale
    if math.isclose(scale, 1, rel_tol=1e-12) and not shift:
        scale = 1
    elif problem.asks("style") or ours in problem.units_asked:
        return None
    elif ours.zero != theirs.zero and re.search("change|differ|increase|rise|Δ", problem.text):
        raise Unreadable("a temperature, or a difference of two")
    measured = bool(ours.dimension) and ("dollar", 1) not in ours.dimension
    return _Reading(problem, scale, shift, book.rounded, measured)


def _has_pi(item: Item) -> bool:
    return any(node.text == "π" for value in item.values for node in value.walk())


def _only_of_its_kind(unit: units.Unit, problem: Problem) -> bool:
    """A problem told wholly in feet has its answer in feet."""
    return {named for named in problem.units_named if named.dimension == unit.dimension} == {unit}


def _same(book: Node, given: Node, reading: _Reading) -> bool:
    if book.kind == given.kind == "union":
        return len(book.args) == len(given.args) and all(
            any(_same(ours, theirs, reading) for theirs in given.args) for ours in book.args
        )
    if book.kind == given.kind == "list":
        return _same_list(book, given, reading)
    if not reading.problem.asks("form"):
        book, given = _as_vector(book, given), _as_vector(given, book)
    if book.has("list") or given.has("list"):
        return False
    if book.text == "°" and book.args[0].has_decimals():
        # An angle inside a pair is rounded in degrees, whichever unit the model uses.
        turned = given.args[0] if given.text == "°" else Node("product", (given, parse("180/π")))
        return _same_number(book.args[0], turned, reading)
    if not _same_number(book, given, reading):
        return False
    return reading.scale != 1 or in_asked_form(book, given, reading.problem)


def _same_list(book: Node, given: Node, reading: _Reading) -> bool:
    brackets = {book.text, given.text}
    if len(book.args) != len(given.args) or (len(brackets) > 1 and brackets != {"()", "⟨⟩"}):
        return False
    return all(_same(a, b, reading) for a, b in zip(book.args, given.args, strict=True))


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


def _same_number(book: Node, given: Node, reading: _Reading) -> bool:
    problem = reading.problem
    if (ours := _without_constant(book, "C")) and (problem.asks("calculus") or not problem.text):
        theirs = _without_constant(given, "CcK")
        return theirs is not None and differ_by_a_constant(ours, theirs)
    converted = (reading.scale, reading.shift) != (1, 0)
    if not (is_constant(book) and is_constant(given)):
        return not converted and identical(book, given)
    if not converted and identical(book, given):
        return True
    x, y = next(samples(book, given))
    if converted:
        y = y * MP.mpf(reading.scale) + MP.mpf(reading.shift)
        if abs(x - y) <= 1e-12 * max(abs(x), abs(reading.shift)):
            return True
    place = rounding.book_place(book, problem, rounded=reading.rounded, measured=reading.measured)
    if place is not None and rounding.rounds_to(y, x, place):
        return True
    # The book may print the exact value although the problem asks for a rounded one.
    shown = rounding.digits(given)
    if shown is None or problem.places is None or converted or style(book) == "number":
        return False
    return shown[1] <= -problem.places and _is_rounding(book, given)


def _same_region(book: Item, given: Item, reading: _Reading) -> bool:
    problem = reading.problem
    if book.values and problem.asks("interval notation") and given.name:
        return False
    # Without a sign of it in the problem, `(1, 3)` is a point.
    is_pair = any(node.text == "()" for node in (*book.values, *given.values))
    is_pair &= not is_unbounded(book.region)
    if is_pair and problem.text and not problem.asks("region"):
        return False
    return len(book.region) == len(given.region) and all(
        (a.has_low, a.has_high) == (b.has_low, b.has_high)
        and _same(a.low, b.low, reading)
        and _same(a.high, b.high, reading)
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
