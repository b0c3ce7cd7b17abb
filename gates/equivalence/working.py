"""Finds an equality in a step of working that is false on every fair reading."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from gates.equivalence import units
from gates.equivalence.values import (
    FAR,
    MP,
    Value,
    digits,
    identical,
    is_constant,
    is_plain,
    ratio,
    value,
)
from schemas.formula import Node, Unreadable, negative, number, parse
from schemas.maths import CHINESE, Relation, relations, without_code
from schemas.notation import normalise
from schemas.sentences import sentences

_MAX_SIDE = 400
_EXACT = 1e-12
_ROUNDED_PI = 0.0006
_ROUNDED_FACTOR = 0.005
_APPROXIMATION = 0.01
_ROUGH_FRACTION = 0.1
# What a unit in words may scale a result by: "= 6 million", "= 4 KiB", "= 90 minutes".
_UNIT_FACTORS = [12, 24, 60, 3600, *(10**n for n in range(2, 13)), *(1024**n for n in range(1, 5))]
# These words only ever silence the check, and leave the sentence to the critic.
_NOT_ASSERTED = re.compile(
    r"\b(?:false|contradict\w*|impossible|absurd|never|untrue|wrong\w*|incorrect\w*|extraneous"
    r"|fails?|no solutions?|inconsistent|whether|mistake\w*|misprint\w*|typo|erroneous\w*|invalid"
    r"|claim\w*|would (?:need|require|mean|have|force|imply)|remainder|left over|reject\w*)\b"
    r"|(?:\bnot|n't|cannot) (?:be |a |an |the )?(?:true|hold|solution|possible|satisf|equal|work"
    r"|on |check|right|correct|so\b|case|balance|match)"
    r"|(?:\bis|\bdoes|\bdo)(?: not|n't)[.,;]"
    r"|\b(?:source|book|text) (?:says|has|gives|writes|prints)"
    r"|[?？✗]|(?<![\w^_])\d+ ?&?(?:\\neq?|≠) ?-?\d"
    r"|矛盾|不成立|不正确|不对|错|有误|不等|不相等|不满足|不可能|不是|不符|无解|是否|舍去|但"
    r"|假命题|(?<![其剩多])余(?![弦下角])|, but\b",
    re.IGNORECASE,
)
_OTHER_ARITHMETIC = re.compile(
    r"\b(?:mod|modul[ou]s?|modular|congruen\w+|binary|octal|hex|hexadecimal|xor|boolean|overflows?"
    r"|wraps?|clock|in base|base[- ](?:\d+|two|eight) (?:arithmetic|addition)|GF)\b|\\[bp]mod"
    r"|\\equiv|≡|\\mathbb ?\{?[ZF]\}?_|进制|同余|取模|模 ?\$?\d|异或|溢出|布尔",
    re.IGNORECASE,
)
# Where two calculations run down side by side, a row does not continue the end of the last.
_TWO_COLUMNS = re.compile(r"\\\\ ?&?=(?:[^\\]|\\[A-Za-z]){0,400}&=")
_SOLVING = re.compile(r"solv|both sides|each side|\bset|\bif\b|when|suppose|方程|两边", re.I)
_REWRITING = re.compile(r"expand|factoring|distributing|like terms|展开|因式分解|同类项", re.I)
_BEFORE_SPLITTING = [
    (r"(?<=[\d%)]) (?:of|times) (?=[-\d(])", " * "),
    # After other arithmetic in words, the sum that follows is only the tail of a side.
    (r"(?<!\\)\b(?:plus|minus|times|by|twice|of|than|over|from) (?=[-\d(])", r"\g<0>@"),
    # A range, as in "pages 3-7 = 5 pages".
    (r"(?<=[A-Za-z] )\d+-\d+(?= =)", "@"),
    (r"[加减乘除的][上去以]?(?=\d)", r"\g<0>@"),
]
_QUANTITY = re.compile(r"(?<![\d.^])(\d+(?:\.\d+)?(?: ?\* ?10\^(?:\{-?\d+\}|\d+))?)§([^§]*)§")
_NOUN = re.compile(rf"\\text\{{ ?(?:[A-Za-z]{{3,}}|[{CHINESE}]+) ?\}}$")


class _Side(NamedTuple):
    bare: Node
    """With its units dropped."""
    converted: tuple[Node, ...]
    """With its units taken into SI. That of `1/2 km` may belong to the 2 or to the whole."""
    units: tuple[units.Unit, ...]


def first_false(text: str) -> str | None:
    text = without_code(text)
    if not re.search(r"[=≈＝]|\\approx", text) or _OTHER_ARITHMETIC.search(text):
        return None
    solving = bool(_SOLVING.search(text))
    said = sentences(text)
    for index, sentence in enumerate(said):
        # A contradiction is often named only in the sentence after it.
        disowned = _NOT_ASSERTED.search(" ".join(said[index : index + 2]))
        if disowned or _TWO_COLUMNS.search(sentence):
            continue
        rewriting = not solving and bool(_REWRITING.search(sentence))
        for pattern, replacement in _BEFORE_SPLITTING:
            sentence = re.sub(pattern, replacement, sentence)
        for relation in relations(sentence):
            for place, sign in enumerate(relation.signs):
                with suppress(Unreadable):
                    if sign in "=≈" and _is_false(relation, place, rewriting):
                        return f"{relation.sides[place]} {sign} {relation.sides[place + 1]}"
    return None


@lru_cache(maxsize=1024)
def _side(text: str) -> _Side:
    if len(text) > _MAX_SIDE or re.search(r"(?<![\d.,])0\d|\d!$", text):
        raise Unreadable("too long, in another base, or an exclamation")
    found: list[units.Unit] = []

    def mark(match: re.Match[str]) -> str:
        if match[1] in "°%":
            return match[0]
        found.append(units.unit(match[1]))
        figures, exponent = f"{found[-1].scale:.14e}".split("e")
        return f"§({figures}*10^{{{int(exponent)}}})§"

    marked = units.SPACED.sub(mark, units.respell(normalise(f"${text}$" if "\\" in text else text)))
    scaled = re.sub("§([^§]*)§", r"(\1)", _QUANTITY.sub(r"(\1*\2)", marked))
    bare, converted = parse(re.sub("§[^§]*§", " ", marked)), [parse(scaled)]
    if len(found) == 1 and marked.endswith("§"):
        converted.append(Node("product", (bare, parse(marked.split("§")[1]))))
    return _Side(bare, tuple(converted), tuple(found))


def _is_false(relation: Relation, place: int, rewriting: bool) -> bool:
    (left_text, right_text), sign = relation.sides[place : place + 2], relation.signs[place]
    left, right = _side(left_text), _side(right_text)
    before_word = relation.before_word and place + 1 == len(relation.signs)
    if not is_constant(right.bare) and _NOUN.search(right_text):
        right, before_word = _side(_NOUN.sub("", right_text)), True
    if not (is_constant(left.bare) and is_constant(right.bare)):
        return sign == "=" and _is_false_identity(left.bare, right.bare, rewriting)
    if _is_ambiguous(left.bare) or _is_ambiguous(right.bare):
        return False
    # `2 m = 6` is algebra, and a unit in words is not ours to convert.
    if left.units and not right.units and (before_word or "\\" not in left_text):
        return False
    if any(unit.zero for unit in left.units + right.units):
        return False
    is_lone = left.bare.unsigned().kind == "number"
    if is_lone and left.units and right.units and left.units != right.units:
        if len(left.units) > 1 or left.units[0].dimension != right.units[0].dimension:
            return False
        pairs = product(left.converted, right.converted)
        return not any(_holds(left, right, a, b, True, _ROUNDED_FACTOR) for a, b in pairs)
    # A lone `4 = 12` is the tail of something in words, or a contradiction on show.
    if (is_lone and not place) or (sign == "≈" and not is_plain(right.bare)):
        return False
    loose = sign == "≈" or bool(left.units or right.units)
    rough = 0.0 if sign == "=" else _APPROXIMATION if digits(right.bare) else _ROUGH_FRACTION
    if len({*left.units, *right.units}) > 1:
        rough = max(rough, _ROUNDED_FACTOR)
    meanings = _pairs(left, right, before_word and not right.units)
    return not any(_holds(left, right, a, b, loose, rough) for a, b in meanings)


def _pairs(left: _Side, right: _Side, before_word: bool) -> Iterator[tuple[Node, Node]]:
    """What the writer may have meant by the two sides."""
    yield from product(_readings(left), _readings(right))
    # A running equality goes on from its last result: `3 + 4 = 7 * 2 = 14`.
    first = right.bare
    while first.kind in ("sum", "product", "fraction") and not digits(first):
        first = first.args[0]
        if first.kind != "number" or left.bare.kind != "number":
            yield left.bare, first
    factors = _UNIT_FACTORS if before_word else []
    if right.units and not left.units:
        factors = [1000]
    for factor in (number(str(each)) for each in factors):
        yield Node("fraction", (left.bare, factor)), right.bare
        yield Node("product", (left.bare, factor)), right.bare
    # Angles count in whole turns, and an inverse function leaves the quadrant open.
    is_arctan = any(node.text == "arctan" for node in left.bare.walk())
    if left.bare.text == "arcsin":
        yield Node("sum", (parse("π"), negative(left.bare))), right.bare
    if is_arctan:
        yield negative(left.bare), right.bare
    if is_arctan or right.bare.unsigned().text == "°":
        for turn in map(parse, ("2π", "-2π", "π", "-π")[: 4 if is_arctan else 2]):
            yield Node("sum", (left.bare, turn)), right.bare


def _is_ambiguous(node: Node) -> bool:
    """`e` is also a charge, unless it is raised to a power. `50 + 10%` may be 55."""
    if node.kind == "power" and node.args[0].text == "e":
        return _is_ambiguous(node.args[1])
    if node.kind == "sum" and len({term.unsigned().text == "%" for term in node.args}) > 1:
        return True
    return node.text in ("e", "i", "∞") or any(map(_is_ambiguous, node.args))


def _readings(side: _Side) -> list[Node]:
    habits = (_read(side.bare, habit) for habit in ("degrees", "unmarked", "2", "e", "product"))
    return list(dict.fromkeys([side.bare, *side.converted, *habits]))


def _read(node: Node, habit: str) -> Node:
    """Writers drop degree and percent signs, a logarithm's base, and the dot before a fraction."""
    node = node._replace(args=tuple(_read(argument, habit) for argument in node.args))
    match habit, node.text:
        case "degrees", "sin" | "cos" | "tan" if node.args[0].text != "°":
            return node._replace(args=(Node("call", node.args, "°"),))
        case "degrees", "arcsin" | "arccos" | "arctan":
            return Node("product", (node, parse("180/π")))
        case "unmarked", "%" | "°":
            return node.args[0]
        case "2" | "e", "log" if len(node.args) == 1:
            return node._replace(args=(*node.args, parse(habit)))
        case "product", _ if node.kind == "mixed":
            return node._replace(kind="product")
    return node


