"""Reads a short answer as parts, each a list of values with their names, units and words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from gates.equivalence import regions, units
from gates.equivalence.values import digits, identical, is_constant, samples
from schemas.formula import Node, Unreadable, parse
from schemas.maths import CHINESE, SIGN
from schemas.notation import FUNCTION, narrow, normalise

UNLABELLED = -1
_MAX_LENGTH = 1000
_MAX_ITEMS = 24
_LABELS = [ascii_lowercase, [str(n) for n in range(1, 13)], ["i", "ii", "iii", "iv", "v", "vi"]]
_PUNCTUATION = [
    (r"[①-⑳]", r" (\g<0>) "),
    ("[，、]", ", "),
    ("[。；]", "; "),
    (r"[⑴-⒇]", r" \g<0> "),
]
_PHRASES = [
    (r"(?i)^(?:(?:the )?(?:final )?answers?(?: is| are)?:? |答案?:)", ""),
    ("或者?", " or "),
    ("[和且]", " and "),
    (r"\b[DＤ] ?:(.*?)\b[RＲ] ?:", r"domain:\1range:"),
    (r"[⦃{] ?[^\W\d] ?(?:∈ ?\(-∞,∞\) ?)?[|:]([^⦄]*)[⦄}]", r"\1"),
    (r"(?i)all real(?: number)?s? (?:except|but|other than) (?:[xｘ] ?= ?)?", "x≠"),
    (r"(?i)all real(?: number)?s?\b|全体实数", "(-∞,∞)"),
    (r"\b(sq|cu|approx|lbs?|ft|in|oz)\.(?= [a-z]|[/,])", r"\1"),
    (r"(?<![^\s=])(?<![\w)] )<([^<>=]*,[^<>=]*)>", r"⟨\1⟩"),
    (rf" \(([A-Za-z]{{2}}[A-Za-z ]*|[{CHINESE}]+)\)", r" \1"),
]
# Answers in a word, by their spellings. The members of a group exclude one another.
_GROUPS = [
    {"yes": "^yes|^是的?$", "no": "^no$|^否$|^不是$"},
    {"true": "true|^正确$", "false": "false|^错误$"},
    {"converges": "converge(?:s|nt)?|收敛", "diverges": "diverge(?:s|nt)?|发散"},
    {word: word for word in ("even", "odd", "neither")},
    {word: word for word in ("ellipse", "parabola", "hyperbola")},
    {word: word for word in ("parallel", "perpendicular")},
    {"no solution": "no solutions?|(?:the )?empty set|∅|无解"},
    {"does not exist": "does(?: not|n't) exist|DNE|不存在"},
    {"undefined": "undefined|not defined"},
]
RIVALS = {word: set(group) - {word} for group in _GROUPS for word in group}
_SPELLINGS = "|".join(f"({each})" for group in _GROUPS for each in group.values())
_CLOSED = re.compile(rf"(?<![A-Za-z-])(?:{_SPELLINGS})(?![A-Za-z-])", re.IGNORECASE)
_OPENING = re.compile(r"(?i)(yes|no|是的?|不是|否) ?[,.:;] ?(?=\S)")
_OPEN_ENDED = re.compile(
    r"(?i)\b(?:vary|varies|proof|figure|example|sample|possible|such|any|etc)\b|例如|不唯一"
)
_SEPARATOR = re.compile(r"[(\[{⟨⦃]|[)\]}⟩⦄]|[,;\n⇒]|\.(?=\s|$)|\b(?:and|or)\b")
_NAME = re.compile(
    r"(?:Δ ?)?[^\W\d_](?:_(?:\{[^{}]*\}|\w+))?'*(?:\^\{-1\})?(?:\([^()]*\))?"
    r"|\\frac\{d(?:\^\d)?\w\}\{d\w(?:\^\d)?\}|d\w/d\w|"
    r"\\frac\{\\partial\w\}\{\\partial\w\}|\([fg][-+*/°]?[fg]\)\([^()]*\)"
    r"|(?:sin|cos|tan|sec|csc|cot)\(?[^\W\d_]\)?|\(\w(?:_\{*\w+\}*)?(?:,\w(?:_\{*\w+\}*)?)+\)"
    r"|\\(?:i+nt|oint|lim|sum|frac\{d\}\{d\w\}).*"
)
_WORD = re.compile(
    rf"((?<![A-Za-z\d_\\^])(?!(?:{FUNCTION})[a-z]?(?![A-Za-z]))"
    r"(?:[xyzｘｙｚ] ?- ?(?:intercept|axis)s?|(?=[A-Za-z]*[aeiou])[A-Za-z]{3,}(?:[-'][a-z]+)*"
    r"|(?i:is|of|to|at|in|on|by|as|it|be|an|so|we|he|no|up|do)|[aAI](?= [a-z]{3})"
    rf"|GCF|LC[MD])(?![\w^])|[{CHINESE}])|:(?!\d)|(?<!\d):"
)
# Units and closed words are hidden behind private-use characters while a clause is cut up.
_FIRST_MARK = 0xE000
_MARKS = re.compile("[¶\ue000-\uf8ff]")
_RESTATED = re.compile(r"(?<=[\ue000-\uf8ff]) ?\(≈? ?([^()]*[\ue000-\uf8ff])\)$")


class Quantity(NamedTuple):
    value: Node
    unit: str = ""


@dataclass(frozen=True)
class Item:
    spellings: tuple[Quantity, ...] = ()
    """One value, as in `1/4 m = 25 cm`, or the sides of a relation."""
    signs: tuple[str, ...] = ()
    """Empty unless the item is an unsolved equation or inequality."""
    region: regions.Region = ()
    closed: str = ""
    name: str = ""
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class Part:
    text: str
    items: tuple[Item, ...] = ()
    """Empty if the part cannot be read."""
    opening: str = ""
    """The "yes" or "no" that it is, or starts with."""
    is_set: bool = False
    """Whether it is written as one: in braces, with "or" or with ±."""
    has_or: bool = False


@lru_cache(maxsize=1024)
def read(text: str, trust_markup: bool = True) -> dict[int, Part]:
    """The parts by their place: (b), (2) and (ii) are all 1."""
    if len(text) > _MAX_LENGTH or _MARKS.search(text) or _OPEN_ENDED.search(text):
        raise Unreadable("too long, not text, or one answer of many")
    for pattern, replacement in _PUNCTUATION:
        text = re.sub(pattern, replacement, text)
    text = units.respell(normalise(text, trust_markup))
    for pattern, replacement in _PHRASES:
        text = re.sub(pattern, replacement, text)
    unit_pattern = units.SPACED if trust_markup else units.ATTACHED
    return {
        place: _part(part, unit_pattern) for place, part in _labelled(text.lstrip("; ")).items()
    }


def _labelled(text: str) -> dict[int, str]:
    """Cuts at labels that come in order. It opens with (b) where part (a) was a picture."""
    for labels in _LABELS:
        parts: dict[int, str] = {}
        rest = text
        for place, label in enumerate(labels):
            mark = rf"(?:(?<![A-Za-z'])\({label}\):?|(?<![^\s;,])(?:Part )?{label}[.):](?=\s))"
            found = re.search(mark, narrow(rest) if len(narrow(rest)) == len(rest) else rest)
            if found and parts:
                parts[place - 1] = rest[: found.start()]
            elif parts:
                break
            elif not found or found.start() or (place and not rest[found.end() :][:1].isspace()):
                continue
            parts[place] = rest = rest[found.end() :]
        # `(2)(3)` and "5. That is all" open with no label.
        if len(parts) > 1 or (parts and labels is ascii_lowercase):
            return parts
    return {UNLABELLED: text}


def _part(text: str, unit_pattern: re.Pattern[str]) -> Part:
    text = re.sub(r";\s*(?=[=≈])", " ", text).strip(" .;,\n")
    opens = _OPENING.match(text)
    word = _CLOSED.fullmatch(opens[1] if opens else text)
    opening = _closed_word(word) if word and _closed_word(word) in ("yes", "no") else ""
    body = text[opens.end() :] if opens else text
    braces = re.fullmatch(r"([^⦃{]*?)(?:[=∈] ?)?(?:⦃([^⦃⦄]*)⦄|(?<!\S)\{([^{}]*,[^{}]*)\})", body)
    if braces and (not braces[1] or braces[2]):
        body = f"{braces[1]}{'=' if _name(braces[1]) else ''}{braces[2] or braces[3]}"
    try:
        items, has_or = _items(body, unit_pattern)
    except Unreadable:
        return Part(text, opening=opening)
    return Part(text, items, opening, has_or or bool(braces) or "±" in text, has_or)


def _items(text: str, unit_pattern: re.Pattern[str]) -> tuple[tuple[Item, ...], bool]:
    items: list[Item] = []
    has_or = False
    waiting: list[str] = []
    for separator, clause in _clauses(text):
        found, words = _clause(clause, unit_pattern)
        # A clause of words alone, as in "45 N, up", goes with its neighbour.
        if items and not found:
            items[-1] = replace(items[-1], words=(*items[-1].words, *words))
        elif not found:
            waiting += words
        for item in found:
            if joined := items and _joined(items[-1], item, separator):
                items[-1] = joined
            else:
                has_or |= separator == "or"
                items.append(replace(item, words=(*waiting, *item.words)))
                waiting = []
    if len(items) > _MAX_ITEMS:
        raise Unreadable("too many values")
    return tuple(items), has_or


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


def _joined(last: Item, item: Item, separator: str) -> Item | None:
    """The two as one, if they are: `x < 1 or x > 3`, `3/4 or 0.75`."""
    if item.words or item.name not in (last.name, "") or last.signs or item.signs:
        return None
    if last.region and item.region:
        if item.name != last.name or (item.spellings and not regions.is_unbounded(item.region)):
            return None
        if separator == "or":
            return replace(last, spellings=(), region=regions.union(last.region + item.region))
        if item.spellings:
            return None
        both = regions.intersection(last.region, item.region)
        return None if both in (last.region, item.region) else replace(last, region=both)
    if separator != "or" or not (last.spellings and item.spellings):
        return None
    a, b = last.spellings[-1], item.spellings[0]
    if a.value.has("list") or b.value.has("list") or a.unit != b.unit:
        return None
    same = identical(a.value, b.value)
    if (written := digits(b.value)) and written[1] < -1 and is_constant(a.value):
        same = any(abs(x - y) <= 10.0 ** written[1] / 2 for x, y in samples(a.value, b.value))
    return replace(last, spellings=last.spellings + item.spellings) if same else None


def _clause(text: str, unit_pattern: re.Pattern[str]) -> tuple[list[Item], list[str]]:
    """The values in a clause, or else its words. Words go with the next value, or the last."""
    hidden: list[str] = []

    def hide(written: str) -> str:
        hidden.append(written)
        return chr(_FIRST_MARK + len(hidden) - 1)

    text = _CLOSED.sub(lambda match: f" :¶{hide(_closed_word(match))}: ", text)
    text = unit_pattern.sub(lambda match: hide(match[1]) if _is_unit(match) else match[0], text)
    items: list[Item] = []
    words: list[str] = []
    for index, piece in enumerate(_WORD.split(_RESTATED.sub(r" ≈ \1", text))):
        if not (piece := (piece or "").strip()):
            continue
        if index % 2:
            words.append(narrow(piece).replace(" ", "").lower())
            continue
        if piece[0] == "¶":
            new = [Item(closed=hidden[ord(piece[1]) - _FIRST_MARK])]
        else:
            new = [_item(spelling, hidden) for spelling in _both_signs(piece.lstrip("=≈ "))]
        items += (replace(item, words=tuple(words)) for item in new)
        words = []
    if items:
        items[-1] = replace(items[-1], words=(*items[-1].words, *words))
    return items, words


def _closed_word(match: re.Match[str]) -> str:
    return list(RIVALS)[(match.lastindex or 1) - 1]


def _is_unit(match: re.Match[str]) -> bool:
    """Degrees and percents inside a formula, as in `sin(30°)`, are left to the parser."""
    inside = re.match(r" ?[-+*/)}\],]", match.string[match.end() :])
    angle = re.search(rf"(?:{FUNCTION}) ?[\d.]+$", match.string[: match.start()])
    return not (match[1] in "°%" and (inside or angle))


def _both_signs(text: str) -> list[str]:
    if text.count("±") > 1 and "," in text:
        raise Unreadable("two points or four")
    upper, lower = str.maketrans("±∓", "+-"), str.maketrans("±∓", "-+")
    return list(dict.fromkeys([text.translate(upper), text.translate(lower)]))


def _item(text: str, hidden: list[str]) -> Item:
    if re.fullmatch("[A-Z]+", text):
        return Item(closed=text)  # Outside maths, "B" is a choice and "SE" an abbreviation.
    pieces = [piece.strip() for piece in SIGN.split(text.replace("∈", "="))]
    sides, signs = pieces[::2], pieces[1::2]
    is_equality = set(signs) <= set("=≈")
    name = _name(sides[0]) if signs and is_equality else ""
    found = [_quantity(side, hidden) for side in sides[bool(name) :]]
    nodes = [each.value for each in found]
    if not is_equality:
        solved = not any(each.unit for each in found) and regions.from_inequality(nodes, signs)
        return (
            Item(name=solved[0], region=solved[1]) if solved else Item(tuple(found), tuple(signs))
        )
    if len(nodes) == 2 and not name and nodes[1].kind == "symbol" and is_constant(nodes[0]):
        name, found = nodes[1].text, found[:1]
    elif len(nodes) > 1 and not name and not all(map(is_constant, nodes)):
        return Item(tuple(found), tuple(signs))
    # In `a = F/m = 2 = 2.0 m/s^2` the formula is working, and the unit serves both numbers.
    last = found[-1]
    kept = [each for each in found if each.value.symbols() <= last.value.symbols()]
    spellings = tuple(each._replace(unit=each.unit or last.unit) for each in kept)
    if last.unit in ("%", "°"):
        spellings = tuple(kept)
    region = regions.from_intervals(last.value) if len(kept) == 1 and not last.unit else None
    return Item(spellings, region=region or (), name=name)


def _quantity(side: str, hidden: list[str]) -> Quantity:
    unit = hidden[ord(side[-1]) - _FIRST_MARK] if _MARKS.match(side[-1:]) else ""
    return Quantity(parse(side[:-1] if unit else side), unit)


def _name(side: str) -> str:
    """The left side, if it only names the value: `v_0`, `f'(2)`, `dy/dx`, an integral."""
    side = re.sub(r"^\{(\w)\}", r"\1", narrow(side).replace(" ", ""))
    if not _NAME.fullmatch(side):
        return ""
    return re.sub(r"[{}]", "", side.replace("}{", "/").removeprefix(r"\frac"))
