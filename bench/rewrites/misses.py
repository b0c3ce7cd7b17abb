"""Rewrites a book's answer into the slips that a solver makes."""

import re
from collections.abc import Callable
from decimal import Decimal

from bench.rewrites.pieces import (
    CONVERSIONS,
    FRACTION,
    NUMBER,
    QUANTITY,
    Rewrite,
    labelled,
    parts,
    with_unit,
)

OPPOSITES = {"yes": "no", "true": "false", "converges": "diverges", "even": "odd", "north": "south"}
OPPOSITES |= {"east": "west", "ellipse": "hyperbola", "maximum": "minimum", "up": "down"}
OPPOSITES |= {"increasing": "decreasing", "parallel": "perpendicular", "left": "right"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}


def _renumber(change: Callable[[Decimal], Decimal], which: int) -> Rewrite:
    def rewrite(answer: str, _: str) -> str:
        found = [match for match in NUMBER.finditer(answer) if Decimal(match[0].replace(",", ""))]
        if not found or "+ C" in answer or re.search(r"(?:sin|cos|tan)\(?\d+\^\\circ", answer):
            return answer
        match = found[which]
        changed = change(Decimal(match[0].replace(",", "")))
        return f"{answer[: match.start()]}{changed:f}{answer[match.end() :]}"

    return rewrite


def sign_flipped(answer: str, _: str) -> str:
    if re.search(r"\\pm|±|\||\+ C|\)\^|\\cos", answer):
        return answer
    flipped = re.sub(r"(?<![A-Za-z])[-−](?=[\d\\$ ])", "+", answer, count=1)
    found = NUMBER.search(answer)
    if flipped != answer or not found or not Decimal(found[0].replace(",", "")):
        return flipped
    return f"{answer[: found.start()]}-{answer[found.start() :]}"


def wrong_unit(answer: str, _: str) -> str:
    found = QUANTITY.search(answer)
    if not found or not Decimal(found[1]):
        return answer
    return with_unit(answer, found, CONVERSIONS.get(found[3], ("kg",))[0])


def parts_swapped(answer: str, _: str) -> str:
    pieces = parts(answer)
    alike = len({re.sub(r"[$ .]|.*=", "", piece).lower() for piece in pieces[:2]}) < 2
    return answer if alike else labelled([pieces[1], pieces[0], *pieces[2:]])


def part_missing(answer: str, _: str) -> str:
    return labelled(parts(answer)[:-1]) if len(parts(answer)) > 1 else answer


def coordinates_swapped(answer: str, _: str) -> str:
    return re.sub(r"\((-?\d+), (-?\d+)\)", r"(\2, \1)", answer, count=1)


def inverted(answer: str, _: str) -> str:
    return FRACTION.sub(r"\\frac{\2}{\1}", answer, count=1)


def boundary_changed(answer: str, _: str) -> str:
    # At infinity, ≤ and < bound the same set.
    if re.search(r"\\begin|\\infty \\[lg]e|\\[lg]e -?\\infty", answer):
        return answer
    changes = {r"\le ": "< ", r"\ge ": "> ", "<": ">", ">": r"\ge ", "]$": ")$", "$[": "$("}
    return next((answer.replace(a, b, 1) for a, b in changes.items() if a in answer), answer)


def exponent_changed(answer: str, _: str) -> str:
    return re.sub(r"(?<![01]\^)(?<=\^)[2-8]", lambda m: str(int(m[0]) + 1), answer, count=1)


def opposite_word(answer: str, _: str) -> str:
    words = rf"(?<!\\)\b(?:{'|'.join(OPPOSITES)})\b"
    return re.sub(words, lambda match: OPPOSITES[match[0].lower()], answer, count=1, flags=re.I)


MISSES: list[Rewrite] = [
    _renumber(lambda number: number * 10, -1),
    _renumber(lambda number: number / 2, 0),
    _renumber(lambda n: n + Decimal(1).scaleb(int(n.as_tuple().exponent)), -1),
    *(sign_flipped, wrong_unit, parts_swapped, part_missing, coordinates_swapped, inverted),
    *(boundary_changed, exponent_changed, opposite_word),
]
