"""Finds the slips of whoever described a picture, by doing the sums."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import isclose

from sources.openstax.pictured.readings import Tokens, differ, from_latex, letters, values
from sources.openstax.pictured.spoken import Spoken
from sources.textbook.piece import MATHS, OPEN

Said = list[tuple[str, list[Spoken]]]
"""Each line with its formulas."""

# After these words, `y plus 0` is a slip for `y equals 0`.
_ANNOUNCED = re.compile(r"\b(?:[Ll]et|[Tt]he (?:next )?equation(?: is)?) $")
_SOLVE = re.compile(r"[Ss]olve|state the solution")
_BECOMES = re.compile(
    r"[,.] (?:which|This|The equation) (?:then )?(?:simplifies to|becomes) "
    r"|Simplify(?: the \w+)?(?:[.:] (?:The result is )?| to get )"
)


def contradictions(said: Said, problem: str, printed: str) -> Iterator[str]:
    """The words of each formula that cannot be right, wherever its brackets were."""
    posed = [_sides(latex) for latex in MATHS.findall(problem)]
    roots = _roots(said, printed)
    to_solve = posed[0] if len(posed) == 1 and len(posed[0]) == 2 and _SOLVE.search(problem) else []
    unknowns = {letter for side in to_solve for letter in letters(side)}
    if len(unknowns) == 1 and not unknowns & roots.keys():
        roots |= _linear_root(to_solve[0], to_solve[1], min(unknowns))
    uses = Counter(name for _, line in said for each in line for name in _letters(each))
    for line, formulas in said:
        for formula in formulas:
            stray = len(unknowns) == 1 and _is_stray(formula, unknowns, uses, printed)
            no_equation = not formula.relations and _ANNOUNCED.search(line, 0, formula.start)
            if stray or no_equation or _is_false(formula, roots) or _miscopies(formula, posed):
                yield line[formula.start : formula.end]
    in_order = [(line, formula) for line, formulas in said for formula in formulas]
    for (earlier, one), (line, other) in pairwise(in_order):
        lead = line[one.end if line is earlier else 0 : other.start]
        restated = _BECOMES.fullmatch(lead) and one.sides[:-1] == other.sides[:-1]
        if restated and differ(one.sides[-1], other.sides[-1], {}):
            yield f"{earlier[one.start : one.end]}, then {line[other.start : other.end]}"
    if len(unknowns) == 1 and _no_root_fits(to_solve[0], to_solve[1], roots):
        yield "its result does not solve the problem"


def _sides(latex: str) -> list[Tokens]:
    return [from_latex(side.strip(" .,")) for side in latex.split("=")]


def _roots(said: Said, printed: str) -> dict[str, set[float]]:
    """Every value that the working gives to each letter."""
    equations = [list(each.sides) for _, line in said for each in line if each.relations == ("=",)]
    equations += [_sides(part) for latex in MATHS.findall(printed) for part in latex.split(", ")]
    roots: dict[str, set[float]] = {}
    for sides in equations:
        for name, value in (sides, sides[::-1]) if len(sides) == 2 else ():
            if len(name) == 1 and letters(name) and (found := values(value, {}, loose=False)):
                roots.setdefault(name[0], set()).update(found)
    return roots


def _linear_root(left: Tokens, right: Tokens, name: str) -> dict[str, set[float]]:
    """For working that never states its result."""
    gap = ("(", *left, ")", "-", "(", *right, ")")
    gaps = [value for x in (0.0, 1.0, 2.0) for value in values(gap, {name: x}, loose=False)]
    if len(gaps) < 3 or isclose(gaps[0], gaps[1]) or not isclose(gaps[0] + gaps[2], 2 * gaps[1]):
        return {}
    return {name: {gaps[0] / (gaps[0] - gaps[1])}}


def _is_false(formula: Spoken, roots: dict[str, set[float]]) -> bool:
    for relation, (left, right) in zip(formula.relations, pairwise(formula.sides), strict=True):
        if relation == "=" and not formula.asked:
            if differ(left, right, {}) or _no_root_fits(left, right, roots):
                return True
        elif relation in ("<", ">", r"\le", r"\ge") and not formula.asked:
            small, large = (left, right) if relation in ("<", r"\le") else (right, left)
            lows, highs = values(small, {}, loose=True), values(large, {}, loose=True)
            if lows and highs and min(lows) > max(highs):
                return True
    return False


def _no_root_fits(left: Tokens, right: Tokens, roots: dict[str, set[float]]) -> bool:
    names = letters(left + right)
    if len(names) != 1 or (name := names.pop()) not in roots:
        return False
    return all(differ(left, right, {name: root}) for root in roots[name])


def _is_stray(formula: Spoken, unknowns: set[str], uses: Counter[str], printed: str) -> bool:
    """A letter from nowhere, in a check or once beside the unknown, is a slip of the finger."""
    names = _letters(formula)
    if any("?" in relation for relation in formula.relations):
        return bool(names - unknowns)
    once = {name for name in names - unknowns if uses[name] == 1 and f"{OPEN}{name}" not in printed}
    return len(names) == 2 and bool(names & unknowns and once) and min(map(len, formula.sides)) > 1


def _letters(formula: Spoken) -> set[str]:
    return {letter for side in formula.sides for letter in letters(side)}


def _miscopies(formula: Spoken, posed: list[list[Tokens]]) -> bool:
    """It has the problem's numbers and letters in the problem's order, but other signs."""
    said = [token for side in formula.sides for token in (*side, "=")]
    for sides in posed:
        given = [token for side in sides for token in (*side, "=")]
        if len(_operands(given)) > 4 and _operands(given) == _operands(said):
            return _signs(given) != _signs(said) and "(" not in given
    return False


def _operands(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token[0].isalnum() or token == "="]


def _signs(tokens: list[str]) -> list[str]:
    return [token.replace("~", "-") for token in tokens if token in "+-~"]
