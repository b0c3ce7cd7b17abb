"""Pairs the items of two answers, and checks that their names and words agree."""

import re
from contextlib import suppress
from dataclasses import replace

from gates.equivalence import Comparison, vocabulary
from gates.equivalence.asking import Problem
from gates.equivalence.clauses import Item
from gates.equivalence.items import is_consistent, same_value
from gates.equivalence.reading import Part, read, read_book
from gates.equivalence.values import is_constant
from schemas.formula import Node, Unreadable

_DERIVATIVE = re.compile(r"[yf]'(?:\(x\))?|dy/dx")
_FUNCTION_NAME = re.compile(r"y|[fgh]\([xt]\)")


def checkable(expected: str) -> tuple[Part, ...] | None:
    """The book's answer, if it can be read and agrees with itself."""
    with suppress(Unreadable):
        book = read_book(expected)
        if all(is_consistent(item) for part in book for item in part.items):
            return book
    return None


def judge(expected: str, given: str, problem_text: str) -> Comparison:
    book = checkable(expected)
    if book is None:
        return "unverified"
    problem = Problem(problem_text)
    found: Comparison = "unverified"
    # Models also put units and words between dollars, so the markup gets a second reading.
    for trust_markup in (True, False):
        try:
            if _same_answer(book, read(given, trust_markup), problem):
                return "equal"
        except Unreadable:
            continue
        found = "different"
    return found


def _same_answer(book: tuple[Part, ...], given: tuple[Part, ...], problem: Problem) -> bool:
    # The model may leave out the book's formulas. If it states any, they are held to the book's.
    if not any(item.is_premise for part in given for item in part.items):
        book = tuple(
            replace(part, items=tuple(item for item in part.items if not item.is_premise))
            for part in book
        )
    ours, theirs = ([item for part in parts for item in part.items] for parts in (book, given))
    # A book that gives some units means the other values to have none.
    if any(item.unit for item in ours) and any(
        b.unit and not a.unit for a, b in zip(ours, theirs, strict=False)
    ):
        return False
    if len(book) == len(given):
        if book[0].label and given[0].label not in ("", book[0].label):
            return False
        return all(_same_part(a, b, problem) for a, b in zip(book, given, strict=True))
    if min(len(book), len(given)) > 1 or any(p.is_set or p.remark for p in (*book, *given)):
        return False
    # One side has no labels, so only the order says which part is which.
    return len(ours) == len(theirs) and all(
        _same_item(a, b, ours, problem) for a, b in zip(ours, theirs, strict=True)
    )


def _same_part(book: Part, given: Part, problem: Problem) -> bool:
    if given.remark and not _only_restates(given, problem):
        raise Unreadable("prose beside the answer")
    if problem.asks("interval notation") and not problem.asks("range"):
        book, given = _said_once(book), _said_once(given)
    ours, theirs = _as_point(book, given), _as_point(given, book)
    if len(ours) != len(theirs):
        return False
    any_order = _is_unordered(book, given, problem)
    if given.has_or and not book.has_or and (not any_order or problem.asks("several")):
        return False
    free = dict(enumerate(theirs))
    for position, item in enumerate(ours):
        for index, other in free.items():
            may_pair = any_order or index == position or _same_label(item, other, ours)
            if may_pair and _same_item(item, other, ours, problem):
                del free[index]
                break
        else:
            return False
    return True


def _only_restates(given: Part, problem: Problem) -> bool:
    """ "No, it is not a solution" repeats the question, with a negation to match."""
    negation = {"yes": frozenset[str](), "no": frozenset({"not"})}.get(given.items[0].closed)
    return (
        given.remark & vocabulary.DECISIVE == negation and given.remark - {"not"} <= problem.words
    )


def _said_once(part: Part) -> Part:
    """`x < 3; (-∞, 3)` is one answer in two notations."""
    if len(part.items) == 2 and not any(item.words for item in part.items):
        inequality, interval = sorted(part.items, key=lambda item: bool(item.values))
        if interval.values and not inequality.values and inequality.region == interval.region != ():
            return replace(part, items=(interval,))
    return part


