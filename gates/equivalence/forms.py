"""Whether an answer of the right value is also finished.

The book's answer is in the form that the problem asks for, so it serves as the yardstick: the
model's may have no more of any kind of unfinished work than the book's has.
"""

import math
from collections import Counter
from collections.abc import Iterator

from gates.equivalence.asking import Problem
from gates.equivalence.values import identical, is_constant, value
from schemas.formula import Node, is_integer, negative, number

_TEN = number("10")


def style(node: Node) -> str | None:
    """How a plain number is written. None for anything that still has to be worked out."""
    node = node.unsigned()
    if node.kind in ("number", "mixed"):
        return node.kind
    if node.kind == "fraction" and all(is_integer(side.unsigned()) for side in node.args):
        return node.kind
    return "scientific" if scientific(node) else None


def scientific(node: Node) -> tuple[str, int] | None:
    """The digits and the exponent of `1.5 * 10^3`."""
    if node.kind != "product" or len(node.args) != 2:
        return None
    digits, power = node.args
    if digits.kind != "number" or power.kind != "power" or power.args[0] != _TEN:
        return None
    size = power.args[1].unsigned()
    if not is_integer(size) or len(size.text) > 2:
        return None
    return digits.text, int(size.text) * (1 if size == power.args[1] else -1)


def in_asked_form(book: Node, given: Node, problem: Problem) -> bool:
    if not problem.text or _shape(book) == _shape(given):
        return True
    if problem.asks("rounding drill") and book.has_decimals():
        return False  # 5.90 and 5.9 are rounded to different places.
    reworking = any(map(problem.asks, ("drill", "factor", "form", "style", "radicals")))
    if (reworking or not style(given)) and _shape(given) in map(_shape, problem.formulas):
        return False
    if style(book):
        return _is_finished_number(book, given, problem)
    if problem.asks("factor") and not problem.asks("calculus") and len(_factors(book)) > 1:
        return _same_factors(book, given)
    ours, theirs = Counter(_loose_ends(book)), Counter(_loose_ends(given))
    if problem.asks("radicals") and book.has("root") != given.has("root"):
        return False
    if problem.asks("form") or problem.asks("expand"):
        same = all(ours[kind] == theirs[kind] for kind in ("letter", "call", "bracket"))
        return same and theirs <= ours
    if reworking and not problem.asks("calculus"):
        return theirs <= ours
    return True


def _is_finished_number(book: Node, given: Node, problem: Problem) -> bool:
    if not style(given):
        # An exact `25π` may stand for the book's 78.5, unless the work was to compute it.
        to_compute = any(map(problem.asks, ("drill", "style", "rounding", "form")))
        return book.has_decimals() and not to_compute
    if (problem.asks("style") or problem.asks("form")) and style(book) != style(given):
        return False
    if problem.asks("style") and (written := scientific(given.unsigned())):
        return len(written[0].partition(".")[0].lstrip("0")) == 1
    if Counter(_loose_ends(book))["unreduced"]:
        return False
    return not any(_loose_ends(given))


def _shape(node: Node) -> Node:
    """The same for trees that differ only in the order of terms and factors."""
    args = tuple(map(_shape, node.args))
    if node.kind in ("sum", "product"):
        spread = (arg.args if arg.kind == node.kind else (arg,) for arg in args)
        args = tuple(sorted(member for members in spread for member in members))
    return node._replace(args=args)


def _factors(node: Node) -> list[Node]:
    node = node.unsigned()
    if node.kind == "product":
        return [factor for argument in node.args for factor in _factors(argument)]
    if node.kind == "power" and is_integer(node.args[1]) and len(node.args[1].text) == 1:
        return (_factors(node.args[0]) * int(node.args[1].text))[:64]
    return [node]


def _same_factors(book: Node, given: Node) -> bool:
    kept = ("number",) if is_constant(book) else ("sum",)
    ours, theirs = ([f for f in _factors(node) if f.kind in kept] for node in (book, given))
    for factor in ours:
        twins = (f for f in theirs if identical(factor, f) or identical(factor, negative(f)))
        if (twin := next(twins, None)) is None:
            return False
        theirs.remove(twin)
    return not theirs


def _content(node: Node) -> int:
    """The whole number that visibly divides every term."""
    node = node.unsigned()
    if node.kind in ("sum", "product"):
        contents = [_content(argument) for argument in node.args]
        return math.gcd(*contents) if node.kind == "sum" else math.prod(contents)
    return int(node.text) if is_integer(node) else 1


def _loose_ends(tree: Node) -> Iterator[str]:
    if scientific(tree.unsigned()):
        return
    for node in _shape(tree).walk():
        plain = [argument for argument in node.args if style(argument)]
        match node.kind:
            case "symbol" | "constant":
                yield "letter"
            case "call":
                yield "call"
                if node.text in ("ln", "log") and node.args[0].has("product", "power", "fraction"):
                    yield "unexpanded logarithm"
            case "negative" if node.args[0].kind in ("negative", "sum"):
                yield "bracket"
            case "sum" | "product" if len(plain) > 1 or number("0") in plain:
                yield "arithmetic"
            case "mixed" if (part := value(node.args[1])) is None or part >= 1:
                yield "arithmetic"
            case "fraction":
                yield from _fraction_ends(*node.args)
            case "root":
                yield from _root_ends(*node.args)
            case "power":
                yield from _power_ends(*node.args)
        if node.kind == "product":
            yield from ("bracket" for factor in node.args if factor.kind == "sum")


def _fraction_ends(top: Node, bottom: Node) -> Iterator[str]:
    if math.gcd(_content(top), _content(bottom)) > 1 or bottom.unsigned() == number("1"):
        yield "unreduced"
    if any(term.unsigned().kind == "fraction" for term in (*top.terms(), *bottom.terms())):
        yield "stacked fraction"
    if top.kind == bottom.kind == "negative":
        yield "arithmetic"
    if any(node.kind == "root" or node.text == "i" for node in bottom.walk()):
        yield "root below"


def _root_ends(radicand: Node, index: Node) -> Iterator[str]:
    yield "call"
    degree = min(_content(index), 12)
    if any(_content(radicand) % base**degree == 0 for base in range(2, 50)):
        yield "perfect power"
    if radicand.kind == "negative" or radicand.has("fraction"):
        yield "root below"
    factors = radicand.args if radicand.kind == "product" else (radicand,)
    if any(factor.kind == "power" and _content(factor.args[1]) >= degree for factor in factors):
        yield "perfect power"


def _power_ends(base: Node, exponent: Node) -> Iterator[str]:
    if exponent.kind == "negative":
        yield "negative exponent"
    if exponent.unsigned().kind == "fraction":
        yield "call"
    if base.kind == "sum":
        yield "bracket"
    if base.unsigned().kind in ("product", "power", "fraction", "root") or exponent == number("0"):
        yield "power of a product"
    if (style(base) or base.text == "i") and style(exponent):
        yield "arithmetic"
