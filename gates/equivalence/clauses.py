"""One clause of an answer as items: each a value with its name, unit and words."""

import re
from dataclasses import dataclass, replace

from gates.equivalence import regions, vocabulary
from gates.equivalence.values import is_constant
from schemas.formula import Node, Unreadable, parse
from schemas.notation import FUNCTION, narrow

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
# Units and closed words are hidden behind private-use characters while a clause is cut up.
_FIRST_MARK = 0xE000
MARKS = re.compile("[¶\ue000-\uf8ff]")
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


def read_clause(text: str, unit_pattern: re.Pattern[str]) -> tuple[list[Item], frozenset[str]]:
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
    sides = [side[:-1] + MARKS.sub("", side[-1:]) for side in sides]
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
    name = name_of(sides[0]) if signs else ""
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


def name_of(side: str) -> str:
    """The left side, if it only names the value: `v_0`, `f'(2)`, `dy/dx`, an integral."""
    side = re.sub(r"^\{(\w)\}", r"\1", narrow(side).replace(" ", ""))
    if not _NAME.fullmatch(side):
        return ""
    return re.sub(r"[{}]", "", side.replace("}{", "/").removeprefix(r"\frac"))
