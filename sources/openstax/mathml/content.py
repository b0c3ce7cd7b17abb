"""Rewrites content MathML, which says what a formula means, as presentation MathML."""

from copy import deepcopy
from typing import NamedTuple

from lxml import etree

from sources.openstax.cnxml import Element, name_of
from sources.openstax.mathml.tree import children
from sources.textbook.atoms import MathError
from sources.textbook.symbols import FUNCTIONS

# How tightly a form binds. An operand that binds less tightly than its place needs gets brackets.
_LOGIC, _RELATION, _SUM, _PRODUCT, _POWER, _WHOLE = range(6)


def _pairs(entries: str) -> dict[str, str]:
    words = entries.split()
    return dict(zip(words[::2], words[1::2], strict=True))


_INFIX = {
    name: (sign, level)
    for level, entries in {
        _LOGIC: "and ∧  or ∨  xor ⊻  implies ⇒",
        _RELATION: """eq =  neq ≠  lt <  gt >  leq ≤  geq ≥  approx ≈  equivalent ≡  tendsto →
            in ∈  notin ∉  subset ⊆  prsubset ⊂  notsubset ⊈  notprsubset ⊄  factorof ∣""",
        _SUM: "plus +  minus −  union ∪  intersect ∩  setdiff ∖",
        _PRODUCT: """times ⋅  scalarproduct ⋅  vectorproduct ×  cartesianproduct ×  outerproduct ⊗
            compose ∘""",
    }.items()
    for name, sign in _pairs(entries).items()
}
_CONSTANTS = _pairs("""pi π  exponentiale e  imaginaryi i  infinity ∞  emptyset ∅  eulergamma γ
    reals ℝ  integers ℤ  rationals ℚ  naturalnumbers ℕ  complexes ℂ  true true  false false""")
_FUNCTIONS = {name: name for name in FUNCTIONS} | _pairs(
    "determinant det  divergence div  real Re  imaginary Im"
)
_BRACKETS = _pairs("abs ||  card ||  floor ⌊⌋  ceiling ⌈⌉  set {}  list ()  vector ()")
_CLOSURES = _pairs("closed []  open ()  open-closed (]  closed-open [)")
_LARGE = _pairs("int ∫  sum ∑  product ∏  limit lim")
_QUALIFIERS = frozenset(
    {"bvar", "lowlimit", "uplimit", "degree", "logbase", "condition", "domainofapplication"}
)

CONTENT_TAGS = frozenset(
    {"apply", "reln", "ci", "cn", "csymbol", "interval", "set", "list", "vector", "matrix"}
    | {"piecewise", *_CONSTANTS}
)


class _Form(NamedTuple):
    element: Element
    level: int = _WHOLE


def to_presentation(element: Element) -> Element:
    return _form(element).element


def _node(tag: str, *parts: Element | str) -> Element:
    node = etree.Element(tag)
    for part in parts:
        if isinstance(part, str):
            etree.SubElement(node, "mi").text = part
        else:
            node.append(part)
    return node


def _operand(element: Element, level: int) -> Element:
    form = _form(element)
    return form.element if form.level >= level else _node("mrow", "(", form.element, ")")


def _listed(elements: list[Element], brackets: str) -> Element:
    fenced = _node("mfenced", *map(to_presentation, elements))
    fenced.attrib.update({"open": brackets[0], "close": brackets[1]})
    return fenced


def _form(element: Element) -> _Form:
    name = name_of(element)
    if name in ("ci", "cn", "csymbol"):
        return _token(element)
    if name in _CONSTANTS:
        return _Form(_node("mrow", _CONSTANTS[name]))
    parts = children(element)
    match name:
        case "apply" | "reln" if parts:
            return _application(parts[0], parts[1:])
        case "fn" | "semantics" if parts:
            return _form(parts[0])
        case "interval" if element.get("closure", "closed") in _CLOSURES:
            return _Form(_listed(parts, _CLOSURES[element.get("closure", "closed")]))
        case "set" | "list" | "vector":
            return _Form(_listed(parts, _BRACKETS[name]))
        case "matrix":
            rows = (_node("mtr", *map(to_presentation, children(row))) for row in parts)
            return _Form(_node("mrow", "(", _node("mtable", *rows), ")"))
        case "piecewise":
            return _Form(_node("mrow", "{", _node("mtable", *map(_piece, parts))), _LOGIC)
    raise MathError(f"<{name}> is not supported here")


def _token(element: Element) -> _Form:
    content = (element.text or "").strip()
    if element.get("base", "10") != "10":
        return _Form(_node("msub", content, element.get("base", "")), _POWER)
    if len(element) == 1 and name_of(element[0]) == "sep":
        second = (element[0].tail or "").strip()
        match element.get("type"):
            case "rational":
                return _Form(_node("mfrac", content, second), _POWER)
            case "e-notation":
                return _Form(_node("mrow", content, "×", _node("msup", "10", second)), _SUM)
            case "complex-cartesian":
                return _Form(_node("mrow", content, "+", second, "i"), _SUM)
    row = _node("mrow", content, *map(deepcopy, element))
    if element.get("type") == "vector":
        row[0].set("mathvariant", "bold")
    return _Form(row, _SUM if content.startswith(("-", "−")) else _WHOLE)


