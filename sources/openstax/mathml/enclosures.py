"""Roots, boxes and strokes that are drawn round or over a row of atoms."""

from sources.openstax.mathml.layout import write
from sources.textbook.atoms import SYMBOL, Atom, MathError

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


def enclosed(atoms: list[Atom], notations: str) -> list[Atom]:
    for notation in notations.split():
        if notation not in _ENCLOSURES:
            raise MathError(f"the enclosure {notation!r} is not supported")
        atoms = [_wrapped(_ENCLOSURES[notation], atoms)]
    return atoms


def root(radicand: list[Atom], index: list[Atom]) -> Atom:
    degree = write(index, "").replace("%", "%%") if index else ""
    if "]" in degree or degree.startswith("{"):
        degree = f"{{{degree}}}"
    return _wrapped(f"\\sqrt[{degree}]{{%s}}" if degree else r"\sqrt{%s}", radicand)


def _wrapped(template: str, atoms: list[Atom]) -> Atom:
    return Atom(SYMBOL, template % write(atoms), any(atom.tall for atom in atoms))
