"""Pairs the values of two answers. What is neither plainly equal nor plainly not is unverified."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product
from math import gcd

from gates.equivalence import Comparison, units
from gates.equivalence.reading import RIVALS, UNLABELLED, Item, Part, Quantity, read
from gates.equivalence.regions import MIRRORED, is_unbounded
from gates.equivalence.values import (
    MP,
    Value,
    close,
    digits,
    identical,
    is_constant,
    is_plain,
    ratio,
    samples,
)
from schemas.formula import Node, Unreadable, negative, parse
from schemas.maths import CHINESE, MATHS, flatten
from schemas.notation import normalise

_MAX_PROBLEM = 6000
# Two sound solutions may round their inputs differently, or take g as 9.8 and 9.81.
_NEAR = 0.02
_ENOUGH_FIGURES = 3
_ANGLE = frozenset({("radian", 1)})
_FILLER = frozenset(
    """a an the is are was were be will has have had it its there they he she his her their we so
    answer solution value number of to at in on for with by equal about approximately exactly total
    答 案 是 为 有 共 一 约 所 以 的 了 个 元""".split()  # noqa: SIM905
)
# Values are compared only if these words are the same on both sides, since they may turn a value.
_QUALIFIER = re.compile(
    r"no[rtn]?|never|cannot|.*n't|except|but|if|less|more|fewer|greater|least|most|over|under|above"
    r"|below|before|after|twice|half|times|dozen|hundred|negative|minus|opposite|up|down|left|right"
    r"|(?:north|south|east|west)+|.*clockwise|to|away|out|in|for|back|(?:in|de)creas.*|loss|m[ai][xn]"
    r"(?:imum)?|[不非没无少多东南西北左右上下负倍半增减]"
)
_ASKS_FOR_FORM = re.compile(
    r"simplif|expand\b|\bfactor|multiply|rationaliz|condense|convert|translate|rewrite|\bexact"
    r"|\bform\b|notation|lowest terms|\b(?:write|express) (?:[^.]{0,60} )?as\b|化简|展开|分解|化为",
    re.IGNORECASE,
)
_INTEGRAL = re.compile(r"\\int|∫|integra|antideriv|potential|积分|原函数", re.IGNORECASE)


class _Problem:
    def __init__(self, text: str) -> None:
        # Both ends stay, because the instruction may come before a long table or after it.
        half = _MAX_PROBLEM // 2
        self.text = text if len(text) <= _MAX_PROBLEM else f"{text[:half]}\n{text[-half:]}"
        self.asks_for_form = bool(_ASKS_FOR_FORM.search(self.text))

    @cached_property
    def words(self) -> set[str]:
        found = re.findall(
            rf"[a-z]+(?:[-'][a-z]+)*|[{CHINESE}]", self.text.lower().replace("$", "")
        )
        return _content(found)

    @cached_property
    def units(self) -> set[units.Unit]:
        written = units.NAMED.findall(units.respell(normalise(self.text)))
        return {unit for each in written for unit in (units.unit(each), *units.of_rate(each))}

    def states(self, node: Node) -> bool:
        for span in MATHS.findall(self.text):
            with suppress(Unreadable):
                if parse(normalise(span)) == node:
                    return True
        return False


def judge(expected: str, given: str, problem_text: str) -> Comparison:
    problem = _Problem(problem_text)
    verdicts = []
    # Models also put units and words between dollars, so the markup gets a second reading.
    for trust_markup in (True, False) if any(map(str.isalpha, given)) else (True,):
        with suppress(Unreadable):
            verdicts.append(_answers(read(expected), read(given, trust_markup), problem))
        if "equal" in verdicts:
            return "equal"
    return "different" if "different" in verdicts else "unverified"


def has_values(answer: str) -> bool:
    with suppress(Unreadable):
        return all(part.items or part.opening for part in read(answer).values())
    return False


def _all(verdicts: Iterable[Comparison]) -> Comparison:
    found = set(verdicts)
    return "different" if "different" in found else "equal" if found == {"equal"} else "unverified"


def _at_best_equal(verdict: Comparison) -> Comparison:
    return "equal" if verdict == "equal" else "unverified"


def _answers(book: dict[int, Part], given: dict[int, Part], problem: _Problem) -> Comparison:
    if book.keys() == given.keys():
        return _all(_parts(book[place], given[place], problem) for place in book)
    parts = [*book.values(), *given.values()]
    is_flat = all(part.items and not (part.is_set or part.opening) for part in parts)
    if UNLABELLED not in {*book, *given} or not is_flat:
        return "unverified"
    # One side has no labels, so only the order says which part is which.
    ours, theirs = ([i for part in side.values() for i in part.items] for side in (book, given))
    return _lists(ours, theirs, problem, any_order=False)


def _parts(book: Part, given: Part, problem: _Problem) -> Comparison:
    if book.text and flatten(book.text).lower() == flatten(given.text).lower() and not book.items:
        return "equal"
    if book.opening and given.opening:
        if book.opening != given.opening:
            return "different"
        if any(len(part.text) <= len("yes") for part in (book, given)):
            return "equal"
    elif book.opening or given.opening:
        return "unverified"
    ours, theirs = _as_point(book, given), _as_point(given, book)
    names = {item.name for item in ours + theirs} - {""}
    if given.has_or and not (book.has_or or len(names) == 1):
        return "unverified"
    are_points = all(each.value.kind == "list" for item in ours for each in item.spellings)
    any_order = book.has_or or given.is_set or len(names) == 1 or are_points
    return _lists(ours, theirs, problem, any_order)


def _as_point(part: Part, other: Part) -> list[Item]:
    """`x = 1, y = 3` as `(1, 3)`, where the other answer is a point."""
    items = sorted(part.items, key=lambda item: item.name)
    bare = all(len(item.spellings) == 1 and not item.words for item in items)
    names = [item.name for item in items]
    if len(other.items) == 1 and names in (list("xy"), list("xyz")) and bare and not part.has_or:
        point = Node("list", tuple(item.spellings[0].value for item in items), "()")
        return [Item((Quantity(point),))]
    return list(part.items)


def _lists(book: list[Item], given: list[Item], problem: _Problem, any_order: bool) -> Comparison:
    if not book or len(book) != len(given):
        return "unverified"
    labelled = [_namesake(item, book, given) for item in book]
    if None not in labelled and len(set(labelled)) == len(book):
        return _all(_items(a, b, problem) for a, b in zip(book, labelled, strict=True) if b)
    free = dict(enumerate(given))
    for place, item in enumerate(book):
        partners = (n for n in free if any_order or n == place)
        twin = next((n for n in partners if _items(item, free[n], problem) == "equal"), None)
        if twin is None:
            break
        del free[twin]
    else:
        return "equal"
    # The order may be the writer's own, so a value is wrong only if it can be no other either.
    for ours, theirs in zip(book, given, strict=True):
        if _items(ours, theirs, problem) == "different":
            pairs = [*product([ours], given), *product(book, [theirs])]
            if all(_values(a, b, problem) == "different" or _unlike(a, b) for a, b in pairs):
                return "different"
    return "unverified"


def _unlike(book: Item, given: Item) -> bool:
    """Whether their units measure different things."""
    written = [each.unit for item in (book, given) for each in item.spellings[-1:] if each.unit]
    return len({units.unit(each).dimension for each in written}) > 1


def _namesake(item: Item, siblings: list[Item], given: list[Item]) -> Item | None:
    """The one given item with a name or a word that marks out `item` among its siblings."""

    def labels(each: Item) -> set[str]:
        return (_content(each.words) | {each.name}) - {""}

    own = labels(item).difference(*(labels(each) for each in siblings if each is not item))
    found = [each for each in given if labels(each) & own]
    return found[0] if len(found) == 1 else None


def _content(words: Iterable[str]) -> set[str]:
    return {word.removesuffix("'s").removesuffix("s") for word in words if word not in _FILLER} - (
        _FILLER
    )


def _qualifiers(item: Item) -> list[str]:
    words = (re.sub("wards?$", "", word) for word in item.words if word not in _FILLER)
    return [word for word in words if _QUALIFIER.fullmatch(word)]


def _items(book: Item, given: Item, problem: _Problem) -> Comparison:
    ours, theirs = (
        _content(w for w in i.words if not re.match(".*wards?$", w)) for i in (book, given)
    )
    extra = {word for word in ours ^ theirs if not _QUALIFIER.fullmatch(word)}
    # Words that only repeat the problem's carry no claim, unless each side picks its own.
    rivals = extra & ours and extra & theirs
    if _qualifiers(book) != _qualifiers(given) or rivals or (extra and extra - problem.words):
        return "unverified"
    verdict = _values(book, given, problem)
    short, long = sorted((book.name, given.name), key=len)
    if not short or short == long:
        return verdict
    # `v` for `v_f`, `y` for `f(x)`, or the writer's own letter for a measured quantity.
    is_alias = long.startswith((f"{short}_", f"{short}(")) or (short[0] == "y" and len(long) > 1)
    is_measured = (
        any(each.unit for each in book.spellings) and f"${given.name}$" not in problem.text
    )
    return _at_best_equal(verdict) if is_alias or is_measured else "unverified"


def _values(book: Item, given: Item, problem: _Problem) -> Comparison:
    if book.closed or given.closed:
        if given.closed in RIVALS.get(book.closed, ()):
            return "different"
        return "equal" if book.closed == given.closed else "unverified"
    with suppress(Unreadable):
        if book.signs or given.signs:
            return _relations(book, given, problem)
        if book.region and given.region and not (book.spellings and given.spellings):
            return _regions(book, given, problem)
        pairs = list(product(book.spellings, given.spellings))
        verdicts = {_quantities(a, b, problem) for a, b in pairs}
        # `2^5 = 32` may itself be the form that is asked for.
        is_whole = not problem.asks_for_form or book.name or len(given.spellings) > 1
        if verdicts == {"equal"} and (is_whole or len(book.spellings) == 1):
            return "equal" if any(_is_finished(a, b, problem) for a, b in pairs) else "unverified"
        if verdicts == {"different"}:
            return "different"
    return "unverified"


def _is_finished(book: Quantity, given: Quantity, problem: _Problem) -> bool:
    """The book's answer has the form that the problem asks for, and so is the yardstick."""

    def pieces(node: Node) -> Counter[str]:
        counted = (n for n in node.walk() if not n.args or n.kind in ("power", "root", "call"))
        return Counter(each.text or each.kind for each in counted)

    a, b = book.value, given.value
    if problem.asks_for_form:
        written = {units.unit(each.unit) for each in (book, given) if each.unit}
        return pieces(a) == pieces(b) and len(written) < 2
    top = b.unsigned()
    if a != b and top.kind == "fraction" and is_plain(top):
        return gcd(*(int(side.unsigned().text) for side in top.args)) == 1
    if is_plain(b) or a == b or book.unit != given.unit:
        return True
    return (a.has_decimals() or not is_plain(a)) and not problem.states(b)


