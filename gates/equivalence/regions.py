"""Sets of real numbers, whether written as intervals or as inequalities."""

from typing import NamedTuple

from gates.equivalence.values import Value, is_constant, value
from schemas.formula import Node, Unreadable, negative

INFINITY = Node("constant", text="∞")
MIRRORED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤", "≠": "≠"}


class Span(NamedTuple):
    low: Node = negative(INFINITY)
    high: Node = INFINITY
    has_low: bool = False
    has_high: bool = False


Region = tuple[Span, ...]


def from_intervals(node: Node) -> Region | None:
    members = node.args if node.kind == "union" else (node,)
    spans = []
    for member in members:
        if member.kind != "list" or len(member.args) != 2 or member.text[0] not in "([":
            return None
        if not is_constant(member) or any(end.has("list") for end in member.args):
            return None
        spans.append(Span(member.args[0], member.args[1], "[" in member.text, "]" in member.text))
    return union(tuple(spans)) if all(map(_is_proper, spans)) else None


def from_inequality(sides: list[Node], signs: list[str]) -> tuple[str, Region] | None:
    """The variable and its region, if the inequality is solved."""
    unknowns = [side for side in sides if not is_constant(side)]
    if len(unknowns) != 1 or unknowns[0].kind != "symbol" or not set(signs) <= set(MIRRORED):
        return None
    region: Region = (Span(),)
    for left, sign, right in zip(sides, signs, sides[1:], strict=False):
        if unknowns[0] not in (left, right):
            return None
        bound, sign = (right, sign) if left == unknowns[0] else (left, MIRRORED[sign])
        below, above = Span(high=bound, has_high=sign == "≤"), Span(bound, has_low=sign == "≥")
        allowed = (below, above) if sign == "≠" else (below,) if sign in "<≤" else (above,)
        region = intersection(region, allowed)
    return unknowns[0].text, region


def is_unbounded(region: Region) -> bool:
    return region[0].low == Span().low or region[-1].high == INFINITY


def union(spans: Region) -> Region:
    """In order, and not merged: `x < 5 or x < 3` is two candidates, not one answer."""
    return tuple(sorted(spans, key=lambda span: _real(span.low)))


def intersection(first: Region, second: Region) -> Region:
    spans = []
    for a in first:
        for b in second:
            low = max(a, b, key=lambda span: (_real(span.low), not span.has_low))
            high = min(a, b, key=lambda span: (_real(span.high), span.has_high))
            spans.append(Span(low.low, high.high, low.has_low, high.has_high))
    region = union(tuple(filter(_is_proper, spans)))
    if not region:
        raise Unreadable("an empty region")
    return region


def _is_proper(span: Span) -> bool:
    return bool(_real(span.low) < _real(span.high))


def _real(node: Node) -> Value:
    found = value(node, imaginary=False)
    if found is None or found.imag:
        raise Unreadable("not a real bound")
    return found.real
