"""The characters of one MathML token as atoms.

Authors put anything in any token (a minus sign in mtext, a unit in mo, "45°" in mn), so the
characters decide what each atom is, and the element's name only breaks ties.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from sources.textbook.atoms import (
    END_COMMAND,
    END_DIGIT,
    FUNCTION,
    NUMBER,
    RELATION,
    SCRIPT,
    SPACE,
    SYMBOL,
    TEXT,
    WIDE,
    Atom,
    MathError,
    command,
    text,
)
from sources.textbook.symbols import (
    ATOMS,
    FONTS,
    FUNCTIONS,
    GREEK,
    OVER_ACCENTS,
    TEXT_ESCAPES,
)

WORD_SPACE = Atom(SPACE, "", width=0.25)
WIDE_SPACE = Atom(SPACE, "", width=WIDE)
BLANK = Atom(SYMBOL, r"\underline{\qquad}")

_LENGTH = re.compile(r"\s*([0-9]*\.?[0-9]+)\s*([a-z]*)")
_EM = {"em": 1.0, "ex": 0.45, "pt": 0.1, "px": 0.06, "in": 7.2, "cm": 2.8, "mm": 0.28}
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff]")
_LETTER = "A-Za-zÀ-ÖØ-öø-ÿ"
_PIECE = re.compile(
    rf"""(?P<struck>(?:[0-9]+|.)\u0338)
    |(?P<accented>[A-Za-z][\u0302-\u0308\u20d7])
    |(?P<number>[0-9]+(?:,[0-9]{{3}})*(?:\.[0-9]+)?)
    |(?P<words>(?:-(?=[a-z]{{4}})(?!sinh|cosh|tanh|arc))?  # The hyphen of "x-axis".
        [{_LETTER}]+(?:(?:[-/'’]|[,.:;]?\s+(?:[0-9]+\s+)?)[{_LETTER}]+)*
        (?:(?<=[a-z]{{4}})[.:](?!\.))?)  # A sentence keeps its stop; a unit does not.
    |(?P<blank>_{{2,}}|—{{2,}})
    |(?P<dots>\.{{3}})
    |(?P<raised>[⁰¹²³⁴-⁹⁺⁻ⁿ]+)
    |(?P<lowered>[₀-₉₊₋]+)
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
# These are units or labels unless the markup says that they are operators.
_AMBIGUOUS = frozenset({"min", "max", "deg", "sup", "inf", "dim", "arg", "Pr"})
_BARE_SCRIPTS = frozenset({*GREEK.values(), *map(command, ("circ", "infty", "perp", "ell"))})
# Not "at" or "by", which may be products.
_ALWAYS_SPACED = frozenset({"and", "or", "if", "for", "when", "where", "then", "mod"})
_VARIABLE_PAIR = re.compile("d[a-z]|[A-Z]{2}|[x-z]{2}")
_NAMED_FONTS = ("double-struck", "script", "fraktur", "bold-italic", "bold")


@lru_cache(maxsize=1 << 15)
def token_atoms(tag: str, content: str, font: str) -> tuple[Atom, ...]:
    content = _INVISIBLE.sub("", unicodedata.normalize("NFC", content))
    if tag != "mtext" or "\n" in content:
        content = content.strip(" \t\r\n")
    return tuple(atom for piece in _PIECE.finditer(content) for atom in _piece(piece, tag, font))


def _piece(match: re.Match[str], tag: str, font: str) -> Iterator[Atom]:
    piece = match.group()
    match match.lastgroup:
        case "number":
            yield Atom(NUMBER, f"\\mathbf{{{piece}}}" if font.startswith("bold") else piece)
        case "words":
            yield from _words(" ".join(piece.split()), tag, font)
        case "blank":
            yield BLANK
        case "dots":
            yield ATOMS["…"]
        case "struck":
            for atom in token_atoms(tag, piece[:-1], font):
                name = "not" if atom.kind == RELATION else "cancel"
                yield replace(atom, tex=f"\\{name}{{{atom.tex}}}")
        case "accented":
            yield _accented(piece)
        case "raised" | "lowered":
            raised = match.lastgroup == "raised"
            plain = unicodedata.normalize("NFKC", piece).replace("−", "-")
            scripts = ("^" if raised else "_") + script_group(plain)
            yield Atom(SCRIPT, "", scripts=scripts, raised=raised, lowered=not raised)
        case _:
            yield from _character(piece, tag, font)


@lru_cache(maxsize=256)
def space_of(width: str) -> Atom:
    if length := _LENGTH.match(width):
        return Atom(SPACE, "", width=float(length[1]) * _EM.get(length[2], 1.0))
    return Atom(SPACE, "") if width.startswith(("-", "negative")) else WORD_SPACE


def script_group(tex: str) -> str:
    """Braces a script, unless it is one character or one plain command."""
    if len(tex) == 1:
        return tex + (END_DIGIT if tex.isdigit() else END_COMMAND)
    return tex if tex in _BARE_SCRIPTS else f"{{{tex}}}"


def _words(words: str, tag: str, font: str) -> Iterator[Atom]:
    if words in FUNCTIONS and (tag != "mtext" or words not in _AMBIGUOUS):
        yield Atom(FUNCTION, FUNCTIONS[words])
        return
    phrase, _, ending = words.rpartition(" ")
    if ending in ("sin", "cos", "tan"):  # "Substitute cos", with the argument in the next element.
        yield from (*_words(phrase, tag, font), WORD_SPACE, Atom(FUNCTION, FUNCTIONS[ending]))
        return
    if words in _ALWAYS_SPACED and not font.startswith("bold"):
        yield from (WORD_SPACE, Atom(TEXT, text(words)), WORD_SPACE)
        return
    # A short italic run, or "dx" or "AB" as one identifier, is a product of variables.
    variables = (
        words.isascii()
        and words.isalpha()
        and (
            len(words) == 1
            or (font == "italic" and len(words) <= 3)
            or (tag == "mi" and _VARIABLE_PAIR.fullmatch(words))
        )
    )
    if variables and font in FONTS:
        yield Atom(SYMBOL, f"\\{FONTS[font]}{{{words}}}")
    elif variables and (font == "italic" or (tag != "mtext" and font != "normal")):
        yield Atom(SYMBOL, words)
    elif font.startswith("bold"):
        yield Atom(TEXT, f"\\textbf{{{words}}}")
    else:
        yield Atom(TEXT, text(words.replace("Å", r"\AA{}")))


def _accented(pair: str) -> Atom:
    return Atom(SYMBOL, f"\\{OVER_ACCENTS[pair[1]][0]}{{{pair[0]}}}")


def _character(character: str, tag: str, font: str) -> Iterator[Atom]:
    if character in GREEK and font.startswith("bold"):
        yield Atom(SYMBOL, f"\\boldsymbol{{{GREEK[character]}}}")
    elif character in ATOMS:
        yield ATOMS[character]
    elif character.isspace():
        yield WORD_SPACE
    else:
        yield from _rare_character(character, tag, font)


def _rare_character(character: str, tag: str, font: str) -> Iterator[Atom]:
    """Spells out what Unicode can decompose, and keeps any other visible character as text."""
    form = unicodedata.decomposition(character)
    plain = unicodedata.normalize("NFKD", character)
    if unicodedata.category(character)[0] in "CM":
        raise MathError(f"the character U+{ord(character):04X} has no LaTeX form")
    if form.startswith("<font>"):
        name = unicodedata.name(character).lower().replace("bold italic", "bold-italic")
        yield from token_atoms("mi", plain, next((f for f in _NAMED_FONTS if f in name), ""))
    elif form.startswith("<fraction>"):
        yield Atom(SYMBOL, "\\frac{{{}}}{{{}}}".format(*plain.split("⁄")), tall=True)
    elif form.startswith(("<compat>", "<wide>", "<small>", "<square>")) and plain[0] != " ":
        yield from token_atoms(tag, plain, font)
    elif len(plain) == 2 and plain[0].isascii() and plain[1] in OVER_ACCENTS and plain[0] != " ":
        yield _accented(plain)
    else:
        yield Atom(SYMBOL, text(character.translate(TEXT_ESCAPES)))
