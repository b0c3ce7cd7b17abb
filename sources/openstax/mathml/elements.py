"""What each presentation MathML element prints.

The tree is flattened into a row of atoms, because its grouping says little: a number may be split
over three elements, and an exponent may sit on a closing bracket alone.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeVar

from lxml.etree import _Element as Element

from sources.openstax.cnxml import characters
from sources.openstax.mathml.content import CONTENT_TAGS, to_presentation
from sources.openstax.mathml.layout import trimmed, write
from sources.openstax.mathml.scripts import Mark, attach, stack
from sources.openstax.mathml.tokens import WIDE_SPACE, WORD_SPACE, token_atoms
from sources.openstax.mathml.tree import children, name_of
from sources.textbook.atoms import (
    SPACE,
    SYMBOL,
    TABLE,
    TEXT,
    Atom,
    MathError,
    Table,
    finish,
    text,
)
from sources.textbook.symbols import HYPHEN, OVER_ACCENTS, UNDER_ACCENTS, Accent

T = TypeVar("T")
Handler = Callable[[Element, str, list[Atom]], None]

_NAMESPACE = "{http://www.w3.org/1998/Math/MathML}"
_LENGTH = re.compile(r"\s*([0-9]*\.?[0-9]+)\s*([a-z]*)")
_EM = {"em": 1.0, "ex": 0.45, "pt": 0.1, "px": 0.06, "in": 7.2, "cm": 2.8, "mm": 0.28}
_ALIGNS = {"left": "l", "right": "r"}
_WIDEST_SPAN = 50
_RULES = {"solid": "|", "dashed": ":"}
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
        if len(atoms) > 1 and atoms[-1] is HYPHEN:  # As in "x-", with "axis" after the formula.
            atoms[-1] = Atom(TEXT, text("-"))
        return finish(write(atoms))
    except RecursionError:
        raise MathError("the formula is nested too deeply") from None


def _add(elements: Iterable[Element], font: str, out: list[Atom]) -> None:
    """Appends the atoms of some sibling elements. This loop is most of the running time.

    Callers pass `element[:]`, which lxml makes faster than it makes an iterator.
    """
    for element in elements:
        tag = element.tag
        if token := _TOKENS.get(tag):
            if len(element):
                _mixed_token(element, token, font, out)
            elif content := element.text:
                out += token_atoms(token, content, _font(element, font) if element.keys() else font)
        elif tag in _ROWS and not ((content := element.text) and content.strip()):
            _add(element[:], font, out)
        else:
            _HANDLERS.get(tag, _other)(element, font, out)
        if (tail := element.tail) and not tail.isspace():
            out += token_atoms("mtext", tail, font)


def _row(element: Element, font: str, out: list[Atom]) -> None:
    if (content := element.text) and not content.isspace():
        out += token_atoms("mtext", content, font)
    _add(element[:], font, out)


def _inside(element: Element, font: str) -> list[Atom]:
    atoms: list[Atom] = []
    _row(element, font, atoms)
    return atoms


def _atoms(element: Element, font: str) -> list[Atom]:
    atoms: list[Atom] = []
    _add((element,), font, atoms)
    return atoms


def _counted(element: Element, count: int) -> list[Element]:
    parts = children(element)
    if len(parts) != count:
        raise MathError(f"<{name_of(element)}> has {len(parts)} parts, not {count}")
    return parts


def _arguments(element: Element, font: str, count: int) -> list[list[Atom]]:
    return [_atoms(part, font) for part in _counted(element, count)]


def _font(element: Element, inherited: str) -> str:
    if variant := element.get("mathvariant"):
        return variant
    if element.get("fontweight") == "bold":
        return "bold"
    return element.get("fontstyle") or inherited


def _mixed_token(element: Element, token: str, font: str, out: list[Atom]) -> None:
    font = _font(element, font)
    out += token_atoms(token, element.text or "", font)
    _add(element[:], font, out)


def _other(element: Element, font: str, out: list[Atom]) -> None:
    if isinstance(element.tag, str):  # Comments have no string tag, and no content.
        raise MathError(f"<{name_of(element)}> is not supported")


def _nothing(element: Element, font: str, out: list[Atom]) -> None:
    """For marks that steer layout and print nothing."""


def _style(element: Element, font: str, out: list[Atom]) -> None:
    _row(element, _font(element, font), out)


def _shown_view(element: Element, font: str, out: list[Atom]) -> None:
    """Later children are other views of the same formula, such as StarMath source."""
    views = children(element)
    shown = [view for view in views if not name_of(view).startswith("annotation")]
    if not shown and characters(element).strip():
        raise MathError("the formula has only an annotation")
    _add(shown if name_of(element) == "semantics" else shown[:1], font, out)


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
    out.append(WIDE_SPACE if breaks else _space_of(element.get("width", "0")))


@lru_cache(maxsize=256)
def _space_of(width: str) -> Atom:
    if length := _LENGTH.match(width):
        return Atom(SPACE, "", width=float(length[1]) * _EM.get(length[2], 1.0))
    return Atom(SPACE, "") if width.startswith(("-", "negative")) else WORD_SPACE


def _fraction(element: Element, font: str, out: list[Atom]) -> None:
    above, below = _arguments(element, font, 2)
    if (thickness := element.get("linethickness")) and _space_of(thickness).width == 0:
        table = Table([[above], [below]], ["c"], [""], set(), binomial=True)
        out.append(Atom(TABLE, "", True, table=table))
    else:
        out.append(Atom(SYMBOL, f"\\frac{{{write(above)}}}{{{write(below)}}}", True))


def _wrapped(template: str, atoms: list[Atom]) -> Atom:
    return Atom(SYMBOL, template % write(atoms), any(atom.tall for atom in atoms))


def _square_root(element: Element, font: str, out: list[Atom]) -> None:
    out.append(_wrapped(r"\sqrt{%s}", _inside(element, font)))


def _root(element: Element, font: str, out: list[Atom]) -> None:
    radicand, index = _arguments(element, font, 2)
    degree = write(index, "").replace("%", "%%")
    if "]" in degree or degree.startswith("{"):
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
    for index, part in enumerate(children(element)):
        if index and separators:
            out += token_atoms("mo", separators[min(index, len(separators)) - 1], "")
        out += _atoms(part, font)
    out += _fence(element.get("close", ")"))


def _fence(mark: str) -> tuple[Atom, ...]:
    return token_atoms("mo", {"<": "⟨", ">": "⟩", "||": "‖"}.get(mark, mark), "")


def _subscript(element: Element, font: str, out: list[Atom]) -> None:
    base, below = _arguments(element, font, 2)
    out += attach(base, below, [])


def _superscript(element: Element, font: str, out: list[Atom]) -> None:
    base, above = _arguments(element, font, 2)
    out += attach(base, [], above)


def _both_scripts(element: Element, font: str, out: list[Atom]) -> None:
    base, below, above = _arguments(element, font, 3)
    out += attach(base, below, above)


def _multiscripts(element: Element, font: str, out: list[Atom]) -> None:
    arguments = [_atoms(part, font) for part in children(element)]
    names = [name_of(child) for child in children(element)]
    split = names.index("mprescripts") if "mprescripts" in names else len(names)
    if split == 0:
        raise MathError("<mmultiscripts> has no base")
    for pair in _script_pairs(arguments[split + 1 :]):
        out += attach([], *pair)
    base = arguments[0]
    for pair in _script_pairs(arguments[1:split]):
        base = attach(base, *pair)
    out += base


def _script_pairs(scripts: list[list[Atom]]) -> Iterable[tuple[list[Atom], list[Atom]]]:
    return zip(scripts[::2], [*scripts[1::2], []], strict=False)


def _under_over(element: Element, font: str, out: list[Atom]) -> None:
    name = name_of(element)
    base, *marks = _counted(element, 3 if name == "munderover" else 2)
    below = _mark(marks[0], font, UNDER_ACCENTS) if name != "mover" else []
    above = _mark(marks[-1], font, OVER_ACCENTS) if name != "munder" else []
    out += stack(_atoms(base, font), below, above)


def _mark(element: Element, font: str, accents: dict[str, Accent]) -> Mark:
    marks = "".join(characters(element).split())
    if len(set(marks)) == 1 and marks[0] in "_¯‾-−–—―":  # A long rule, made of short ones.
        marks = marks[0]
    return accents.get(marks) or trimmed(_atoms(element, font))


def _content(element: Element, font: str, out: list[Atom]) -> None:
    _add((to_presentation(element),), font, out)


def _table(element: Element, font: str, out: list[Atom]) -> None:
    rows: list[list[list[Atom]]] = []
    aligns: dict[int, str] = {}  # Of the columns that hold anything.
    ruled_rows = set()
    row_lines = element.get("rowlines", "").split()
    for number, row in enumerate(children(element)):
        line = _table_row(row, element.get("columnalign", ""), font, aligns)
        if any(line):
            if rows and _nth(row_lines, number - 1) in _RULES:
                ruled_rows.add(len(rows))
            rows.append(line)
    kept = sorted(aligns)
    rows = [[line[column] if column < len(line) else [] for column in kept] for line in rows]
    if len(rows) == 1 and len(kept) == 1:
        out += rows[0][0]
    elif kept:
        column_lines = element.get("columnlines", "").split()
        rules = [_RULES.get(_nth(column_lines, column), "") for column in kept[:-1]]
        table = Table(rows, [aligns[column] for column in kept], [*rules, ""], ruled_rows)
        out.append(Atom(TABLE, "", True, table=table))


def _table_row(row: Element, align: str, font: str, aligns: dict[int, str]) -> list[list[Atom]]:
    """The cells of a row. The first filled cell of each column records its alignment."""
    name = name_of(row)
    cells = children(row) if name in ("mtr", "mlabeledtr") else [row]
    if name == "mlabeledtr":
        cells = cells[1:] + cells[:1]
    line: list[list[Atom]] = []
    for cell in cells:
        atoms = trimmed(_atoms(cell, font))
        if atoms and len(line) not in aligns:
            setting = cell.get("columnalign") or row.get("columnalign") or align
            aligns[len(line)] = _ALIGNS.get(_nth(setting.split(), len(line)), "c")
        line.append(atoms)
        if (span := cell.get("columnspan", "")).isdecimal():
            line += [[] for _ in range(min(int(span[:3]), _WIDEST_SPAN) - 1)]
    return line


def _nth(values: list[str], index: int) -> str:
    """In MathML's lists of settings, the last value repeats."""
    return values[min(index, len(values) - 1)] if values else ""


def _by_tag(by_name: dict[str, T]) -> dict[object, T]:
    return {prefix + name: value for name, value in by_name.items() for prefix in (_NAMESPACE, "")}


_TOKENS = _by_tag({name: name for name in ("mi", "mn", "mo", "mtext")})
_ROWS = _by_tag(dict.fromkeys(("math", "mrow", "mpadded", "mtd"), _row))
_HANDLERS: dict[object, Handler] = _ROWS | _by_tag(
    {
        **dict.fromkeys(("none", "mprescripts", "maligngroup", "malignmark"), _nothing),
        **dict.fromkeys(("munder", "mover", "munderover"), _under_over),
        **dict.fromkeys(("semantics", "maction"), _shown_view),
        **dict.fromkeys(CONTENT_TAGS, _content),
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
