"""Text as words, so that `$mg\\sin\\theta$` and "mg sin θ" compare equal."""

import re
import unicodedata
from functools import lru_cache

MATHS = re.compile(r"(?<!\\)\$\$.+?(?<!\\)\$\$|(?<!\\)\$.+?(?<!\\)\$", re.DOTALL)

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
_ENVIRONMENT = re.compile(r"\\begin\{array\}\{[^}]*\}|\\(?:begin|end)\{\w+\*?\}")
_SIGNS = str.maketrans("−–×·⋅÷ϕµ", "--***/φμ")
_SUPERSCRIPT = re.compile("[⁻⁰¹²³⁴-⁹]+")
_SUBSCRIPT = re.compile("[₀-₉]+")
_OPENING = re.compile(
    r"^(?:in|for) the (?:following|next) (?:\w+ )?(?:exercise|problem)s?[,:]\s*([a-z](?=[a-z]))?",
    re.I,
)
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\\[a-z]+|([{UNSPACED}]|\d+(?:\.\d+)?|[a-z]+|[^\W\d_{UNSPACED}a-z]+)")
_COMMON = """a about above after again all also an and another any are as at be because been before
being below both but by can could did do does each either first for from get give given gives go
had has have here how however i if in into is it its just let like may me more most much must my
need next no not now of on once one only or other our out own s same see shall should since so
some such than that the their them then there therefore these they this those thus to too two us
use used using very want was we were what when where whether which while who why will with would
you your figure image picture diagram show shown shows"""
COMMON_WORDS = frozenset(_COMMON.split())


@lru_cache(maxsize=4096)
def flatten(text: str) -> str:
    """Gives each symbol one spelling, whether it was typed in LaTeX or in Unicode."""
    text = _SUPERSCRIPT.sub(r"^{\g<0>}", _SUBSCRIPT.sub(r"_{\g<0>}", text))
    text = _ENVIRONMENT.sub(";", unicodedata.normalize("NFKC", text)).replace("{,}", ",")
    text = _COMMAND.sub(lambda match: _COMMANDS.get(match[1], match[0]), text)
    text = re.sub(r"\\frac ?(\d) ?(\d)", r"\\frac{\1}{\2}", text)
    return re.sub(r"\^\{?°\}?", "°", text.translate(_SIGNS))


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    """Words, numbers and symbols in lower case. Chinese and Japanese count by the character."""
    return tuple(filter(None, _WORD.findall(flatten(text).lower())))


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    """The words that carry content, cut to their stems."""
    return frozenset(stem(word) for word in words(text) if word not in COMMON_WORDS)


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    return re.sub(r"(?<=[a-z]{3})(ing|ed|es|ly|e|(?<!s)s)$", "", word)[:7]


def without_opening(problem: str) -> str:
    """`In the following exercises, solve.` gives `Solve.`, as one exercise stands alone."""
    return _OPENING.sub(lambda match: (match[1] or "").upper(), problem)


def ngrams(text: str, size: int) -> list[tuple[str, ...]]:
    found = words(text)
    return list(zip(*(found[offset:] for offset in range(size)), strict=False))


def loops(text: str) -> bool:
    """Over a quarter of its runs of four words come again."""
    grams = ngrams(text, 4)
    return len(set(grams)) < 0.75 * len(grams)


def copied_share(text: str, other: str, size: int = 4) -> float:
    """The share of the text's words that stand in a run of `size` words which `other` has too."""
    count = len(words(text))
    if not count:
        return 1.0
    size = min(size, count)
    known = set(ngrams(other, size))
    starts = [start for start, gram in enumerate(ngrams(text, size)) if gram in known]
    return len({start + offset for start in starts for offset in range(size)}) / count


def shared_share(text: str, other: str) -> float:
    """The share of the text's terms that `other` has too."""
    own = terms(text)
    return len(own & terms(other)) / len(own) if own else 0.0