def _as_point(part: Part, other: Part) -> list[Item]:
    """`x = 1, y = 3` as `(1, 3)`, where the other answer is a point."""
    items = sorted(part.items, key=lambda item: item.name)
    names = "".join(item.name for item in items)
    bare = all(
        len(item.values) == len(item.name) == 1 and not (item.unit or item.words) for item in items
    )
    if len(other.items) == 1 and names in ("xy", "xyz") and bare and not part.has_or:
        return [Item((Node("list", tuple(item.values[0] for item in items), "()"),))]
    # In `x = 1, 2` the name covers both.
    named = [item.name for item in part.items if item.name]
    if len(named) == 1 and part.items[0].name and not any(item.words for item in part.items[1:]):
        return [replace(item, name=named[0]) for item in part.items]
    return list(part.items)


def _is_unordered(book: Part, given: Part, problem: Problem) -> bool:
    if len({item.name for item in book.items} - {""}) > 1:
        return False
    if len({item.words for item in book.items} - {frozenset()}) > 1:
        return False
    if problem.asks("all of a kind") and not any(
        i.name or i.words for i in book.items + given.items
    ):
        return True
    if problem.asks("in order") and not all(item.region for item in book.items):
        return all(node.kind == "list" for item in book.items for node in item.values)
    if book.is_set or book.items[0].name:
        return True
    if len({item.unit for item in book.items}) > 1:
        return False
    if not problem.text:
        return (given.is_set and not given.has_or) or len(
            {item.name for item in given.items} - {""}
        ) == 1
    in_words = book.items[0].unit or any(item.closed for item in book.items)
    return problem.asks("any order") and not in_words


def _same_label(book: Item, given: Item, siblings: list[Item]) -> bool:
    """Whether both carry a name or a word that marks out this item among its siblings."""
    others = [item for item in siblings if item is not book]
    if book.name and book.name == given.name and all(item.name != book.name for item in others):
        return True
    return bool((book.words & given.words).difference(*(item.words for item in others)))


def _same_item(book: Item, given: Item, siblings: list[Item], problem: Problem) -> bool:
    if not same_value(book, given, problem):
        return False
    if not (book.signs or given.signs or _names_agree(book, given, siblings, problem)):
        return False
    elsewhere = frozenset().union(*(item.words for item in siblings)) - book.words
    extra = book.words ^ given.words
    if given.words & elsewhere or extra & vocabulary.DECISIVE:
        return False
    if any(extra & group and len(problem.words & group) != 1 for group in vocabulary.RIVALS):
        return False
    if book.words - given.words and given.words - book.words:
        raise Unreadable("each calls the value something else")
    unexplained = extra - problem.words - vocabulary.LABELS
    # A count may go without its noun: "8" for "8 nickels".
    is_count = len(book.words) == 1 and not (
        given.words or book.unit or book.closed or problem.text
    )
    if unexplained and not is_count:
        raise Unreadable("words that may carry a claim")
    return True


def _names_agree(book: Item, given: Item, siblings: list[Item], problem: Problem) -> bool:
    if book.name == given.name or not book.name:
        return True
    if not given.name:
        # The line `x = 4` is not the number 4.
        is_line = book.name in ("x", "y") and book.values and is_constant(book.values[0])
        return not (is_line and problem.asks("equation") and not problem.asks("solve"))
    if any(item.name == given.name for item in siblings):
        return False
    # The letter for a lone measured quantity is the writer's choice, unless the problem uses it.
    own_letter = given.name[0] not in (book.name[0], *"xyz") and problem.text
    if book.unit and len(siblings) == 1 and own_letter:
        return not any(given.name in formula.symbols() for formula in problem.formulas)
    names = (book.name, given.name)
    if all(map(_DERIVATIVE.fullmatch, names)):
        return True
    if "y" in names and all(map(_FUNCTION_NAME.fullmatch, names)):
        return True
    # `v` for `v_f`, or `A` for `A(x)`
    short, long = sorted(names, key=len)
    return long.startswith((f"{short}_", f"{short}("))