def _holds(left: _Side, right: _Side, a: Node, b: Node, loose: bool, rough: float) -> bool:
    """Whether the readings `a` and `b` of the two sides agree, but for rounding."""
    x, y = value(a), value(b)
    if x is None or y is None:
        return True
    if any(node.text == "π" for node in (*a.walk(), *b.walk())) and (
        a.has_decimals() or b.has_decimals()
    ):
        rough = max(rough, _ROUNDED_PI)
    gap = abs(x - y) - (rough + _EXACT) * max(abs(x), abs(y))
    if gap <= 0:
        return True
    allowed = _last_digit(right.bare, y, x, loose or left.bare.has_decimals(), loose)
    if not digits(right.bare):
        allowed += _last_digit(left.bare, x, y, False, loose)
    return bool(gap < allowed or gap < allowed + _carried(a, x, loose) + _carried(b, y, loose))


def _last_digit(written: Node, shown: Value, exact: Value, measured: bool, loose: bool) -> Value:
    """How far a written number may be from `exact`, if rounded or cut short."""
    written = _read(written, "unmarked")
    found, size = digits(written), value(written)
    if found is None or size is None:
        return 0
    figures, place = found
    step = (abs(shown / size) if size else 1) * MP.mpf(10) ** place
    fits = abs(exact / step - MP.nint(exact / step)) < 1e-9
    # The zeros of 1,140 may only hold places.
    zeros = len(figures) - len(figures.rstrip("0"))
    if zeros and not place and (measured or not fits):
        return min(step * 10**zeros * (1 if loose else 0.501), abs(shown) / 6)
    if fits:
        return 0
    return step * (1 if loose or not place or abs(exact) > abs(shown) else 0.501)


