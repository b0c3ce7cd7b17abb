"""Maths that is read aloud, written as LaTeX where it has only one reading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from string import ascii_letters

from sources.openstax.pictured.readings import Tokens, agree, tokens_of, values
from sources.textbook.piece import CLOSE, MATHS, OPEN
from sources.textbook.wording import CARDINALS

_RELATIONS = {
    "is less than or equal to": r"\le",
    "is greater than or equal to": r"\ge",
    "is less than": "<",
    "is greater than": ">",
    "is not equal to": r"\ne",
    "does not equal": r"\ne",
    "might equal": r"\overset{?}{=}",
    **dict.fromkeys(("is equal to", "is equal", "equal to", "equals", "equal", "="), "="),
}
_ORDINALS = ("third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_PARTS = {"half": 2, "halves": 2} | {
    name + plural: value for value, name in enumerate(_ORDINALS, 3) for plural in ("", "s")
}
_SIGNS = {
    **dict.fromkeys(("plus", "+"), "+"),
    **dict.fromkeys(("minus", "-", "–", "−"), "-"),
    **dict.fromkeys(("negative", "Negative"), "~"),
    **dict.fromkeys(("divided by", "over", "/"), "/"),
    **{f"open parenthes{end}": "(" for end in ("is", "es")},
    **{f"{close} parenthes{end}": ")" for close in ("close", "closed") for end in ("is", "es")},
    "times": "*",
    "squared": "^2",
    "cubed": "^3",
}
_PHRASES = sorted(filter(lambda each: len(each) > 1, [*_RELATIONS, *_SIGNS]), key=len, reverse=True)
_TOKEN = re.compile(
    rf"\d+ (?:{'|'.join(_PARTS)})\b|"
    r"\d+/\d+(?![\d/]|\.\d)|\d+(?:,\d{3})*(?:\.\d+)?|[=+/()–−-]|(?<![A-Za-z'’])"
    rf"(?:{'|'.join(_PHRASES)}|(?:{'|'.join(CARDINALS)})(?:-(?:{'|'.join(_PARTS)}))?|[A-Za-z])"
    r"(?![A-Za-z'’]|-[a-z]{2})"
)
_RUN = re.compile(rf"(?>{_TOKEN.pattern})(?: ?(?>{_TOKEN.pattern}))++")
# Any other neighbour may be part of the formula, as in `f of x` or `3 percent of`.
_BEFORE = re.compile(
    r"(?:^|[:;.?!,] |\b(?:gets?|is|so|then|becomes|gives(?: us)?|have|let|since|that|into|or"
    r"|yields?"
    r"|equation|expression|inequality|formula|polynomial|trinomial|substitute|simplifies to"
    r"|hence|obtain|because"
    r"|(?:^|, )for|when|[a-z]{4}(?<!ared)(?<!ubed),? and) )$",
    re.I,
)
_AFTER = re.compile(
    r"$|[.:;?](?!\d)|, | (?:which|or|into|so|then|as the|to (?:find|get)|and(?! \w+[- ]\w+(th"
    r"|rd|lf)))\b"
)
_GROUPING = re.compile(
    r"quantit|(?<!open )(?<!close )(?<!closed )parenthes|bracket|\broot|radical|power|exponent"
    r"|absolute|\ball (?:over|divided)|(?:sum|difference|product|quotient) of|\blog\b|\bend\b"
)
_SENTENCE = re.compile(r"(?:[^.?!]+|\.(?! |$))++[.?!]?")
_ATOM = r"~?(?:\d+(?:\.\d+)?(?:@[A-Za-z])*|[A-Za-z](?:@[A-Za-z])*)"
_QUOTIENT = re.compile(rf"({_ATOM})/((?:~?\d+(?:\.\d+)?|[A-Za-z]))")
_FRACTION = re.compile(r"\(\((\d+)\)/\((\d+)\)\)")
_SOME_VALUES = {letter: ord(letter) / 37 for letter in ascii_letters}
_INNERMOST = re.compile(r"\(([^()]*)\)")


@dataclass(frozen=True)
class Spoken:
    """A formula within a text."""

    start: int
    end: int
    sides: tuple[Tokens, ...]
    relations: tuple[str, ...]
    asked: bool
    """It stands in a question, so it need not be true."""


def formulas(text: str) -> Iterator[Spoken]:
    """Those whose two ends are certain, in sentences that do not speak of brackets."""
    if OPEN in text:
        text = MATHS.sub(lambda match: "#" * len(match[0]), text)
    for sentence in _SENTENCE.finditer(text):
        if _GROUPING.search(sentence[0]):
            continue
        last_end = -1
        for run in _RUN.finditer(text, *sentence.span()):
            before = text[max(run.start() - 24, 0) : run.start()]
            follows_formula = text[last_end : run.start()] == " and "
            if not (follows_formula or _BEFORE.search(before)) or not _AFTER.match(text, run.end()):
                continue
            if parsed := _parsed(run[0]):
                last_end = run.end() if parsed[1] else -1
                yield Spoken(*run.span(), *parsed, asked=sentence[0].endswith("?"))


def _parsed(run: str) -> tuple[tuple[Tokens, ...], tuple[str, ...]] | None:
    sides, relations = [""], []
    for word in _TOKEN.findall(run):
        count, _, part = word.replace(" ", "-").partition("-")
        if word in _RELATIONS:
            relations.append(_RELATIONS[word])
            sides.append("")
        elif "/" in word[1:]:
            sides[-1] += " (({})/({}))".format(*word.split("/"))
        elif count.isdecimal() and part:
            sides[-1] += f" (({count})/({_PARTS[part]}))"
        elif count in CARDINALS:
            sides[-1] += (
                f" (({CARDINALS[count]})/({_PARTS[part]}))" if part else f" {CARDINALS[count]}"
            )
        else:
            sides[-1] += " " + _SIGNS.get(word, word.replace(",", ""))
    parsed = tuple(map(tokens_of, sides))
    for side in parsed:
        plain = "".join(side)
        # `x 2` has lost its exponent, `2 one-half` may be a mixed number, `3 negative 2` is a list.
        if re.search(r"@[\d~]|\d@\(\(", plain) or not values(side, _SOME_VALUES, loose=False):
            return None
    has_sign = any(token in "+-*/^" for token in parsed[0]) and not re.fullmatch(r"[\d/]+", run)
    return (parsed, tuple(relations)) if relations or has_sign else None


def written(text: str, found: list[Spoken]) -> str:
    """The text, with LaTeX for each of its formulas whose brackets are not in doubt."""
    for formula in reversed(found):
        if not formula.asked and (all(map(_is_plain, formula.sides)) or _proves_itself(formula)):
            latex = _latex(formula.sides[0])
            for relation, side in zip(formula.relations, formula.sides[1:], strict=True):
                latex += f" {relation} {_latex(side)}"
            text = f"{text[: formula.start]}{OPEN}{latex}{CLOSE}{text[formula.end :]}"
    return text


def _is_plain(side: Tokens) -> bool:
    """Describers leave brackets unsaid: `2 times x plus 3` is often 2(x + 3)."""
    plain = _FRACTION.sub("1", "".join(side))
    if "/" in plain:
        return _QUOTIENT.fullmatch(plain) is not None
    while group := _INNERMOST.search(plain):
        if not _is_flat_and_plain(group[1]):
            return False
        plain = plain.replace(group[0], "#")
    return _is_flat_and_plain(plain)


def _is_flat_and_plain(plain: str) -> bool:
    terms = re.split("[+-]", plain)
    if "*" in plain and (len(terms) > 1 or "^" in plain):
        return False
    # `x plus 3 squared` and `negative 3 squared` may square more than their last word.
    return not re.match(r"~[\d.]+\^", plain) and all(
        "^" in earlier or "^" not in term or "#^" in term for earlier, term in pairwise(terms)
    )


def _proves_itself(formula: Spoken) -> bool:
    """Arithmetic that comes out right by the usual precedence has lost no brackets."""
    plain = [_FRACTION.sub("1", "".join(side)) for side in formula.sides]
    return (
        bool(formula.relations)
        and all("=" in relation for relation in formula.relations)
        and not any("/" in side for side in plain)
        and all(agree(*pair, {}, loose=False) for pair in pairwise(formula.sides))
    )


def _latex(side: Tokens) -> str:
    plain = _FRACTION.sub(r"\\frac{\1}{\2}", "".join(side))
    plain = _QUOTIENT.sub(r"\\frac{\1}{\2}", plain)
    plain = re.sub(r"(?<=[-+*])(~[^-+*()]+)", r"(\1)", plain)
    plain = re.sub(r"[-+*]", r" \g<0> ", plain).replace("*", r"\cdot").replace("/", r" \div ")
    return plain.replace("~", "-").replace("@", "")
