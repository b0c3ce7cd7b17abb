"""The letters that stand for quantities, and whether a chain says what they are."""

import re

from gates.text.spoken import in_symbols
from gates.text.words import MATHS, flatten
from schemas.chain import Chain

_LETTER = r"[A-Za-zΑ-Ωα-ω]"
_ALONE = re.compile(rf"(?<![\w\\'’]){_LETTER}(?![^\W\d_]|['’][a-z])")
_NO_SYMBOL = re.compile(
    r"\\(?:text|mathrm|operatorname)\{[^{}]*\}|_(?:\{[^{}]*\}|\w)|\\[A-Za-z]+"
    r"|sin|cos|tan|sec|csc|cot|ln|log"
)
_SUBSCRIPT_AND_ARGUMENTS = r"(?:_(?:(?:\\text)?\{(?:[^{}]|\{[^{}]*\})*\}|\w))?(?:\([^()]*\))?"
# Coordinates, time, functions, constants and ohms need no introduction.
_CUSTOMARY = frozenset("xyztfgeijkdπΔΩ")
_PANEL = re.compile(r"\([a-z]\)|[“\"][a-z][”\"]|\b(?:[Ff]igure|[Pp]art|[Gg]raph) [a-z]\b")


def orphaned_symbol(lost: str, chain: Chain) -> str | None:
    """A letter that the lost description names, and the working uses without explaining it."""
    if not (named := symbols(_PANEL.sub(" ", lost)) - _CUSTOMARY):
        return None
    working = "\n".join(step.text for step in chain.steps if step.tag == "TEXT")
    given = "\n".join(s.text for s in chain.steps if s.part == "problem" or s.tag == "IMAGE")
    explained = _in_prose(working) | symbols(given) | _in_products(lost, given)
    unexplained = (named & _in_maths(working)) - explained
    return min((each for each in unexplained if not _is_defined(each, working)), default=None)


def _in_maths(text: str) -> set[str]:
    return set(re.findall(_LETTER, _NO_SYMBOL.sub(" ", flatten(" ".join(MATHS.findall(text))))))


def _in_prose(text: str) -> set[str]:
    """Here "a" and "I" are words."""
    return set(_ALONE.findall(in_symbols(MATHS.sub(" ", text)))) - set("aAI")


def _in_products(lost: str, given: str) -> set[str]:
    """Alt text writes `$mg$` as the word "mg"."""
    products = set(re.findall(rf"(?<!\\)\b{_LETTER}{{2,3}}\b", " ".join(MATHS.findall(lost))))
    return set("".join(products.intersection(re.findall(r"\w+", given))))


def symbols(text: str) -> set[str]:
    return _in_maths(text) | _in_prose(text)


def _is_defined(letter: str, working: str) -> bool:
    """By an equation for it, or by a sentence in which it stands alone: "the radius $R$"."""
    name = rf"\{{?{letter}\}}?{_SUBSCRIPT_AND_ARGUMENTS}"
    return bool(re.search(rf"(?<![\w\\]){name} *&?[=≈]|\${name}\$", flatten(working)))