def _carried(node: Node, result: Value, loose: bool) -> Value:
    """How far the result moves if its inputs were themselves rounded."""
    if digits(_read(node, "unmarked")):
        return 0
    # Sums of prices are exact.
    only_adds = not (loose or node.has("product", "fraction", "root", "power", "call"))
    measured = loose or node.has_decimals()
    moved = (value(each) for each in _nudged(node, only_adds, measured, 2 if loose else 3))
    return sum(abs(each - result) for each in moved if each is not None)


def _nudged(node: Node, only_adds: bool, measured: bool, least: int) -> Iterator[Node]:
    """The tree once for each number that looks rounded, with half a digit added to that number."""
    if node.kind == "number" and (found := digits(node)):
        figures, place = found
        if place <= -3 or (not only_adds and place and len(figures) >= least):
            yield number(f"{node.text}5")
        elif not (only_adds or place) and measured and len(figures.rstrip("0")) >= 3:
            yield number(f"{node.text}.5")
    for index, argument in enumerate(node.args):
        for nudged in _nudged(argument, only_adds, measured, least):
            yield node._replace(args=(*node.args[:index], nudged, *node.args[index + 1 :]))


def _is_false_identity(left: Node, right: Node, rewriting: bool) -> bool:
    """An equation may hold for some values only, so just a rewrite can be false."""
    folded, spread = (right, left) if left.kind == "sum" else (left, right)
    if folded.kind == "power" and len(folded.args[0].terms()) == len(spread.terms()) == 2:
        powers = (Node("power", (term.unsigned(), folded.args[1])) for term in folded.args[0].args)
        pairs = zip(powers, spread.args, strict=True)
        rewriting |= all(identical(power, term.unsigned()) for power, term in pairs)
    if not rewriting or left.symbols() != right.symbols():
        return False
    if any(side.has("unknown") or side.has_decimals() for side in (left, right)):
        return False
    if spread.kind != "sum" or any(term.has("sum") for term in spread.args):
        return False
    if folded.kind not in ("product", "power") or identical(left, right):
        return False
    if not folded.has("sum"):
        return ratio(left, right) is not None
    x, y = value(left, FAR), value(right, FAR)
    leads_alike = x is not None and y is not None and abs(x - y) <= 1e-4 * abs(x)
    return leads_alike or (folded.kind == "power" and len(left.symbols()) > 1)
