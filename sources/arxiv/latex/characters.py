"""Accents, symbols and TeX's punctuation as Unicode, through pylatexenc's tables."""

import re
from functools import cache, lru_cache

from pylatexenc.latex2text import LatexNodes2Text

ACCENTS = frozenset(f"\\{sign}" for sign in "'`^\"~=.cvuHkrdb")
_OWN = {
    **dict.fromkeys((" ", ",", ";", ":", "quad", "qquad", "enspace", "thinspace", "space"), " "),
    **{sign: sign for sign in "%&#_{}"},
    **dict.fromkeys(("$", "textdollar"), "\\$"),
    **dict.fromkeys(("!", "rm", "bf", "it", "tt", "sf", "cal", "displaystyle", "bgroup"), ""),
    "S": "§",
    "P": "¶",
    "checkmark": "✓",
    "slash": "/",
    "textunderscore": "_",
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "dag": "†",
}
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘"}


@cache
def _converter() -> LatexNodes2Text:
    return LatexNodes2Text()


def dingbat(code: str) -> str:
    """pifont's `\\ding{51}`, the tick in many tables. Unicode keeps the font's order."""
    number = int(code) if code.isdecimal() else 0
    for first, last, sign in ((33, 126, "✁"), (172, 181, "①"), (182, 254, "❶")):
        if first <= number <= last:
            return chr(ord(sign) + number - first)
    return "•"


def punctuate(text: str) -> str:
    for typed, printed in _LIGATURES.items():
        text = text.replace(typed, printed)
    return text


@lru_cache(maxsize=4096)
def symbol(command: str) -> str | None:
    """None for a command that is not a plain symbol."""
    if command[1:] in _OWN:
        return _OWN[command[1:]]
    spec = _converter().latex_context.get_macro_spec(command[1:])
    sign = spec.simplify_repl if spec else None
    return sign if isinstance(sign, str) and sign and "%" not in sign else None


@lru_cache(maxsize=4096)
def accented(command: str, letter: str) -> str:
    if not letter.isalpha():
        return letter or command[1:]
    return str(_converter().latex_to_text(f"{command}{{{letter}}}"))


@lru_cache(maxsize=4096)
def plain(latex: str) -> str:
    """For short texts outside the paper's body: names in a bibliography, titles in metadata."""
    if "\\" in latex:
        # pylatexenc raises assorted errors on commands that lack their arguments.
        try:
            latex = _converter().latex_to_text(latex)
        except (IndexError, KeyError, AttributeError, TypeError, ValueError):
            latex = latex.replace("\\", "")
    return " ".join(re.sub(r"[{}$]", "", latex).replace("~", " ").split())
