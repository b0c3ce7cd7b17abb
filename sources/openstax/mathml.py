"""MathML in, the LaTeX that a person would write out.

The tree is flattened into a row of atoms, because its grouping says little: a number may be split
over three elements, and an exponent may sit on a closing bracket alone.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import zip_longest
from typing import TypeVar

from lxml.etree import _Element as Element

from sources.openstax.latex_atoms import (
    FUNCTION,
    RELATION,
    SCRIPT,
    SPACE,
    SYMBOL,
    TABLE,
    Atom,
    MathError,
    Table,
    command,
    finish,
    text,
)
from sources.openstax.latex_layout import trimmed, write
from sources.openstax.latex_row import WIDE
from sources.openstax.latex_tokens import BLANK, WORD_SPACE, script_group, token_atoms
from sources.openstax.symbols import ATOMS, DEGREE, FUNCTIONS, OVER_ACCENTS, UNDER_ACCENTS

__all__ = ["MathError", "is_display", "to_latex"]

T = TypeVar("T")
Handler = Callable[[Element, str, list[Atom]], None]

_NAMESPACE = "{http://www.w3.org/1998/Math/MathML}"
_LINE_BREAK = Atom(SPACE, "", width=WIDE)
_LENGTH = re.compile(r"\s*([0-9]*\.?[0-9]+)\s*([a-z]*)")
_EM = {"em": 1.0, "ex": 0.45, "pt": 0.1, "px": 0.06, "in": 7.2, "cm": 2.8, "mm": 0.28}
_RULES = {"solid": "|", "dashed": ":"}
_ARROWS = {
    ATOMS[arrow].tex: name
    for arrows, name in {
        "→⟶": "xrightarrow",
        "←⟵": "xleftarrow",
        "⇌": "xrightleftharpoons",
    }.items()
    for arrow in arrows
}
_LIMIT_NAMES = {text(name): Atom(FUNCTION, tex) for name, tex in FUNCTIONS.items()}
_ENCLOSURES = {
    "updiagonalstrike": r"\cancel{%s}",
    "updiagonalarrow": r"\cancel{%s}",
    "horizontalstrike": r"\cancel{%s}",
    "verticalstrike": r"\cancel{%s}",
    "downdiagonalstrike": r"\bcancel{%s}",
    "box": r"\boxed{%s}",
    "roundedbox": r"\boxed{%s}",
    "circle": r"\boxed{%s}",
    "longdiv": r"\overline{)%s}",
    "radical": r"\sqrt{%s}",
    "top": r"\overline{%s}",
    "bottom": r"\underline{%s}",
    "left": r"\left|%s\right.",
    "right": r"\left.%s\right|",
    "actuarial": r"\overline{\left.%s\right|}",
    "madruwb": r"\underline{\left.%s\right|}",
}


def to_latex(math: Element) -> str:
    """One line of LaTeX without dollar signs; empty if the formula holds only spacing."""
    atoms: list[Atom] = []
    try:
        _row(math, "", atoms)
        return finish(write(atoms))
    except RecursionError:
        raise MathError("the formula is nested too deeply") from None


def is_display(latex: str) -> bool:
    """Whether the formula holds an environment, and so needs `$$`."""
    return "\\begin{" in latex


def _add(elements: Iterable[Element], font: str, out: list[Atom]) -> None:
    """Appends the atoms of some sibling elements. This loop is most of the running time."""
    for element in elements:
        tag = element.tag
        if token := _TOKENS.get(tag):
            if len(element):
                _mixed_token(element, token, font, out)
            elif content := element.text:
                out += token_atoms(token, content, _font(element, font) if element.keys() else font)
        else:
            _HANDLERS.get(tag, _other)(element, font, out)
        if (tail := element.tail) and not tail.isspace():
            out += token_atoms("mtext", tail, font)


def _row(element: Element, font: str, out: list[Atom]) -> None:
    if (content := element.text) and not content.isspace():
        out += token_atoms("mtext", content, font)
    _add(element, font, out)


def _inside(element: Element, font: str) -> list[Atom]:
    atoms: list[Atom] = []
    _row(element, font, atoms)
    return atoms


def _arguments(element: Element, font: str, count: int = 0) -> list[list[Atom]]:
    """The atoms of each child. With `count`, there must be exactly that many children."""
    arguments = []
    for child in _children(element):
        atoms: list[Atom] = []
        _add((child,), font, atoms)
        arguments.append(atoms)
    if count and len(arguments) != count:
        raise MathError(f"<{_name(element)}> has {len(arguments)} parts, not {count}")
    return arguments


def _children(element: Element) -> list[Element]:
    """The children of an element in which loose text has no meaning."""
    children = []
    loose = element.text or ""
    for child in element:
        loose += child.tail or ""
        if isinstance(child.tag, str):
            children.append(child)
    if loose and not loose.isspace():
        raise MathError(f"<{_name(element)}> holds loose text: {loose.strip()!r}")
    return children


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _font(element: Element, inherited: str) -> str:
    if variant := element.get("mathvariant"):
        return variant
    if element.get("fontweight") == "bold":
        return "bold"
    return element.get("fontstyle") or inherited


def _mixed_token(element: Element, token: str, font: str, out: list[Atom]) -> None:
    font = _font(element, font)
    out += token_atoms(token, element.text or "", font)
    _add(element, font, out)


def _other(element: Element, font: str, out: list[Atom]) -> None:
    if isinstance(element.tag, str):  # Comments have no string tag, and no content.
        raise MathError(f"<{_name(element)}> is not supported")


def _nothing(element: Element, font: str, out: list[Atom]) -> None:
    """For marks that steer layout and print nothing."""


def _style(element: Element, font: str, out: list[Atom]) -> None:
    _row(element, _font(element, font), out)


def _first_child(element: Element, font: str, out: list[Atom]) -> None:
    """Later children are other views of the same formula, such as StarMath source."""
    children = _children(element)
    shown = [child for child in children if not _name(child).startswith("annotation")]
    if not shown and any("".join(map(str, child.itertext())).strip() for child in children):
        raise MathError("the formula has only an annotation")
    _add(shown if _name(element) == "semantics" else shown[:1], font, out)


def _glyph(element: Element, font: str, out: list[Atom]) -> None:
    if not (description := element.get("alt")):
        raise MathError("<mglyph> is a picture without a description")
    out += token_atoms("mtext", description, font)


def _string(element: Element, font: str, out: list[Atom]) -> None:
    out += token_atoms("mtext", "“", font)
    _row(element, font, out)
    out += token_atoms("mtext", "”", font)


def _phantom(element: Element, font: str, out: list[Atom]) -> None:
    out.append(WORD_SPACE)


def _space(element: Element, font: str, out: list[Atom]) -> None:
    breaks = element.get("linebreak") == "newline"
    out.append(_LINE_BREAK if breaks else _space_of(element.get("width", "0")))


@lru_cache(maxsize=256)
def _space_of(width: str) -> Atom:
    if length := _LENGTH.match(width):
        return Atom(SPACE, "", width=float(length[1]) * _EM.get(length[2], 1.0))
    return Atom(SPACE, "") if width.startswith(("-", "negative")) else WORD_SPACE


def _fraction(element: Element, font: str, out: list[Atom]) -> None:
    above, below = map(write, _arguments(element, font, 2))
    thickness = element.get("linethickness")
    if thickness and _space_of(thickness).width == 0:
        out.append(
            Atom(
                TABLE, "", True, table=_table_of([[[Atom(SYMBOL, above)]], [[Atom(SYMBOL, below)]]])
            )
        )
    else:
        out.append(Atom(SYMBOL, f"\\frac{{{above}}}{{{below}}}", True))


def _table_of(rows: list[list[list[Atom]]], align: str = "c") -> Table:
    return Table(rows, [align], [""], set())


def _wrapped(template: str, atoms: list[Atom]) -> Atom:
    return Atom(SYMBOL, template % write(atoms), any(atom.tall for atom in atoms))


def _square_root(element: Element, font: str, out: list[Atom]) -> None:
    out.append(_wrapped(r"\sqrt{%s}", _inside(element, font)))


def _root(element: Element, font: str, out: list[Atom]) -> None:
    radicand, index = _arguments(element, font, 2)
    degree = write(index, "").replace("%", "%%")
    if "]" in degree:
        degree = f"{{{degree}}}"
    out.append(_wrapped(f"\\sqrt[{degree}]{{%s}}" if degree else r"\sqrt{%s}", radicand))


def _enclosure(element: Element, font: str, out: list[Atom]) -> None:
    atoms = _inside(element, font)
    for notation in element.get("notation", "longdiv").split():
        if notation not in _ENCLOSURES:
            raise MathError(f"the enclosure {notation!r} is not supported")
        atoms = [_wrapped(_ENCLOSURES[notation], atoms)]
    out += atoms


def _fenced(element: Element, font: str, out: list[Atom]) -> None:
    separators = "".join(element.get("separators", ",").split())
    out += _fence(element.get("open", "("))
    for index, atoms in enumerate(_arguments(element, font)):
        if index and separators:
            out += token_atoms("mo", separators[min(index, len(separators)) - 1], "")
        out += atoms
    out += _fence(element.get("close", ")"))


def _fence(mark: str) -> tuple[Atom, ...]:
    return token_atoms("mo", {"<": "⟨", ">": "⟩", "||": "‖"}.get(mark, mark), "")


def _subscript(element: Element, font: str, out: list[Atom]) -> None:
    base, below = _arguments(element, font, 2)
    _attach(base, below, [], out)


def _superscript(element: Element, font: str, out: list[Atom]) -> None:
    base, above = _arguments(element, font, 2)
    _attach(base, [], above, out)


def _both_scripts(element: Element, font: str, out: list[Atom]) -> None:
    base, below, above = _arguments(element, font, 3)
    _attach(base, below, above, out)


def _multiscripts(element: Element, font: str, out: list[Atom]) -> None:
    arguments = _arguments(element, font)
    names = [_name(child) for child in _children(element)]
    split = names.index("mprescripts") if "mprescripts" in names else len(names)
    if split == 0:
        raise MathError("<mmultiscripts> has no base")
    before, after = arguments[split + 1 :], arguments[1:split]
    for below, above in zip_longest(before[::2], before[1::2], fillvalue=[]):
        _attach([], below, above, out)
    base = arguments[0]
    for below, above in zip_longest(after[::2], after[1::2], fillvalue=[]):
        scripted: list[Atom] = []
        _attach(base, below, above, scripted)
        base = scripted
    out += base


def _attach(base: list[Atom], below: list[Atom], above: list[Atom], out: list[Atom]) -> None:
    """Hangs scripts on the last atom of the base, which is where they are printed."""
    lower = write(below, "") if below else ""
    upper = _raised(above) if above else ""
    scripts = "_" + script_group(lower) if lower else ""
    scripts = upper + scripts if upper[-1:] == "'" else scripts + upper
    while scripts and base and base[-1].kind == SPACE:
        out.append(base.pop()) if len(base) == 1 else base.pop()
    if not scripts:
        out += base
        return
    last = base.pop() if base else Atom(SCRIPT, "")
    if last.kind == TABLE:
        last = Atom(SYMBOL, write([last]), True)
    out += base
    raised, lowered = bool(upper), bool(lower)
    only_primes = not last.scripts.strip("'") and upper[-1:] != "'"
    if (raised and last.raised and not only_primes) or (lowered and last.lowered):
        out.append(last)
        last = Atom(SCRIPT, "")
    out.append(
        Atom(
            last.kind,
            last.tex,
            last.tall,
            last.scripts + scripts,
            raised or last.raised,
            lowered or last.lowered,
        )
    )


def _raised(atoms: list[Atom]) -> str:
    """A superscript. Primes and degree signs are raised already, so are not raised twice."""
    if atoms[0].kind == SCRIPT and len(atoms) == 1 and not atoms[0].lowered:
        return atoms[0].scripts
    marks = [_LOWERED_MARKS.get(atom.scripts, atom) if not atom.tex else atom for atom in atoms]
    tex = write(marks if atoms[0].kind == SCRIPT else atoms, "")
    if tex and not tex.replace(_PRIME, ""):
        return tex.replace(_PRIME, "'")
    return "^" + script_group(tex) if tex else ""


_PRIME = command("prime")
_LOWERED_MARKS = {"'" * n: Atom(SYMBOL, _PRIME * n) for n in range(1, 5)} | {
    DEGREE: Atom(SYMBOL, command("circ"))
}


def _under_over(element: Element, font: str, out: list[Atom]) -> None:
    name = _name(element)
    arguments = _arguments(element, font, 3 if name == "munderover" else 2)
    base = trimmed(arguments[0])
    below = arguments[1] if name != "mover" else []
    above = arguments[-1] if name != "munder" else []
    if len(base) == 1:
        base = [_LIMIT_NAMES.get(base[0].tex, base[0])]
        if base[0].kind == FUNCTION or base[0].tex.startswith(("\\underbrace", "\\overbrace")):
            _attach(base, below, above, out)
            return
        if base[0].tex in _ARROWS and not base[0].scripts and write(above):
            option = f"[{{{write(below)}}}]" if write(below) else ""
            out.append(Atom(RELATION, f"\\{_ARROWS[base[0].tex]}{option}{{{write(above)}}}"))
            return
    children = _children(element)
    if name != "mover":
        base = _marked(base, below, children[1], UNDER_ACCENTS, "underset")
    if name != "munder":
        base = _marked(base, above, children[-1], OVER_ACCENTS, "overset")
    out += base


_BOLD = re.compile(r"\\(?:mathbf|boldsymbol)\{([^{}]*)\}")


def _marked(
    base: list[Atom],
    mark: list[Atom],
    source: Element,
    accents: dict[str, tuple[str, str]],
    stack: str,
) -> list[Atom]:
    """Puts an accent on the base, or stacks anything else above or below it."""
    characters = set("".join(map(str, source.itertext()))) - set(" \t\r\n\xa0")
    tex = write(base)
    tall = any(atom.tall for atom in base)
    if len(characters) == 1 and (names := accents.get(characters.pop())):
        if not tex and names[1] == "underline":
            return [BLANK]
        if names[0] == "vec":  # The arrow already says what the bold type says.
            tex = _BOLD.sub(r"\1", tex)
        single = len(base) == 1 and _ONE_SYMBOL.fullmatch(tex)
        return [Atom(SYMBOL, f"\\{names[0] if single else names[1]}{{{tex}}}", tall)]
    if not (label := write(mark)):
        return base
    kind = RELATION if len(base) == 1 and base[0].kind == RELATION else SYMBOL
    return [Atom(kind, f"\\{stack}{{{label}}}{{{tex}}}", tall)]


_ONE_SYMBOL = re.compile(r"(?:\\[a-z]+\{)?(?:[A-Za-z]|\\[A-Za-z]+\x01)[}\x02]?(?:_.*)?")


def _table(element: Element, font: str, out: list[Atom]) -> None:
    rows: list[list[list[Atom]]] = []
    aligns: dict[int, str] = {}
    ruled_rows = set()
    row_lines = element.get("rowlines", "none").split()
    for number, row in enumerate(_children(element)):
        cells = _children(row) if _name(row) in ("mtr", "mlabeledtr") else [row]
        if _name(row) == "mlabeledtr":
            cells = cells[1:] + cells[:1]
        inherited = (row.get("columnalign") or element.get("columnalign", "")).split()
        line: list[list[Atom]] = []
        for cell in cells:
            atoms: list[Atom] = []
            _add((cell,), font, atoms)
            atoms = trimmed(atoms)
            if atoms and len(line) not in aligns:
                align = cell.get("columnalign", "").strip() or _nth(inherited, len(line))
                aligns[len(line)] = {"left": "l", "right": "r"}.get(align, "c")
            line.append(atoms)
            if (span := cell.get("columnspan", "")).isdecimal():
                line += [[] for _ in range(min(int(span), 50) - 1)]
        if any(line):
            if rows and _nth(row_lines, number - 1) in _RULES:
                ruled_rows.add(len(rows))
            rows.append(line)
    kept = sorted(aligns)
    rows = [[line[column] if column < len(line) else [] for column in kept] for line in rows]
    if len(rows) == 1 and len(kept) == 1:
        out += rows[0][0]
    elif rows:
        column_lines = element.get("columnlines", "").split()
        rules = [_RULES.get(_nth(column_lines, column), "") for column in kept[:-1]]
        table = Table(rows, [aligns[column] for column in kept], [*rules, ""], ruled_rows)
        out.append(Atom(TABLE, "", True, table=table))


def _nth(values: list[str], index: int) -> str:
    """In MathML's lists of settings, the last value repeats."""
    return values[min(index, len(values) - 1)] if values else ""


def _by_tag(by_name: dict[str, T]) -> dict[object, T]:
    return {prefix + name: value for name, value in by_name.items() for prefix in (_NAMESPACE, "")}


_TOKENS = _by_tag({name: name for name in ("mi", "mn", "mo", "mtext")})
_HANDLERS: dict[object, Handler] = _by_tag(
    {
        **dict.fromkeys(("math", "mrow", "mpadded", "mtd"), _row),
        **dict.fromkeys(("none", "mprescripts", "maligngroup", "malignmark"), _nothing),
        **dict.fromkeys(("munder", "mover", "munderover"), _under_over),
        **dict.fromkeys(("semantics", "maction"), _first_child),
        "mstyle": _style,
        "mglyph": _glyph,
        "ms": _string,
        "mphantom": _phantom,
        "mspace": _space,
        "mfrac": _fraction,
        "msqrt": _square_root,
        "mroot": _root,
        "menclose": _enclosure,
        "mfenced": _fenced,
        "msub": _subscript,
        "msup": _superscript,
        "msubsup": _both_scripts,
        "mmultiscripts": _multiscripts,
        "mtable": _table,
    }
)
