"""An answer's text as parts, each a list of items: a value with its name, unit and words."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from gates.equivalence import regions, units, vocabulary
from gates.equivalence.notation import FUNCTION, narrow, normalise
from gates.equivalence.syntax import Node, Unreadable, parse
from gates.equivalence.values import identical, is_constant, samples

_MAX_LENGTH = 1000
_MAX_ITEMS = 24
_MAX_WORDS = 5
_MAX_WORDS_WITHOUT_NUMBER = 2
SIGN = re.compile(r"([=≈<>≤≥≠])")
_NAME = re.compile(
    r"(?:Δ ?)?[^\W\d_](?:_(?:\{[^{}]*\}|\w+))?'*(?:\^\{-1\})?(?:\([^()]*\))?"
    r"|\\frac\{d(?:\^\d)?\w\}\{d\w(?:\^\d)?\}|d\w/d\w|\([fg][-+*/°]?[fg]\)\([^()]*\)"
    r"|(?:sin|cos|tan|sec|csc|cot)\(?[^\W\d_]\)?|\(\w(?:_\{*\w+\}*)?(?:,\w(?:_\{*\w+\}*)?)+\)"
    r"|\\(?:i+nt|oint|lim|sum|frac\{d\}\{d\w\}).*"
)
_WORD = re.compile(
    rf"(?<![\w\\^])(?!(?:{FUNCTION})[a-z]?(?![A-Za-z]))"
    r"([xyzｘｙｚ] ?- ?(?:intercept|axis)s?|(?=[A-Za-z]*[aeiou])[A-Za-z]{3,}(?:[-'][a-z]+)*"
    r"|(?i:is|of|to|at|in|on|by|as|it|be|an|so|we|he|no|up|do)|[aAI](?= [a-z]{3})"
    r"|GCF|LC[MD])(?![\w^])"
    r"|:(?!\d)|(?<!\d):"
)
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
# Units and closed words are hidden behind private-use characters while a clause is cut up.
_FIRST_MARK = 0xE000
_OUR_MARKS = re.compile("[¶\ue000-\uf8ff]")
_RESTATED = re.compile(r"(?<=[\ue000-\uf8ff]) \(≈? ?([^()]*[\ue000-\uf8ff])\)$")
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
    formulas: tuple[Node, ...] = ()
    """Working between the name and the value."""
    restated: "Item | None" = None
    """The value again in another unit, as in `0.25 m = 25 cm`."""
    is_premise: bool = False
    """A formula from which the next item follows."""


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
    if len(text) > _MAX_LENGTH or _OUR_MARKS.search(text):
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
        name = _name(braces[1])
        text = f"{braces[1]}{'=' if name else ''}{braces[2] or braces[3]}"
    has_or = False
    items: list[Item] = []
    remark: frozenset[str] = frozenset()
    for separator, clause in _clauses(text):
        found, words = _clause(clause, unit_pattern)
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


def _clause(text: str, unit_pattern: re.Pattern[str]) -> tuple[list[Item], frozenset[str]]:
    """The values in a clause, or else its words. Words go with the next value, or the last."""
    if len(re.findall(r"\bnot\b", text, re.IGNORECASE)) > 1:
        raise Unreadable("a double negation")
    found: list[str] = []

    def hide(written: str) -> str:
        found.append(written)
        return chr(_FIRST_MARK + len(found) - 1)

    rounded = bool(_ABOUT.search(text))
    text = vocabulary.CLOSED.sub(lambda match: f" :¶{hide(vocabulary.closed_word(match))}: ", text)
    text = unit_pattern.sub(lambda match: _unit_mark(match, hide(match[1])), text)
    text = _RESTATED.sub(r" ≈ \1", text)
    items: list[Item] = []
    words: list[str] = []
    for index, piece in enumerate(_WORD.split(text)):
        if not (piece := (piece or "").strip()):
            continue
        if index % 2:
            words.append(narrow(piece).replace(" ", ""))
            continue
        if piece[0] == "¶":
            new = [Item(closed=found[ord(piece[1]) - _FIRST_MARK])]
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
    if re.fullmatch("[A-Z]{2,}", text):
        return Item(closed=text)  # Outside maths, "SE" is an abbreviation, and "ES" another.
    text = re.sub(r"(?<=\d):(?=\d)", "/", text) if text.count(":") == 1 else text
    pieces = [piece.strip() for piece in SIGN.split(text.replace("∈", "="))]
    sides, signs = pieces[::2], pieces[1::2]
    marks = [ord(side[-1]) - _FIRST_MARK if side else -1 for side in sides]
    written = [hidden[mark] if 0 <= mark < len(hidden) else "" for mark in marks]
    unit = next(filter(None, written), "")
    sides = [side[:-1] + _OUR_MARKS.sub("", side[-1:]) for side in sides]
    restated = None
    if written[-1] not in ("", unit) and written[-2] == unit and set(signs) <= set("=≈"):
        restated = Item((parse(sides.pop()),), unit=written.pop())
        signs.pop()
    if set(written) - {"", unit}:
        raise Unreadable("several units")
    if not set(signs) <= set("=≈"):
        nodes = [parse(side) for side in sides]
        if solved := regions.from_inequality(nodes, signs):
            return Item(name=solved[0], region=solved[1], unit=unit)
        return Item(tuple(nodes), tuple(signs), unit=unit)
    name = _name(sides[0]) if signs else ""
    nodes = [parse(side) for side in sides[bool(name) :]]
    formulas = tuple(node for node in nodes if name and _is_formula(node, nodes[-1]))
    nodes = [node for node in nodes if node not in formulas]
    if len(nodes) == 2 and not name:
        if nodes[1].kind == "symbol" and is_constant(nodes[0]):
            name, nodes = nodes[1].text, nodes[:1]
        elif not (restated or all(map(is_constant, nodes))):
            return Item(tuple(nodes), ("=",), unit=unit)
    region = regions.from_intervals(nodes[0]) if len(nodes) == 1 else None
    item = Item(tuple(nodes), region=region or (), name=name, unit=unit)
    return replace(item, formulas=formulas, restated=restated)


def _is_formula(node: Node, result: Node) -> bool:
    """In `a = F/m = 2` the middle is working. In `a = 3b = 2` it is a second claim."""
    return len(node.symbols()) > 1 and not node.symbols() <= result.symbols()


def _name(side: str) -> str:
    """The left side, if it only names the value: `v_0`, `f'(2)`, `dy/dx`, an integral."""
    side = re.sub(r"^\{(\w)\}", r"\1", narrow(side).replace(" ", ""))
    if not _NAME.fullmatch(side):
        return ""
    return re.sub(r"[{}]", "", side.replace("}{", "/").removeprefix(r"\frac"))
