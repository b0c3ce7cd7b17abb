"""What each presentation MathML element prints.

The tree is flattened into a row of atoms, because its grouping says little: a number may be split
over three elements, and an exponent may sit on a closing bracket alone.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

from sources.openstax.cnxml import MATHML, Element, characters, name_of
from sources.openstax.mathml.content import CONTENT_TAGS, to_presentation
from sources.openstax.mathml.enclosures import enclosed, root
from sources.openstax.mathml.layout import trimmed, write
from sources.openstax.mathml.scripts import Mark, attach, stack
from sources.openstax.mathml.tables import table_atoms
from sources.openstax.mathml.tokens import WIDE_SPACE, WORD_SPACE, space_of, token_atoms
from sources.openstax.mathml.tree import children
from sources.textbook.atoms import (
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
    out.append(WIDE_SPACE if breaks else space_of(element.get("width", "0")))


def _fraction(element: Element, font: str, out: list[Atom]) -> None:
    above, below = _arguments(element, font, 2)
    if (thickness := element.get("linethickness")) and space_of(thickness).width == 0:
        table = Table([[above], [below]], ["c"], [""], set(), binomial=True)
        out.append(Atom(TABLE, "", True, table=table))
    else:
        out.append(Atom(SYMBOL, f"\\frac{{{write(above)}}}{{{write(below)}}}", True))


def _square_root(element: Element, font: str, out: list[Atom]) -> None:
    out.append(root(_inside(element, font), []))


def _root(element: Element, font: str, out: list[Atom]) -> None:
    out.append(root(*_arguments(element, font, 2)))


def _enclosure(element: Element, font: str, out: list[Atom]) -> None:
    out += enclosed(_inside(element, font), element.get("notation", "longdiv"))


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
    out += table_atoms(element, lambda cell: _atoms(cell, font))


def _by_tag(by_name: dict[str, T]) -> dict[object, T]:
    return {prefix + name: value for name, value in by_name.items() for prefix in (MATHML, "")}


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
