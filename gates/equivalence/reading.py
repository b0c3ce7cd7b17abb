"""An answer's text as parts, each a list of the items in its clauses."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from gates.equivalence import regions, units, vocabulary
from gates.equivalence.clauses import MARKS, Item, name_of, read_clause
from gates.equivalence.values import identical, is_constant, samples
from schemas.formula import Node, Unreadable
from schemas.notation import normalise

_MAX_LENGTH = 1000
_MAX_ITEMS = 24
_MAX_WORDS = 5
_MAX_WORDS_WITHOUT_NUMBER = 2
_SEPARATOR = re.compile(r"[(\[{⟨⦃]|[)\]}⟩⦄]|[,;\n⇒]|\.(?=\s|$)|\b(?:and|or)\b")
_PHRASES = [
    (r"\b[DＤ] ?:(.*?)\b[RＲ] ?:", r"domain:\1range:"),
    (r"[⦃{] ?[^\W\d] ?(?:∈ ?\(-∞,∞\) ?)?[|:]([^⦄]*)[⦄}]", r"\1"),
    (r"(?i)all real(?: number)?s? (?:except|but|other than) (?:[xｘ] ?= ?)?", "x≠"),
    (r"(?i)all real(?: number)?s?\b", "(-∞,∞)"),
    (r"\b(sq|cu|approx|lbs?|ft|in|oz)\.(?= [a-z]|[/,])", r"\1"),
    (r"(?<![^\s=])(?<![\w)] )<([^<>=]*,[^<>=]*)>", r"⟨\1⟩"),
    (r", (?=(?:to the )?(?:up|down|left|right|north|south|east|west)(?:wards?)?(?:$|[;.]))", " "),
]


@dataclass(frozen=True)
class Part:
    items: tuple[Item, ...]
    is_set: bool = False
    """Whether it is written as one: in braces, with "or" or with ±."""
    has_or: bool = False
    remark: frozenset[str] = frozenset()
    """The words of clauses without a value, as in "Yes, it is a function"."""
    label: str = ""


def read_book(text: str) -> tuple[Part, ...]:
    """Refuses an answer that is open, is prose, or has no value to compare."""
    parts = read(text)
    if vocabulary.NOT_AN_ANSWER.search(text) or any(part.remark for part in parts):
        raise Unreadable("prose")
    for item in (item for part in parts for item in part.items):
        # A closed word or a lone letter in a longer sentence is only part of its prose.
        slight = item.closed or (not item.name and [v.kind for v in item.values] == ["symbol"])
        if len(item.words) > (_MAX_WORDS_WITHOUT_NUMBER if slight else _MAX_WORDS):
            raise Unreadable("prose")
        for node in item.values:
            _require_value(node)
    return parts


@lru_cache(maxsize=1024)
def read(text: str, trust_markup: bool = True) -> tuple[Part, ...]:
    if len(text) > _MAX_LENGTH or MARKS.search(text):
        raise Unreadable("too long, or not text")
    text = vocabulary.with_bearings(units.respell(normalise(text, trust_markup)))
    for pattern, replacement in _PHRASES:
        text = re.sub(pattern, replacement, text)
    unit_pattern = units.SPACED if trust_markup else units.ATTACHED
    parts = _labelled(text).items()
    return tuple(replace(_part(part, unit_pattern), label=label) for label, part in parts)


def _require_value(node: Node) -> None:
    if node.kind in ("list", "union"):
        for member in node.args:
            _require_value(member)
    else:
        next(samples(node, node))


def _labelled(text: str) -> dict[str, str]:
    """Cuts at (a), (b) and so on, in order. It opens with (b) where part (a) was a picture."""
    text = re.sub(r"(?i)^(?:the )?(?:final )?answers?(?: is| are)?:? ", "", text).lstrip("; ")
    parts: dict[str, str] = {}
    current = ""
    for letter in string.ascii_lowercase:
        either = f"[{letter}{chr(ord(letter) + 0xFEE0)}]"
        label = rf"(?:^|(?<=[\s;,]))(?:[Pp]art )?(?:\({either}\):?|{letter}[.):](?=\s))"
        found = re.search(label, text)
        opens = found and not found.start() and (letter == "a" or text[found.end() :][:1].isspace())
        if found and (current or opens):
            if current:
                parts[current] = text[: found.start()]
            current, text = letter, text[found.end() :]
        elif current or letter == "d":
            break
    return parts | {current: text}


def _clauses(text: str) -> Iterator[tuple[str, str]]:
    """The pieces between separators outside brackets, each with the separator before it."""
    depth, start, before = 0, 0, ""
    for match in _SEPARATOR.finditer(text + ";"):
        depth += (match[0] in "([{⟨⦃") - (match[0] in ")]}⟩⦄")
        if depth == 0 and match[0] not in ")]}⟩⦄":
            if clause := text[start : match.start()].strip():
                yield before, clause
            # Spacing commands leave empty clauses on both sides of an "or".
            start, before = match.end(), match[0] if clause or match[0] != ";" else before
    if depth:
        raise Unreadable("unclosed bracket")


def _part(text: str, unit_pattern: re.Pattern[str]) -> Part:
    text = re.sub(r";\s*(?=[=≈])", " ", text).strip(" .;,\n")
    if text in ("<", ">", "="):
        return Part((Item(closed=text),))
    braces = re.fullmatch(r"([^⦃{]*?)(?:[=∈] ?)?(?:⦃([^⦃⦄]*)⦄|(?<!\S)\{([^{}]*,[^{}]*)\})", text)
    if braces and (not braces[1] or braces[2]):
        name = name_of(braces[1])
        text = f"{braces[1]}{'=' if name else ''}{braces[2] or braces[3]}"
    has_or = False
    items: list[Item] = []
    remark: frozenset[str] = frozenset()
    for separator, clause in _clauses(text):
        found, words = read_clause(clause, unit_pattern)
        remark |= words
        if separator == "⇒" and items and found and _is_premise(items[-1], found[0]):
            items[-1] = replace(items[-1], is_premise=True)
        for item in found:
            if joined := items and _joined(items[-1], item, separator):
                items[-1] = joined
            else:
                has_or |= separator == "or"
                items.append(item)
    if not 0 < len(items) <= _MAX_ITEMS:
        raise Unreadable("no value, or too many")
    return Part(tuple(items), has_or or bool(braces) or "±" in text, has_or, remark)


def _is_premise(last: Item, item: Item) -> bool:
    """In `v = d/t ⇒ t = 2 s` the formula is working. In `x = 2 ⇒ y = 3` both are results."""
    symbols = frozenset().union(*(node.symbols() for node in last.values))
    return len(symbols) > 1 and bool(item.values) and all(map(is_constant, item.values))


def _joined(last: Item, item: Item, separator: str) -> Item | None:
    """The two as one, if they are: `x < 1 or x > 3`, `3/4 or 0.75`."""
    if item.words or item.restated or item.unit != last.unit or item.name not in (last.name, ""):
        return None
    if not (last.region and item.region):
        plain = last.values and item.values and not (last.signs or item.signs)
        if (
            separator == "or"
            and plain
            and not (last.values[-1].has("list") or item.values[0].has("list"))
        ):
            same = identical(last.values[-1], item.values[0])
            return replace(last, values=last.values + item.values) if same else None
        return None
    if item.name != last.name or (item.values and not regions.is_unbounded(item.region)):
        return None
    if separator == "or":
        return replace(last, values=(), region=regions.union(last.region + item.region))
    if item.values:
        return None
    both = regions.intersection(last.region, item.region)
    return None if both in (last.region, item.region) else replace(last, values=(), region=both)
