"""Writes a row of atoms, with the spacing that a person would type."""

import re

from sources.textbook.atoms import (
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
    WIDE,
    Atom,
    command,
    text,
)
from sources.textbook.symbols import DEGREE

_START = Atom(OPEN, "")
_TEXT_SPACE = text(" ")
_QUAD = f" {command('quad')} "
# A phrase, or a short word that joins statements. Any other text after a number is its unit.
_PROSE = re.compile(
    r"\\text\{(?:[^ ]* |(?:and|or|if|for|when|where|is|are|to|as|so|then|with|of|by|at|on|from"
    rf"|but|since|because|not|mod|[Ff]actor|[Ss]ubstitute|[Dd]istribute){END_TEXT})"
)
_GROUPED_NUMBER = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?")
_ALSO_UNITS = {command(name): text(name) for name in ("sec", "min", "deg")}


def write_row(atoms: list[Atom], pad: str = " ") -> str:
    """`pad` stands round operators: a space, or nothing inside a script."""
    out = ""
    last = _START
    before = OPEN  # What `last` acts as in this place.
    gap = 0.0
    open_bar = False
    for index, atom in enumerate(atoms):
        kind, tex = atom.kind, atom.tex
        if kind == SPACE:
            gap += atom.width
            continue
        if kind > OPEN:  # What these act as depends on their place.
            if kind == SIGN:
                if before in OPERANDS and gap < WIDE and not _is_prose(last):
                    kind = BINARY
            elif kind == BAR:
                open_bar = not atom.scripts and not (open_bar and before in OPERANDS)
                kind = OPEN if open_bar else CLOSE
            elif kind == SCRIPT:
                if _takes_scripts(last, before, gap, atoms[index : index + 2]):
                    out += atom.scripts
                    last, gap = last.with_scripts(atom.scripts, atom.raised, atom.lowered), 0.0
                    continue
                kind, tex = SYMBOL, "{}"
            elif tex in _ALSO_UNITS and _is_unit(last, atoms[index + 1 :]):
                kind, tex = TEXT, _ALSO_UNITS[tex]

        if not out:
            pass
        elif gap:
            is_decimal = before == STOP and kind == NUMBER and out[-2:-1].isdigit()
            if not is_decimal or gap >= WIDE / 2:
                out += _space(last, before, atom, kind, gap) or _padding(before, kind, pad)
        elif kind == SIGN and before == TEXT:
            out += _TEXT_SPACE
        elif before >= BINARY or kind >= BINARY:
            if not (before == COMMA and kind == NUMBER and _groups_digits(atoms, index)):
                out += _padding(before, kind, pad)
        elif kind == TEXT and before == NUMBER and last.raised and last.scripts != DEGREE:
            out += r"\,"  # Authors leave the space out after a power of ten.
        out += tex + atom.scripts
        last, before, gap = atom, kind, 0.0
    return out


def _padding(before: int, kind: int, pad: str) -> str:
    if kind in (BINARY, RELATION):
        return "" if before == OPEN else pad
    return pad if before >= BINARY and kind not in (CLOSE, COMMA) else ""


def _space(last: Atom, before: int, atom: Atom, kind: int, gap: float) -> str:
    """What remains of a gap in the source: only what LaTeX would not put there itself."""
    if before in (OPEN, SIGN, BINARY, RELATION) and last.tex != ":":
        return ""
    if last.tex == "/" or atom.tex == "/":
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
    if (before not in OPERANDS and before != STOP) or kind not in (SYMBOL, NUMBER):
        return ""
    if gap >= WIDE / 2:
        return r"\;"
    is_padding = kind == SYMBOL and atom.tex != "d" and (last.tall or atom.tall or gap < 0.15)
    return "" if is_padding else r"\,"


def _is_prose(atom: Atom) -> bool:
    return atom.kind == TEXT and _PROSE.match(atom.tex) is not None


def _is_unit(last: Atom, ahead: list[Atom]) -> bool:
    """Tells "5 sec" from "5 sec x": the unit has no argument."""
    following = next((atom.kind for atom in ahead if atom.kind != SPACE), STOP)
    ends = following in (STOP, COMMA, CLOSE, RELATION, BINARY, SIGN)
    return ends and (last.kind == NUMBER or last.tex == "/")


def _groups_digits(atoms: list[Atom], index: int) -> bool:
    """Whether the comma before this number is inside a larger one, not in a list or a point."""
    digits = atoms[index].tex
    if len(digits) < 3 or atoms[index - 2].kind != NUMBER:
        return False
    if digits[0] == "0" and digits[:3].isdigit():
        return True
    start = end = index
    while start and atoms[start - 1].kind in (NUMBER, COMMA):
        start -= 1
    while end < len(atoms) and atoms[end].kind in (NUMBER, COMMA):
        end += 1
    run = "".join(atom.tex for atom in atoms[start:end]).rstrip(",;")
    is_factor = start > 1 and atoms[start - 2].kind == NUMBER
    is_point = run.count(",") == 1 and not is_factor and start > 0 and end < len(atoms)
    if is_point and (atoms[start - 1].kind, atoms[end].kind) == (OPEN, CLOSE):
        return False
    return _GROUPED_NUMBER.fullmatch(run) is not None


def _takes_scripts(last: Atom, before: int, gap: float, ahead: list[Atom]) -> bool:
    """Whether scripts without a base can hang on the atom before them."""
    atom = ahead[0]
    if before not in OPERANDS and before != FUNCTION:
        return False
    if not last.accepts(atom.scripts, atom.raised, atom.lowered):
        return False
    if atom.scripts[0] == "'" or atom.scripts == DEGREE:
        return gap < WIDE
    # Before an element's symbol they are its mass and atomic numbers, not an exponent.
    return not gap and not (len(ahead) > 1 and ahead[1].tex.removeprefix("\\text{")[:1].isupper())
