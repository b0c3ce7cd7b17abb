"""Puts two quantities in one unit, also where one of them leaves its unit unsaid."""

import math
import re
from dataclasses import dataclass

from gates.equivalence import units
from gates.equivalence.asking import Problem
from gates.equivalence.clauses import Item
from schemas.formula import Unreadable

_ANGLE = frozenset({("radian", 1)})


@dataclass(frozen=True)
class Footing:
    """How the model's numbers are taken into the book's unit, and how closely they must agree."""

    problem: Problem
    scale: float = 1
    shift: float = 0
    rounded: bool = False
    measured: bool = False


def footing_of(book: Item, given: Item, problem: Problem) -> Footing | None:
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
    return Footing(problem, scale, shift, book.rounded, measured)


def _has_pi(item: Item) -> bool:
    return any(node.text == "π" for value in item.values for node in value.walk())


def _only_of_its_kind(unit: units.Unit, problem: Problem) -> bool:
    """A problem told wholly in feet has its answer in feet."""
    return {named for named in problem.units_named if named.dimension == unit.dimension} == {unit}