def _regions(book: Item, given: Item, problem: _Problem) -> Comparison:
    # `(1, 3)` may be a point, and books differ on whether a curve rises at the ends of a stretch.
    is_pair = any(each.value.text == "()" for each in (*book.spellings, *given.spellings))
    if len(book.region) != len(given.region) or (is_pair and not is_unbounded(book.region)):
        return "unverified"
    spans = list(zip(book.region, given.region, strict=True))
    verdict = _all(
        _trees(x, y, problem) for a, b in spans for x, y in zip(a[:2], b[:2], strict=True)
    )
    in_form = not problem.asks_for_form or bool(book.spellings) == bool(given.spellings)
    closed_alike = all(a[2:] == b[2:] for a, b in spans)
    return verdict if verdict == "different" or (closed_alike and in_form) else "unverified"


def _relations(book: Item, given: Item, problem: _Problem) -> Comparison:
    def sides(item: Item) -> tuple[list[Node], tuple[str, ...]]:
        nodes = [each.value for each in item.spellings]
        if item.signs:
            return nodes, item.signs
        if len(nodes) != 1 or is_constant(nodes[0]) or problem.asks_for_form:
            raise Unreadable("no unsolved equation may pass for a solved one")
        return [parse(item.name), nodes[0]], ("=",)

    (ours, signs), (theirs, other) = sides(book), sides(given)
    if len({each.unit for each in book.spellings} ^ {each.unit for each in given.spellings}):
        return "unverified"
    mirrored = tuple(MIRRORED.get(sign, sign) for sign in reversed(other))
    for nodes in [n for n, s in ((theirs, other), (theirs[::-1], mirrored)) if s == signs]:
        if all(map(identical, ours, nodes)):
            in_form = (
                _is_finished(Quantity(a), Quantity(b), problem)
                for a, b in zip(ours, nodes, strict=True)
            )
            return "equal" if all(in_form) else "unverified"
        if len(ours) == 2 and not problem.asks_for_form and any(map(Node.symbols, ours)):
            factor = ratio(*(Node("sum", (a, negative(b))) for a, b in (ours, nodes)))
            if factor and not factor.imag and factor.real > 0:
                return "equal"
    return "unverified"