def _piece(piece: Element) -> Element:
    value, *conditions = map(to_presentation, children(piece) or [piece])
    return _node("mtr", value, *(conditions or [_node("mrow", "otherwise")]))


def _application(head: Element, parts: list[Element]) -> _Form:
    operands = [part for part in parts if name_of(part) not in _QUALIFIERS]
    qualifiers = [part for part in parts if name_of(part) in _QUALIFIERS]
    form = _operation(head, operands, qualifiers)
    if qualifiers:
        raise MathError(f"<{name_of(qualifiers[0])}> is not supported in <{name_of(head)}>")
    return form


def _take(qualifiers: list[Element], name: str) -> list[Element]:
    """Removes one qualifier from the list, so that any left over can be reported."""
    for qualifier in qualifiers:
        if name_of(qualifier) == name:
            qualifiers.remove(qualifier)
            return children(qualifier)
    return []


def _row(elements: list[Element]) -> Element:
    return _node("mrow", *map(to_presentation, elements))


def _operation(head: Element, operands: list[Element], qualifiers: list[Element]) -> _Form:
    name = name_of(head)
    match name, operands:
        case "minus" | "plus" | "not", [only]:
            sign = {"minus": "−", "plus": "+", "not": "¬"}[name]
            return _Form(_node("mrow", sign, _operand(only, _PRODUCT)), _SUM)
        case _, [_, _, *_] if name in _INFIX:
            return _infix(head, operands)
        case "divide", [above, below]:
            return _Form(_node("mfrac", _row([above]), _row([below])), _POWER)
        case "power", [base, exponent]:
            return _Form(_node("msup", _operand(base, _WHOLE), _row([exponent])), _POWER)
        case "exp", [exponent]:
            return _Form(_node("msup", "e", _row([exponent])), _POWER)
        case "inverse" | "transpose", [base]:
            mark = "−1" if name == "inverse" else "T"
            return _Form(_node("msup", _operand(base, _WHOLE), mark), _POWER)
        case "root", [_]:
            return _Form(_node("mroot", _row(operands), _row(_take(qualifiers, "degree"))), _POWER)
        case "factorial", [only]:
            return _Form(_node("mrow", _operand(only, _WHOLE), "!"), _POWER)
        case "conjugate" | "mean", [_]:
            return _Form(_node("mover", _row(operands), "¯"))
        case "abs" | "card" | "floor" | "ceiling", [_]:
            return _Form(_listed(operands, _BRACKETS[name]))
        case "diff" | "partialdiff", [only]:
            return _derivative("d" if name == "diff" else "∂", only, qualifiers)
        case _, [only] if name in _LARGE:
            return _large(name, only, qualifiers)
        case _ if name in _FUNCTIONS:
            function = _node("msub", _FUNCTIONS[name], _row(_take(qualifiers, "logbase")))
        case _:
            function = _operand(head, _POWER)
    return _Form(_node("mrow", function, _listed(operands, "()")), _POWER)


def _infix(head: Element, operands: list[Element]) -> _Form:
    name = name_of(head)
    sign, level = _INFIX[name]
    # Only a sum or a product may run on without brackets: a - (b - c) needs them.
    first = level if name in ("plus", "minus", "times") else level + 1
    row = _node("mrow", _operand(operands[0], first))
    for operand in operands[1:]:
        shown = _operand(operand, level if name == "times" else level + 1)
        is_variable = name_of(operand) == "ci"
        row.append(shown if name == "times" and is_variable else _node("mrow", sign, shown))
    if side := {"above": "+", "below": "−"}.get(head.get("type", "")):
        row = _node("msup", row, side)
    return _Form(row, level)


def _derivative(letter: str, function: Element, qualifiers: list[Element]) -> _Form:
    below = _node("mrow")
    orders: list[list[Element]] = []
    while bound := _take(qualifiers, "bvar"):
        orders.append(_take(bound, "degree"))
        below.append(_node("mrow", letter, _node("msup", _row(bound), _row(orders[-1]))))
    if not orders:
        return _Form(_node("mrow", _operand(function, _WHOLE), "′"), _POWER)
    order = _row(_take(qualifiers, "degree") or (orders[0] if len(orders) == 1 else []))
    if len(orders) > 1 and not len(order):
        if any(orders):
            raise MathError("a mixed derivative does not give its total degree")
        order = _node("mrow", str(len(orders)))
    operator = _node("mfrac", _node("msup", letter, order), below)
    return _Form(_node("mrow", operator, _operand(function, _POWER)), _SUM)


def _large(name: str, body: Element, qualifiers: list[Element]) -> _Form:
    variable = _take(qualifiers, "bvar")
    lower = _take(qualifiers, "lowlimit")
    below = _row(
        lower or _take(qualifiers, "condition") or _take(qualifiers, "domainofapplication")
    )
    if name != "int" and variable and (lower or not len(below)):
        link = ["→" if name == "limit" else "="] if lower else []
        below = _node("mrow", _row(variable), *link, below)
    operator = _node("munderover", _LARGE[name], below, _row(_take(qualifiers, "uplimit")))
    row = _node("mrow", operator, _operand(body, _PRODUCT))
    if name == "int" and variable:
        row.append(_node("mrow", "\u2009", "d", _row(variable)))
    return _Form(row, _SUM)
