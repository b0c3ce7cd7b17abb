"""Finds an equality in a step of working that is plainly false."""

import re
from collections.abc import Iterator
from contextlib import suppress

from gates.equivalence import rounding, units
from gates.equivalence.forms import style
from gates.equivalence.notation import normalise
from gates.equivalence.syntax import parse
from gates.equivalence.tree import Node, Unreadable
from gates.equivalence.values import FAR, MP, Value, identical, is_constant, ratio, value
from gates.text.relations import Relation, relations

_MAX_STEP = 20_000
_MAX_SIDE = 400
_ROUNDED_INPUTS = 0.01
_ROUNDED_FACTOR = 0.005
_APPROXIMATION = 0.02
_SENTENCE = re.compile(r"(?<=[.?!])\s+(?=[A-Z])")
_DISOWNED = re.compile(
    r"\b(?:false|contradict\w*|impossible|absurd|never|untrue|wrong|incorrect|extraneous|fails?"
    r"|no solutions?|inconsistent|whether|mistake|remainder|mod|modulo)\b"
    r"|(?:\bnot|n't|cannot) (?:be |a |an )?"
    r"(?:true|hold|solution|possible|satisf|equal|work|on |check)"
    r"|\?|✗|\\[bp]mod|(?<![\w^_])\d+ &?(?:\\neq?|≠) -?\d",
    re.IGNORECASE,
)
# Where two calculations run down side by side, a row does not continue the end of the last.
_TWO_COLUMNS = re.compile(r"\\\\ &?=[^\\]*(?:\\[A-Za-z][^\\]*)*&=")
_SOLVING = re.compile(
    r"solv|equation|both sides|each side|\bset|intersect|\bif\b|when|suppose", re.I
)
_REWRITING = re.compile(r"expand|factor|like terms|identity|multiplying out", re.IGNORECASE)
_BEFORE_SPLITTING = [
    (r"(?<=[\d%)]) (?:of|times) (?=[-\d(])", " * "),
    # After other arithmetic in words, the sum that follows is only the tail of a side.
    (r"\b(?:plus|minus|times|by|twice|of|than) (?=[-\d(])", r"\g<0>@"),
    # A repeating or unfinished decimal would be cut at its point, so its side is made unreadable.
    (r"(?<=\d)\.(?=[\\{])|(?<=\d)(?:\.{3}|…)", "@"),
    # Cells of a matrix or table are not one formula.
    (r"&(?!\s*(?:[=≈]|\\approx))(?<![=≈]&)(?<![=≈] &)", ";"),
]
_QUANTITY = re.compile(r"(?<![\d.^])(\d+(?:\.\d+)?(?: ?\* ?10\^(?:\{-?\d+\}|\d+))?)§([^§]*)§")


def first_false(text: str) -> str | None:
    sentences = _SENTENCE.split(text[:_MAX_STEP])
    for index, sentence in enumerate(sentences):
        # A contradiction is often named only in the sentence after it.
        if _DISOWNED.search(" ".join(sentences[index : index + 2])) or _TWO_COLUMNS.search(
            sentence
        ):
            continue
        for pattern, replacement in _BEFORE_SPLITTING:
            sentence = re.sub(pattern, replacement, sentence)
        for relation in relations(sentence):
            for left, sign, right in _links(relation):
                with suppress(Unreadable):
                    if _is_false(left, sign, right, left != relation.sides[0], text):
                        return f"{left} {sign} {right}"
    return None


def _links(relation: Relation) -> Iterator[tuple[str, str, str]]:
    for left, sign, right in relation.links():
        if sign in "=≈" and max(len(left), len(right)) <= _MAX_SIDE:
            yield left, sign, right


class _Side:
    """One side, read with its units dropped and with its units converted."""

    def __init__(self, text: str) -> None:
        text = units.respell(normalise(f"${text}$" if "\\" in text else text))
        self.units: list[units.Unit] = []
        marked = units.SPACED.sub(self._mark, text)
        self.bare = parse(re.sub("§[^§]*§", " ", marked))
        scaled = re.sub("§([^§]*)§", r"(\1)", _QUANTITY.sub(r"(\1*\2)", marked))
        self.converted = parse(scaled)

    def _mark(self, match: re.Match[str]) -> str:
        if match[1] in "°%":
            return match[0]
        unit = units.unit(match[1])
        self.units.append(unit)
        digits, exponent = f"{unit.scale:.14e}".split("e")
        return f"§({digits}*10^{{{int(exponent)}}})§"


