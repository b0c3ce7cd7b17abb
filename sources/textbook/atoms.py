"""The pieces that a formula is flattened into before it is written out as LaTeX."""

import re
from dataclasses import dataclass
from typing import Final


class MathError(ValueError):
    """A formula cannot be written as LaTeX without losing part of it."""


# Kinds of atom. Plain integers, since the writer compares millions of them.
SYMBOL: Final = 0
NUMBER: Final = 1
TEXT: Final = 2
CLOSE: Final = 3
STOP: Final = 4  # A full stop, which may be a decimal point.
OPEN: Final = 5
FUNCTION: Final = 6  # sin, lim, and large operators such as the integral sign.
SIGN: Final = 7  # Binary after an operand, unary elsewhere.
BINARY: Final = 8
RELATION: Final = 9
COMMA: Final = 10
BAR: Final = 11  # Opens or closes, depending on its place.
SCRIPT: Final = 12  # Scripts or primes that came without a base.
SPACE: Final = 13
TABLE: Final = 14

OPERANDS: Final = frozenset({SYMBOL, NUMBER, TEXT, CLOSE})

# XML cannot hold these characters, so they safely mark places that depend on what follows.
END_COMMAND: Final = "\x01"
END_TEXT: Final = "\x02"
END_DIGIT: Final = "\x03"  # After a script of one digit, so that \cos^2 4x never reads as 24.

WIDE: Final = 1.0  # From this many em, a gap parts two statements.

_NEEDS_SPACE = re.compile(rf"{END_COMMAND}(?=[A-Za-z0-9])|{END_DIGIT}(?=\.?[0-9])")


@dataclass(slots=True)
class Atom:
    """One symbol or finished construct. Atoms are cached and shared, so none is ever changed."""

    kind: int
    tex: str
    tall: bool = False
    scripts: str = ""
    raised: bool = False  # The scripts include a superscript or a prime.
    lowered: bool = False
    width: float = 0.0  # Of a space, in em.
    table: "Table | None" = None

    def accepts(self, scripts: str, raised: bool, lowered: bool) -> bool:
        """Whether more scripts can follow without a double script, which TeX refuses."""
        if lowered and self.lowered:
            return False
        if raised and self.raised:
            return not self.scripts.strip("'") and scripts[0] != "_"
        return True

    def with_scripts(self, scripts: str, raised: bool, lowered: bool) -> "Atom":
        raised, lowered = raised or self.raised, lowered or self.lowered
        return Atom(self.kind, self.tex, self.tall, self.scripts + scripts, raised, lowered)


@dataclass(slots=True)
class Table:
    """Rows of equal length. No row or column is empty."""

    rows: list[list[list[Atom]]]
    aligns: list[str]
    rules: list[str]  # What stands after each column: "|", ":" or nothing.
    ruled_rows: set[int]  # The rows that have a line above them.
    binomial: bool = False  # A fraction without a bar.


def command(name: str) -> str:
    return f"\\{name}{END_COMMAND}"


def text(words: str) -> str:
    return f"\\text{{{words}{END_TEXT}"


def finish(tex: str) -> str:
    """Resolves the marks: joins adjacent runs of text, and parts a command from a letter."""
    if END_TEXT in tex:
        tex = tex.replace(END_TEXT + "\\text{", "").replace(END_TEXT + "/\\text{", "/")
        tex = tex.replace(END_TEXT + ".^", ".}^").replace(END_TEXT, "}").replace("\\text{ }", "\\ ")
    if END_COMMAND in tex or END_DIGIT in tex:
        tex = _NEEDS_SPACE.sub(" ", tex).replace(END_COMMAND, "").replace(END_DIGIT, "")
    return tex
