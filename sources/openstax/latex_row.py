"""Writes a row of atoms, with the spacing that a person would type."""

import re

from sources.openstax.latex_atoms import (
    BAR,
    BINARY,
    CLOSE,
    COMMA,
    END_TEXT,
    FUNCTION,
    NUMBER,
    OPEN,
    OPERANDS,
    RELATION,
    SCRIPT,
    SIGN,
    SPACE,
    STOP,
    SYMBOL,
    TEXT,
    Atom,
    command,
    text,
)

WIDE = 1.0  # From this many em, a gap parts two statements.

_TEXT_SPACE = text(" ")
_QUAD = f" {command('quad')} "
_PROSE = re.compile(
    r"\\text\{(?:[^ ]* |(?:and|or|if|for|when|where|is|are|to|as|so|then|with|of|by|at|on|from"
    rf"|but|since|because|not){END_TEXT})"
)
_THOUSANDS = re.compile(r"[0-9]{3}(?![0-9])")
_SECANT = command("sec")


def write_row(atoms: list[Atom], pad: str = " ") -> str:
    """`pad` stands round operators: a space, or nothing inside a script."""
    out = ""
    last = Atom(OPEN, "")
    before = OPEN  # What `last` acts as in this place.
    gap = 0.0
    open_bar = False
    for index, atom in enumerate(atoms):
        kind, tex = atom.kind, atom.tex
        if kind == SPACE:
            gap += atom.width
            continue
        if kind == BAR:
            closes: bool = open_bar and before in OPERANDS
            kind = CLOSE if closes or atom.scripts else OPEN
            open_bar = kind == OPEN
        elif kind == SIGN and before in OPERANDS and gap < WIDE and not _is_prose(last):
            kind = BINARY
        elif kind == SCRIPT:
            if not _takes_scripts(last, before, gap, atoms[index : index + 2]):
                tex = "{}"
            elif last.scripts:
                atom = Atom(SCRIPT, "", False, atom.scripts, True, last.lowered or atom.lowered)
            kind = FUNCTION if before == FUNCTION else CLOSE
        elif gap and before == NUMBER and tex == _SECANT and _is_unit(atoms, index):
            kind, tex = TEXT, text("sec")

        if gap:
            if out:
                out += _space(last, before, atom, kind, gap) or _padding(before, kind, pad)
            gap = 0.0
        elif out and (before >= BINARY or kind >= BINARY):
            if not (before == COMMA and _splits_number(out, tex)):
                out += _padding(before, kind, pad)
        out += tex + atom.scripts
        last, before = atom, kind
    return out


def _padding(before: int, kind: int, pad: str) -> str:
    if kind in (BINARY, RELATION):
        return "" if before == OPEN else pad
    return pad if before >= BINARY and kind not in (CLOSE, COMMA) else ""


def _space(last: Atom, before: int, atom: Atom, kind: int, gap: float) -> str:
    """What remains of a gap in the source: only what LaTeX would not put there itself."""
    if before in (OPEN, SIGN, BINARY, RELATION) and last.tex != ":":
        return ""
    if kind in (COMMA, STOP) and before != NUMBER:
        return ""
    if gap >= WIDE and (kind not in (RELATION, CLOSE) or before == COMMA):
        return _QUAD
    if kind == TEXT:
        is_unit = before in (NUMBER, SYMBOL, CLOSE) or last.scripts
        if is_unit and not _is_prose(atom):
            return r"\,"
        return "" if before == FUNCTION else _TEXT_SPACE
    if before == TEXT and not last.scripts and kind not in (RELATION, BINARY, CLOSE):
        return _TEXT_SPACE
    if before == COMMA and gap >= WIDE / 2:
        return _QUAD
    if (before in OPERANDS or before == STOP) and (kind in (SYMBOL, NUMBER) or not atom.tex):
        return r"\," if gap < WIDE / 2 else r"\;"
    return ""


def _is_prose(atom: Atom) -> bool:
    return atom.kind == TEXT and _PROSE.match(atom.tex) is not None


def _is_unit(atoms: list[Atom], index: int) -> bool:
    """Tells "5 sec" from "5 sec x": the unit has no argument."""
    following = (atom.kind for atom in atoms[index + 1 :] if atom.kind != SPACE)
    return next(following, STOP) in (STOP, COMMA, CLOSE, RELATION, BINARY)


def _splits_number(out: str, tex: str) -> bool:
    return out[-2:-1].isdigit() and _THOUSANDS.match(tex) is not None


def _takes_scripts(last: Atom, before: int, gap: float, ahead: list[Atom]) -> bool:
    """Whether scripts without a base can hang on the atom before them."""
    atom = ahead[0]
    if (before not in OPERANDS and before != FUNCTION) or (atom.lowered and last.lowered):
        return False
    if atom.raised and last.raised:
        return not last.scripts.strip("'") and not last.lowered
    if atom.scripts[0] == "'" or atom.scripts.startswith("^\\circ"):
        return gap < WIDE
    # Before an element's symbol they are its mass and atomic numbers, not an exponent.
    return not gap and not (len(ahead) > 1 and ahead[1].tex.removeprefix("\\text{")[:1].isupper())