def _is_false(left_text: str, sign: str, right_text: str, in_chain: bool, step: str) -> bool:
    left, right = _Side(left_text), _Side(right_text)
    if not (is_constant(left.bare) and is_constant(right.bare)):
        return sign == "=" and _is_false_identity(left.bare, right.bare, step)
    if _may_be_a_variable(left.bare) or _may_be_a_variable(right.bare):
        return False
    if left.units and not right.units and "\\" not in left_text:
        return False  # `2 m = 6` is algebra.
    if any(unit.zero for unit in left.units + right.units):
        return False
    is_conversion = len(left.units) == len(right.units) == 1 and bool(style(left.bare))
    if is_conversion and left.units[0].dimension != right.units[0].dimension:
        return False
    # A lone `4 = 12` is the tail of something in words: "3 times 4 = 12".
    if left.bare.unsigned().kind == "number" and not (is_conversion or in_chain):
        return False
    loose = sign == "≈" or bool(left.units or right.units)
    allowed = max(_slack(left.bare, right.bare, loose), _slack(right.bare, left.bare, loose))
    if is_conversion and left.units != right.units:
        allowed = max(allowed, _ROUNDED_FACTOR)
    if sign == "≈" and not (rounding.digits(left.bare) or rounding.digits(right.bare)):
        allowed = max(allowed, _APPROXIMATION)  # No written digits say how close it is.
    pairs = [(left.converted, right.converted)]
    if not is_conversion:
        pairs += [(a, b) for a in _readings(left.bare) for b in _readings(right.bare)]
        pairs += [(left.converted, right.bare), (left.bare, right.converted)]
    return not any(_agree(value(a), value(b), allowed) for a, b in pairs)


def _may_be_a_variable(node: Node) -> bool:
    """`e` is also an eccentricity or a charge, unless it is raised to a power."""
    if node.kind == "power" and node.args[0].text == "e":
        return _may_be_a_variable(node.args[1])
    return node.text in ("e", "i", "∞") or any(map(_may_be_a_variable, node.args))


def _readings(node: Node) -> list[Node]:
    """Writers drop degree and percent signs: `sin 30 = 0.5`, `0.25 * 100 = 25%`."""
    return list(dict.fromkeys([node, _in_degrees(node), _unmarked(node)]))


def _in_degrees(node: Node) -> Node:
    node = node._replace(args=tuple(map(_in_degrees, node.args)))
    if node.text in ("sin", "cos", "tan"):
        return node._replace(args=(Node("call", node.args, "°"),))
    if node.text.startswith("arc"):
        return Node("product", (node, parse("180/π")))
    return node


def _unmarked(node: Node) -> Node:
    if node.kind == "call" and node.text in ("%", "°"):
        return node.args[0]
    return node._replace(args=tuple(map(_unmarked, node.args)))


def _slack(written: Node, other: Node, loose: bool) -> float:
    """The relative error that rounding could explain."""
    decimals = [rounding.digits(node) for node in other.walk() if "." in node.text]
    carried = any(found and len(found[0]) >= 3 for found in decimals) and not style(other)
    # Sums of decimals are exact, while products and roots are worked from rounded figures.
    carried &= loose or other.has("product", "fraction", "root", "power", "call")
    slack = _ROUNDED_INPUTS if carried else 0.0
    if shown := rounding.digits(_unmarked(written)):
        figures, place = shown
        if loose and not place:
            figures = figures.rstrip("0")
        if figures and (place or loose or decimals or other.has("root", "call", "constant")):
            slack += (1 if loose and place else 0.51) / int(figures[:30])
    return slack


def _agree(a: Value | None, b: Value | None, allowed: float) -> bool:
    if a is None or b is None:
        return True
    if allowed and not (a and b):
        return bool(abs(a - b) < _ROUNDED_INPUTS)
    return bool(abs(a - b) <= (allowed + MP.mpf(1e-13)) * max(abs(a), abs(b)))


def _is_false_identity(left: Node, right: Node, step: str) -> bool:
    """Only a rewrite can be false. An equation with the same leading term on both sides is one."""
    solving = _SOLVING.search(step) and not re.search(r"\b[Ee]xpand", step)
    if left.symbols() != right.symbols() or solving:
        return False
    if any(side.has("unknown") or side.kind == "symbol" for side in (left, right)):
        return False
    if left.has_decimals() or right.has_decimals() or identical(left, right):
        return False
    if _REWRITING.search(step) and left.kind == "sum" and ratio(left, right):
        return True
    if {left.kind, right.kind} not in ({"sum", "product"}, {"sum", "power"}):
        return False
    folded, spread = (right, left) if left.kind == "sum" else (left, right)
    if not any(arg.kind == "sum" for arg in folded.args) or any(a.has("sum") for a in spread.args):
        return False
    far = value(left, FAR), value(right, FAR)
    leading = None not in far and _agree(*far, 1e-4)
    return leading or (folded.kind == "power" and len(spread.args) >= len(left.symbols()) > 1)
