"""Puts subscripts, superscripts, accents and labels on a base."""

import re
from dataclasses import replace

from sources.openstax.mathml.layout import trimmed, write
from sources.openstax.mathml.tokens import BLANK, script_group
from sources.textbook.atoms import (
    END_COMMAND,
    END_TEXT,
    FUNCTION,
    RELATION,
    SCRIPT,
    SPACE,
    SYMBOL,
    TABLE,
    Atom,
    command,
    text,
)
from sources.textbook.symbols import ATOMS, DEGREE, FUNCTIONS, Accent

Mark = Accent | list[Atom]

_PRIME = command("prime")
_UNRAISED = {"'" * count: Atom(SYMBOL, _PRIME * count) for count in range(1, 5)} | {
    DEGREE: Atom(SYMBOL, command("circ"))
}
_TAKES_LIMITS = {text(name): Atom(FUNCTION, tex) for name, tex in FUNCTIONS.items()}
_ARROWS = {
    ATOMS[arrow].tex: name
    for arrows, name in {"→⟶": "xrightarrow", "←⟵": "xleftarrow", "⇌": "xrightleftharpoons"}.items()
    for arrow in arrows
}
_BOLD = re.compile(r"\\(?:mathbf|boldsymbol)\{([^{}]*)\}")
_ONE_SYMBOL = re.compile(
    rf"(?:\\[a-z]+\{{)?(?:[A-Za-z]|\\[A-Za-z]+{END_COMMAND})[}}{END_TEXT}]?(?:_.*)?"
)


def attach(base: list[Atom], below: list[Atom], above: list[Atom]) -> list[Atom]:
    """Hangs scripts on the last atom of the base, which is where they are printed."""
    lower = write(below, "") if below else ""
    upper = _superscript(above) if above else ""
    if not lower and not upper:
        return base
    scripts = "_" + script_group(lower) if lower else ""
    primes = upper[-1:] == "'"
    scripts = upper + scripts if primes else scripts + upper

    end = len(base)
    while end and base[end - 1].kind == SPACE:
        end -= 1
    rest, last = (base[: end - 1], base[end - 1]) if end else (base, Atom(SCRIPT, ""))
    if last.kind == TABLE or (lower and upper and "brace{" in last.tex[:12]):
        last = Atom(SYMBOL, f"{{{write([last])}}}", True)
    if last.scripts and not last.accepts(scripts, bool(upper), bool(lower)):
        rest, last = [*rest, last], Atom(SCRIPT, "")
    return [*rest, last.with_scripts(scripts, bool(upper), bool(lower))]


def _superscript(atoms: list[Atom]) -> str:
    """Primes and degree signs are raised already, so they are not raised a second time."""
    if atoms[0].kind in (SCRIPT, SPACE):
        atoms = trimmed(atoms)
        if atoms and atoms[0].kind == SCRIPT:
            atoms = [atom if atom.tex else _UNRAISED.get(atom.scripts, atom) for atom in atoms]
    tex = write(atoms, "")
    if not tex.replace(_PRIME, ""):
        return tex.replace(_PRIME, "'")
    return "^" + script_group(tex)


def stack(base: list[Atom], below: Mark, above: Mark) -> list[Atom]:
    """Sets limits, labels or accents under and over the base."""
    base = trimmed(base)
    if len(base) == 1 and isinstance(below, list) and isinstance(above, list):
        atom = base[0] if base[0].scripts else _TAKES_LIMITS.get(base[0].tex, base[0])
        if atom.kind == FUNCTION:
            return attach([atom], below, above)
        brace = "\\underbrace" if below else "\\overbrace"
        if atom.tex.startswith(brace) and not atom.scripts and not (below and above):
            # Marked as having both scripts, or a later exponent would replace the label.
            return [replace(attach([atom], below, above)[-1], raised=True, lowered=True)]
        if atom.tex in _ARROWS and above and not atom.scripts:
            option = f"[{{{write(below)}}}]" if below else ""
            return [Atom(RELATION, f"\\{_ARROWS[atom.tex]}{option}{{{write(above)}}}")]
    return _marked(_marked(base, below, "underset"), above, "overset")


def _marked(base: list[Atom], mark: Mark, stacker: str) -> list[Atom]:
    if not mark:
        return base
    tex = write(base)
    tall = any(atom.tall for atom in base)
    if isinstance(mark, list):
        kind = RELATION if len(base) == 1 and base[0].kind == RELATION else SYMBOL
        return [Atom(kind, f"\\{stacker}{{{write(mark)}}}{{{tex}}}", tall)]
    narrow, wide = mark
    if not tex and wide == "underline":
        return [BLANK]
    if narrow == "vec":  # The arrow already says what the bold type says.
        tex = _BOLD.sub(lambda bold: bold[1], tex)
    name = narrow if len(base) == 1 and _ONE_SYMBOL.fullmatch(tex) else wide
    return [Atom(SYMBOL, f"\\{name}{{{tex}}}", tall)]
