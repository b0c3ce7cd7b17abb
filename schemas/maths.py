"""Where the maths in a text is, and what it states. `schemas.formula` parses a formula."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

_BODY = r"(?:\\[\s\S]|[^$\\])++"
MATHS = re.compile(
    r"(?<!\\)(?:\$\$(?:\\[\s\S]|[^$\\]|\$(?!\$))++\$\$"
    # The second dollar of "$5 and $10", "$5-$10" or "$5 for $n$" closes nothing.
    rf"|\$(?=\s){_BODY}\$|\$(?=\d){_BODY}(?<![\s(])\$(?!\d)|\$(?!\d){_BODY}(?<!\s)\$"
    rf"|\${_BODY}(?<=\s)\$(?![\w\\(-])"
    r"|\\\((?:\\[^()]|[^\\])++\\\)|\\\[(?:\\[^\[\]]|[^\\])++\\\])"
)
"""A formula with its delimiters: `$…$`, `$$…$$`, `\\(…\\)` or `\\[…\\]`. It has no groups."""
NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
SIGN = re.compile(r"([=≈<>≤≥≠])")
CHINESE = "\u3400-\u9fff"

_CODE = re.compile(
    r"^ *(```+|~~~+)[^`\n]*\n[\s\S]*?(?:^ *\1|\Z)|(?<!`)(`{1,3})(?!`)[^\n]+?(?<!`)\2(?!`)",
    re.MULTILINE,
)
_GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_COMMANDS = (
    _GREEK
    | {name.title(): letter.upper() for name, letter in _GREEK.items()}
    | {"varphi": "φ", "varepsilon": "ε", "ell": "l", "circ": "°", "infty": "∞", "pm": "±"}
    | {"times": "*", "cdot": "*", "div": "/", "approx": "≈", "ne": "≠", "neq": "≠"}
    | {"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "lt": "<", "gt": ">"}
    | {"dfrac": r"\frac", "tfrac": r"\frac", "quad": ";", "qquad": ";", "\\": ";", "%": "%"}
    | {"Rightarrow": ";", "implies": ";", "Longrightarrow": ";"}
    | dict.fromkeys(["left", "right", "displaystyle", "vec", "mathbf", "boldsymbol", "!"], "")
    | dict.fromkeys([",", ";", ":", " ", "$"], " ")
    | {name: f" {name} " for name in ("sin", "cos", "tan", "sec", "csc", "cot", "ln", "log")}
)
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
_ENVIRONMENT = re.compile(r"\\begin\{array\}\{[^{}]*\}|\\(?:begin|end)\{\w+\*?\}")
_SIGNS = tuple(zip("−–×·⋅÷ϕµ", "--***/φμ", strict=True))
_BARE_FRACTION = re.compile(r"\\frac ?(\d) ?(\d)")
_DEGREES = re.compile(r"\^\{?°\}?")
_SUPERSCRIPT = re.compile("[⁻⁰¹²³⁴-⁹]+")
_SUBSCRIPT = re.compile("[₀-₉]+")

# Flattening would read "①3" as 13, "2½" as 21/2, and "7，100" as 7,100.
_BEFORE_FLATTENING = [(r"[①-⒛，、。；]", ";"), (r"[¼-¾⅐-⅞]", r" \g<0>"), (r"!=", "≠")]
_IN_MATHS = [
    (r"\s+", " "),
    # A row that opens with a sign continues the row above. One that opens with + or - may.
    (r";[ &]*+(?=[=≈<>≤≥≠])", " "),
    (r";[ &]*+(?=[-+*/])", " @ "),
    (r"& ?(?=[=≈<>≤≥≠])|(?<=[=≈<>≤≥≠]) ?&", " "),
]
# A colon or a comma between digits is part of a time, a ratio or a number.
_STOP = r"[;&\n]|(?<!\d):|:(?!\d)|,(?!\d)(?![^()\[\]]{0,80}[)\]])|(?<!\.)\.(?![\d.\\{])"
_MATHS_STOP = re.compile(
    rf"{_STOP}|\\text\{{ ?(?:and|or|so|if|for|[A-Za-z]{{2,}} [^{{}}]{{4,}}|[A-Z][a-z]+[.:]) ?\}}"
)
_PROSE_STOP = re.compile(
    rf"{_STOP}|\$|\([{CHINESE}]+\)|[{CHINESE}]+|(?<![\\_{{A-Za-z])(?!(?:sin|cos|tan|log|sqrt|exp)\b)"
    r"(?:[A-Za-z]{3,}|(?i:a[nst]|b[ey]|[dgnst]o|i[fnst]|o[fnr]|u[ps]|[hw]e))(?![A-Za-z])"
)
# A label such as "(2)" is no factor.
_LABEL = re.compile(r"^ ?\(\d\d?\)(?= ?[\d(])| \(\d\d?\) ?$")
_GOES_ON = re.compile(rf"\$|(?:[A-Za-z{CHINESE}]+ ?){{1,2}}[-+*/\d]")
# Subscripts, exponents and the numbers of figures or steps are names, not quantities.
_NOT_A_QUANTITY = re.compile(
    r"[_^](?:\{[^{}]*\}|\d)|\b(?:Figure|Table|Equation|[Ss]tep) \d+|\bSection \d+(?:\.\d+)*"
    r"|^\d\. (?=[A-Z])|(?<=[.:] )\d\. (?=[A-Z])",
    re.MULTILINE,
)


def latex_of(formula: str) -> str:
    """A match of `MATHS` without its delimiters."""
    return formula[2:-2] if formula.startswith(("$$", "\\")) else formula[1:-1]


def without_code(text: str) -> str:
    """Leaves one backtick for each code span or fence."""
    return _CODE.sub("`", text)


@lru_cache(maxsize=4096)
def flatten(text: str) -> str:
    """Gives each symbol one spelling, whether it was typed in LaTeX or in Unicode."""
    if not text.isascii():
        text = _SUPERSCRIPT.sub(r"^{\g<0>}", _SUBSCRIPT.sub(r"_{\g<0>}", text))
        text = unicodedata.normalize("NFKC", text)
        for sign, plain in _SIGNS:  # Many times quicker than `translate`.
            text = text.replace(sign, plain)
    text = _ENVIRONMENT.sub(";", text).replace("{,}", ",")
    text = _COMMAND.sub(lambda match: _COMMANDS.get(match[1], match[0]), text)
    return _DEGREES.sub("°", _BARE_FRACTION.sub(r"\\frac{\1}{\2}", text))


@lru_cache(maxsize=4096)
def numbers(text: str) -> frozenset[Decimal]:
    """The magnitudes that a text writes in digits."""
    found = re.findall(NUMBER, _NOT_A_QUANTITY.sub(" ", flatten(text)))
    return frozenset(Decimal(each.replace(",", "")) for each in found)


class Relation(NamedTuple):
    """A run such as `a = b ≈ c`: three sides and two signs."""

    sides: tuple[str, ...]
    signs: tuple[str, ...]
    before_word: bool = False
    """Whether a word follows, which may be the unit of the last side."""

    def __str__(self) -> str:
        pairs = zip(self.signs, self.sides[1:], strict=True)
        return self.sides[0] + "".join(f" {sign} {side}" for sign, side in pairs)


def relations(text: str) -> Iterator[Relation]:
    """The equations and inequalities that a text states, in maths or typed into its prose."""
    for pattern, replacement in _BEFORE_FLATTENING:
        text = re.sub(pattern, replacement, text)
    for span in MATHS.finditer(text):
        maths = flatten(latex_of(span[0]))
        for pattern, replacement in _IN_MATHS:
            maths = re.sub(pattern, replacement, maths)
        for statement, _, following in _statements(maths, _MATHS_STOP):
            following = following or text[span.end() : span.end() + 4].lstrip(" (（")
            yield from _relation(statement, False, False, following)
    # Outside maths a dollar is a price, and the dollars put back stand for formulas.
    prose = "$".join(flatten(each).replace("$", "") for each in MATHS.split(text))
    for statement, before, following in _statements(prose, _PROSE_STOP):
        is_glued = re.fullmatch(r"[A-Za-z$][\d(^_]", before + statement[:1])
        is_tail = bool(is_glued) or statement.lstrip().startswith("-")
        is_head = bool(_GOES_ON.match(following))
        yield from _relation(_LABEL.sub("", statement), is_tail, is_head, following.lstrip("("))


def _statements(text: str, stop: re.Pattern[str]) -> Iterator[tuple[str, str, str]]:
    """Each piece between stops, with the character before it and a little of what follows."""
    start = 0
    for match in stop.finditer(text + ";"):
        end = match.start()
        yield text[start:end], text[max(start - 1, 0) : start], text[end : end + 30]
        start = match.end()


def _relation(statement: str, is_tail: bool, is_head: bool, following: str) -> Iterator[Relation]:
    """Leaves out an end that is only part of a side, as in "3 apples + 4 + 5 = 12"."""
    pieces = [piece.strip() for piece in SIGN.split(statement)]
    if is_tail or not pieces[0] or pieces[0].startswith("+"):
        pieces = pieces[2:]
    if pieces and (is_head or not pieces[-1]):
        pieces, following = pieces[:-2], ""
    if len(pieces) > 1 and all(pieces):
        before_word = following[:1].isalpha() or following.startswith(("%", "％", "°", "\\"))
        yield Relation(tuple(pieces[::2]), tuple(pieces[1::2]), before_word)