def _quantities(book: Quantity, given: Quantity, problem: _Problem) -> Comparison:
    a, b = book.value, given.value
    if not (book.unit or given.unit):
        return _trees(a, b, problem)
    ours, theirs = units.unit(book.unit or given.unit), units.unit(given.unit or book.unit)
    if ours.dimension != theirs.dimension:
        # An area is no length. Other kinds may stand for each other, as pounds do for newtons.
        bases = dict(ours.dimension).keys()
        is_power = bases == dict(theirs.dimension).keys() and "unit" not in bases
        return "different" if is_power and a == b else "unverified"
    verdict = _trees(a, b, problem, (ours, theirs))
    if book.unit and given.unit:
        # 10 °C may be 10 K, if it is a difference.
        return verdict if ours.zero == theirs.zero else _at_best_equal(verdict)
    # A bare number may be the share behind a percentage, or an angle in radians.
    if ours.dimension in (units.NONE.dimension, _ANGLE) and ours.scale != 1:
        pair = (ours, units.NONE) if book.unit else (units.NONE, ours)
        if (plain := _trees(a, b, problem, pair)) != "different":
            return plain
        return verdict if ours.dimension or verdict == "different" else "unverified"
    if {base for base, _ in ours.dimension} in ({"dollar"}, {"unit"}, {"radian"}):
        return verdict if ours.scale == 1 else "unverified"
    # A problem told wholly in feet has its answer in feet.
    alike = {unit for unit in problem.units if unit.dimension == ours.dimension}
    return (
        verdict if alike == {ours} else _at_best_equal(verdict) if ours in alike else "unverified"
    )


