"""An answer's text as parts, each a list of items: a value with its name, unit and words."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from gates.equivalence import regions, units, vocabulary
from gates.equivalence.notation import FUNCTION, narrow, normalise
from gates.equivalence.syntax import Node, Unreadable, parse
from gates.equivalence.values import is_constant, samples

MAX_LENGTH = 1000
_MAX_ITEMS = 24
_MAX_WORDS = 5
SIGN = re.compile(r"([=≈<>≤≥≠])")
NAME = re.compile(
    r"(?:Δ ?)?[^\W\d_](?:_(?:\{[^{}]*\}|\w+))?'*(?:\^\{-1\})?(?:\([^()]*\))?"
    r"|\\frac\{d(?:\^\d)?\w\}\{d\w(?:\^\d)?\}|d\w/d\w|\([fg][-+*/°]?[fg]\)\([^()]*\)"
    r"|(?:sin|cos|tan|sec|csc|cot)\(?[^\W\d_]\)?(?=$)"
)
_WORD = re.compile(
    rf"(?<![\w\\^])(?!(?:{FUNCTION})[a-z]?(?![A-Za-z]))"
    r"([xyzｘｙｚ] ?- ?(?:intercept|axis)s?|(?=[A-Za-z]*[aeiou])[A-Za-z]{3,}(?:[-'][a-z]+)*"
    r"|(?i:is|of|to|at|in|on|by|as|it|be|an|so|we|he|no|up|do)|[aAI](?= [a-z]{3}))(?![\w^])"
    r"|:(?!\d)|(?<!\d):"
)
_SEPARATOR = re.compile(r"[(\[{⟨⦃]|[)\]}⟩⦄]|[,;\n]|\.(?=\s|$)|\b(?:and|or)\b")
_SET_BUILDER = re.compile(r"[⦃{] ?[^\W\d] ?(?:∈ ?\(-∞,∞\) ?)?[|:]([^⦄]*)[⦄}]")
_ALL_REALS = re.compile(r"all real(?: number)?s?\b", re.IGNORECASE)
_ABOUT = re.compile(r"≈|\b(?:about|approx|roughly)", re.IGNORECASE)


@dataclass(frozen=True)
class Item:
    values: tuple[Node, ...] = ()
    """Spellings of one value, as in `1/3 ≈ 0.33`, or the sides of a relation."""
    signs: tuple[str, ...] = ()
    """Empty unless the item is an unsolved equation or inequality."""
    region: regions.Region = ()
    closed: str = ""
    name: str = ""
    unit: str = ""
    words: frozenset[str] = frozenset()
    rounded: bool = False


@dataclass(frozen=True)
class Part:
    items: tuple[Item, ...]
    is_set: bool = False
    """Whether it is written as one: in braces, with "or" or with ±."""
    remark: frozenset[str] = frozenset()
    """The words of clauses without a value, as in "Yes, it is a function"."""


@lru_cache(maxsize=1024)
def read_book(text: str) -> tuple[Part, ...] | None:
    """None for an answer that is open, is prose, or has no value to compare."""
    if len(text) > MAX_LENGTH or vocabulary.NOT_AN_ANSWER.search(text):
        return None
    try:
        parts = read(text)
        for item in (item for part in parts for item in part.items):
            if len(item.words) > _MAX_WORDS:
                return None
            for node in item.values:
                _require_value(node)
    except Unreadable:
        return None
    return None if any(part.remark for part in parts) else parts


def read(text: str, trust_markup: bool = True) -> tuple[Part, ...]:
    if len(text) > MAX_LENGTH:
        raise Unreadable("too long")
    text = vocabulary.with_bearings(units.respell(normalise(text, trust_markup)))
    text = _ALL_REALS.sub("(-∞,∞)", _SET_BUILDER.sub(r"\1", text))
    text = re.sub(r"\b(sq|cu|approx|lbs?|ft|in|oz)\.(?= [a-z]|/)", r"\1", text)
    pattern = units.SPACED if trust_markup else units.ATTACHED
    return tuple(_part(part, pattern) for part in _labelled(text))


def _require_value(node: Node) -> None:
    if node.kind in ("list", "union"):
        for member in node.args:
            _require_value(member)
    else:
        next(samples(node, node))


def _labelled(text: str) -> list[str]:
    """Cuts at (a), (b) and so on, which must come in order from the start."""
    text = re.sub(r"(?i)^(?:the )?(?:final )?answers?(?: is| are)?:? ", "", text).lstrip("; ")
    parts = []
    for letter in string.ascii_lowercase:
        either = f"[{letter}{chr(ord(letter) + 0xFEE0)}]"
        label = rf"(?:^|(?<=[\s;,]))(?:[Pp]art )?(?:\({either}\):?|{letter}[.):](?=\s))"
        found = re.search(label, text)
        if not found or (letter == "a" and found.start()):
            break
        parts.append(text[: found.start()])
        text = text[found.end() :]
    return [*parts[1:], text]


def _clauses(text: str) -> Iterator[tuple[str, str]]:
    """The pieces between separators outside brackets, each with the separator before it."""
    depth, start, before = 0, 0, ""
    for match in _SEPARATOR.finditer(text + ";"):
        depth += (match[0] in "([{⟨⦃") - (match[0] in ")]}⟩⦄")
        if depth == 0 and match[0] not in ")]}⟩⦄":
            if clause := text[start : match.start()].strip():
                yield before, clause
            start, before = match.end(), match[0]
    if depth:
        raise Unreadable("unclosed bracket")


def _part(text: str, unit_pattern: re.Pattern[str]) -> Part:
    text = re.sub(r";\s*(?=[=≈])", " ", text).strip(" .;,\n")
    if text in ("<", ">", "="):
        return Part((Item(closed=text),))
    braces = re.fullmatch(r"([^⦃{]*?)(?:[=∈] ?)?(?:⦃([^⦃⦄]*)⦄|(?<!\S)\{([^{}]*,[^{}]*)\})", text)
    if braces and (not braces[1] or braces[2]):
        name = NAME.fullmatch(narrow(braces[1]).strip())
        text = f"{braces[1]}{'=' if name else ''}{braces[2] or braces[3]}"
    is_set = bool(braces) or "±" in text
    items: list[Item] = []
    remark: frozenset[str] = frozenset()
    for separator, clause in _clauses(text):
        found, words = _clause(clause, unit_pattern)
        remark |= words
        is_set |= separator == "or"
        for item in found:
            _append(items, item, separator)
    if not 0 < len(items) <= _MAX_ITEMS:
        raise Unreadable("no value, or too many")
    return Part(tuple(items), is_set, remark)


def _append(items: list[Item], item: Item, separator: str) -> None:
    """Adds an item, or joins it to the one before: `x < 1 or x > 3` is one region."""
    last = items[-1] if items else Item()
    if last.region and item.region and last.name == item.name and not item.words:
        if separator == "or":
            items[-1] = replace(last, values=(), region=regions.union(last.region + item.region))
            return
        if item.name and not item.values:
            both = regions.intersection(last.region, item.region)
            if both not in (last.region, item.region):
                items[-1] = replace(last, values=(), region=both)
                return
    items.append(item)


def _clause(text: str, unit_pattern: re.Pattern[str]) -> tuple[list[Item], frozenset[str]]:
    """The values in a clause, or else its words. Words go with the next value, or the last."""
    found: list[str] = []

    def hide(written: str) -> str:
        found.append(written)
        return chr(0xE000 + len(found) - 1)

    rounded = bool(_ABOUT.search(text))
    text = vocabulary.CLOSED.sub(lambda match: f" :¶{hide(vocabulary.closed_word(match))}: ", text)
    text = unit_pattern.sub(lambda match: _unit_mark(match, hide(match[1])), text)
    items: list[Item] = []
    words: list[str] = []
    for index, piece in enumerate(_WORD.split(text)):
        if not (piece := (piece or "").strip()):
            continue
        if index % 2:
            words.append(narrow(piece).replace(" ", ""))
            continue
        if piece[0] == "¶":
            new = [Item(closed=found[ord(piece[1]) - 0xE000])]
        else:
            new = [_item(spelling, found) for spelling in _both_signs(piece.lstrip("=≈ "))]
        items += (replace(item, words=vocabulary.content(words), rounded=rounded) for item in new)
        words = []
    if items:
        items[-1] = replace(items[-1], words=items[-1].words | vocabulary.content(words))
    return items, frozenset() if items else vocabulary.content(words)


def _unit_mark(match: re.Match[str], mark: str) -> str:
    """Degrees and percents inside a formula, as in `sin(30°)`, are left to the parser."""
    inside = re.match(r" ?[-+*/)}\],]", match.string[match.end() :])
    angle = re.search(rf"(?:{FUNCTION}) ?[\d.]+$", match.string[: match.start()])
    return match[0] if match[1] in "°%" and (inside or angle) else mark


def _both_signs(text: str) -> list[str]:
    if text.count("±") > 1 and "," in text:
        raise Unreadable("two points or four")
    upper, lower = str.maketrans("±∓", "+-"), str.maketrans("±∓", "-+")
    return list(dict.fromkeys([text.translate(upper), text.translate(lower)]))


def _item(text: str, hidden: list[str]) -> Item:
    text = re.sub(r"(?<=\d):(?=\d)", "/", text) if text.count(":") == 1 else text
    pieces = [piece.strip() for piece in SIGN.split(text.replace("∈", "="))]
    sides, signs = pieces[::2], pieces[1::2]
    marks = [ord(side[-1]) - 0xE000 if side else -1 for side in sides]
    written = {hidden[mark] for mark in marks if 0 <= mark < len(hidden)}
    if len(written) > 1:
        raise Unreadable("a conversion")
    unit = written.pop() if written else ""
    sides = [re.sub("[\ue000-\uf8ff]$", "", side) for side in sides]
    if not set(signs) <= set("=≈"):
        nodes = [parse(side) for side in sides]
        if solved := regions.from_inequality(nodes, signs):
            return Item(name=solved[0], region=solved[1], unit=unit)
        return Item(tuple(nodes), tuple(signs), unit=unit)
    name = ""
    first = re.sub(r"^\{(\w)\}", r"\1", narrow(sides[0]).replace(" ", ""))
    if signs and (NAME.fullmatch(first) or re.fullmatch(r"\(\w(?:,\w)+\)", first)):
        name, sides = (
            re.sub(r"[{}]", "", first.replace("}{", "/").removeprefix(r"\frac")),
            sides[1:],
        )
    nodes = [parse(side) for side in sides]
    if len(nodes) == 2 and not name:
        if nodes[1].kind == "symbol" and is_constant(nodes[0]):
            name, nodes = nodes[1].text, nodes[:1]
        elif not all(map(is_constant, nodes)):
            return Item(tuple(nodes), ("=",), unit=unit)
    region = regions.from_intervals(nodes[0]) if len(nodes) == 1 else None
    return Item(tuple(nodes), region=region or (), name=name, unit=unit)