_Units = tuple[units.Unit, units.Unit]


def _trees(
    book: Node, given: Node, problem: _Problem, pair: _Units = (units.NONE, units.NONE)
) -> Comparison:
    book, given = _as_vector(book, given), _as_vector(given, book)
    if {"ln", "log"} <= {node.text for node in (*book.walk(), *given.walk())}:
        return "equal" if identical(book, given) else "unverified"
    if book.has("list") or given.has("list"):
        brackets = {book.text, given.text}
        if book.kind != given.kind or len(book.args) != len(given.args):
            return "unverified"
        members = list(zip(book.args, given.args, strict=True))
        verdict = _all(_trees(a, b, problem, pair) for a, b in members)
        if verdict == "equal":
            return verdict if len(brackets) == 1 or brackets == {"()", "⟨⟩"} else "unverified"
        # Polar coordinates, parametric lines, directions and sets can be written in many ways.
        marks = {node.text for node in (*book.walk(), *given.walk())}
        is_free = marks & {"π", "°", "⦃⦄", "{}"} or book.symbols() or "polar" in problem.words
        return "unverified" if is_free or ("⟨⟩" in marks and _is_scaled(members)) else verdict
    if is_constant(book) and is_constant(given):
        return _numbers(book, given, problem, pair)
    if pair[0] != pair[1] or book.symbols() != given.symbols():
        return "unverified"
    return _formulas(book, given, problem)


def _is_scaled(members: Sequence[tuple[Node, Node]]) -> bool:
    found = [next(samples(a, b)) for a, b in members]
    return all(close(a * d, b * c) for (a, b), (c, d) in product(found, repeat=2))


def _as_vector(node: Node, other: Node) -> Node:
    """`⟨1, 2⟩` as `1i + 2j`, where the other answer is written that way."""
    if node.kind != "list" or node.text not in ("⟨⟩", "()") or len(node.args) > 3:
        return node
    if node.symbols() & {"j", "k"} or not other.symbols() & {"j", "k"}:
        return node
    terms = zip(node.args, map(parse, "ijk"), strict=False)
    return Node("sum", tuple(Node("product", term) for term in terms))


def _formulas(book: Node, given: Node, problem: _Problem) -> Comparison:
    if identical(book, given):
        return "equal"
    found = list(samples(book, given))
    gaps = [x - y for x, y in found]
    steady = sum(abs(gap - gaps[0]) <= 1e-60 for gap in gaps)
    has_constant = all(parse("C") in side.terms() for side in (book, given))
    if has_constant and steady == len(gaps) and book.symbols() != {"C"}:
        return "equal"
    if (has_constant or _INTEGRAL.search(problem.text)) and steady > 1:
        return "unverified"
    # An arbitrary constant, an index or a parameter may be chosen in many ways.
    letters = book.symbols() - ({"C"} if has_constant else set())
    is_periodic = any(node.text in ("π", "°") for node in book.walk())
    is_arbitrary = any(re.fullmatch(r"[CK].*|c_\d", name) for name in letters)
    if is_arbitrary or (is_periodic and letters & set("kn")) or book.has("unknown"):
        return "unverified"
    if "parametric" in problem.words or (letters & {"j"} and ratio(book, given)):
        return "unverified"
    # `√(x²)` is `x` for a writer who takes x to be positive.
    near = _NEAR if book.has_decimals() or given.has_decimals() else 1e-60
    agree = (abs(x - y) <= near * max(abs(x), abs(y)) for x, y in found[:7])
    return "unverified" if any(agree) else "different"


def _numbers(book: Node, given: Node, problem: _Problem, pair: _Units) -> Comparison:
    if book == given and pair[0] == pair[1]:
        return "equal"
    values = next(samples(book, given))
    x, y = (each * unit.scale + unit.zero for each, unit in zip(values, pair, strict=True))
    if close(x, y) or (pair[0] != pair[1] and abs(x - y) <= 1e-12 * abs(x)):
        return "equal"
    if not MP.isfinite(x - y):
        return "different"
    measured = bool(pair[0].dimension)
    gap = abs(x - y)
    ours, theirs = (_step(node, unit) for node, unit in zip((book, given), pair, strict=True))
    written, step = (book, ours) if ours >= theirs else (given, theirs)
    figures, place = digits(written) or ("", 0)
    may_be_rounded = measured or place or not (is_plain(book) and is_plain(given))
    # A book may round to two figures. A problem that says how to round allows no finer answer.
    enough = 2 if written is book and (place or measured) else _ENOUGH_FIGURES
    is_finer = written is book and theirs and re.search(r"(?i)\bround|nearest", problem.text)
    if may_be_rounded and len(figures) >= enough and ours != theirs and gap <= step * 0.5000001:
        return "unverified" if is_finer else "equal"
    # The zeros of 670 may only hold places.
    zeros = 0 if place else len(figures) - len(figures.rstrip("0"))
    if zeros and len(figures) > 2 and gap <= min(step * 10**zeros / 2, 0.05 * abs(x)):
        return "unverified"
    if abs(x + y) <= _NEAR * abs(x) and (measured or pair[0].scale != 1):
        return "unverified"  # One gives the size, or counts the other way.
    if pair[0].dimension == _ANGLE and abs(gap - MP.nint(gap / MP.pi / 2) * 2 * MP.pi) < step:
        return "unverified"
    decimals = book.has_decimals() or given.has_decimals()
    if (measured or decimals) and gap <= _NEAR * max(abs(values[0]) * pair[0].scale, step):
        return "unverified"
    # Two counts that differ by one are different. A count and a fraction may be a rounding.
    return "unverified" if gap < step * (1.000001 if decimals else 0.999999) else "different"


def _step(node: Node, unit: units.Unit) -> Value:
    """The size of a written number's last digit. Zero for an exact form."""
    written = digits(node)
    return MP.mpf(10) ** written[1] * unit.scale if written else MP.zero
