"""Finds the maths among a line's tokens, and writes it as LaTeX between the draft's marks."""

import re
from collections.abc import Sequence
from itertools import groupby

from sources.pdf.tokens import Token
from sources.textbook import atoms
from sources.textbook.piece import CLOSE, OPEN
from sources.textbook.symbols import ATOMS, FUNCTIONS, TEXT_ESCAPES

_SHORT_WORD = re.compile(
    r"[aAI]|(?i:an|as|at|be|by|do|if|in|is|it|no|of|on|or|so|to|up|we|and|for|the)"
)
_QUAD = 0.65  # In em.
_TYPOGRAPHY = "’‘–—‐‑…•†‡§£¥¢✓\\_#@&$~"
_JOINERS = "()[]{}|/.,;:!-–*%'"
_OPENING, _CLOSING = "([{", ")]}"


def inline(tokens: Sequence[Token]) -> str:
    pieces = []
    for is_maths, group in groupby(zip(_maths(tokens), tokens, strict=True), lambda pair: pair[0]):
        stretch = [token for _, token in group]
        if is_maths:
            pieces.append(" " * stretch[0].spaced + formula(stretch))
        else:
            words = "".join(" " * token.spaced + token.text for token in stretch)
            # The room left for an italic letter's slant is no space.
            pieces.append(re.sub(r"^ (?=[.,;:?)’](?!\w))", "", words).replace("$", r"\$"))
    return "".join(pieces).strip()


def formula(tokens: Sequence[Token]) -> str:
    return OPEN + atoms.finish(_latex(tokens)) + CLOSE


def is_formula(tokens: Sequence[Token]) -> bool:
    """More maths than words."""
    flags = _maths(tokens)
    words = sum(not flag and t.text.isalpha() for flag, t in zip(flags, tokens, strict=True))
    return words * 2 < sum(flags) and words < 5


def _maths(tokens: Sequence[Token]) -> list[bool]:
    """Maths spreads from what can be nothing else over the numbers and signs around it."""
    sure = [_is_sure(token) for token in tokens]
    possible = [sure[place] or _may_join(tokens, place) for place in range(len(tokens))]
    for place, token in enumerate(tokens[1:], 1):
        # An argument or a set may hold words: P(no rain).
        applied = token.text == "(" and sure[place - 1] and not token.spaced
        if (applied or token.text == "{") and (end := _partner(tokens, place)):
            possible[place:end] = [True] * (end - place)
    flags = [False] * len(tokens)
    start = 0
    for end in range(len(tokens) + 1):
        if end == len(tokens) or not possible[end] or _ends_clause(tokens, start, end):
            if any(sure[start:end]):
                first, last = _trimmed(tokens, start, end)
                flags[first:last] = [True] * (last - first)
            start = end + 1
    return flags


def _is_sure(token: Token) -> bool:
    text, font = token.text, token.font
    if token.above or token.below:
        return True
    if text.isascii() and text.isalpha():
        return font.maths or (font.italic and len(text) == 1 and not _SHORT_WORD.fullmatch(text))
    return text in ATOMS and text not in _TYPOGRAPHY and (not text.isascii() or text in "=<>+")


def _may_join(tokens: Sequence[Token], place: int) -> bool:
    token = tokens[place]
    after = tokens[place + 1] if place + 1 < len(tokens) else None
    before = tokens[place - 1] if place else None
    if not token.text.isalpha():
        return token.text.isdecimal() or token.text in _JOINERS
    if token.text in FUNCTIONS:
        return True
    if before and not token.spaced and (_is_sure(before) or before.text == "/"):
        return True
    if after and not after.spaced and (_is_sure(after) or after.text in "/("):
        return True
    operand = any(other and _is_operator(other) for other in (before, after))
    if token.font.italic:
        return len(token.text) <= 3 and (operand or not _SHORT_WORD.fullmatch(token.text))
    return len(token.text) == 1 and operand


def _is_operator(token: Token) -> bool:
    return _is_sure(token) and not token.text.isalnum() and token.text not in _CLOSING + "|°′∞"


def _ends_clause(tokens: Sequence[Token], start: int, place: int) -> bool:
    token = tokens[place]
    stop = token.text in ".,;" or (token.text == ":" and not token.spaced)
    if not stop or token.above or _unclosed(tokens[start:place]) > 0:
        return False
    following = tokens[place + 1 : place + 2]
    dots = any(each.text == "." for each in (tokens[place - 1], *following))
    return not dots and all(each.spaced for each in following)


def _unclosed(tokens: Sequence[Token]) -> int:
    return sum((token.text in _OPENING) - (token.text in _CLOSING) for token in tokens)


def _partner(tokens: Sequence[Token], start: int) -> int | None:
    """Just past the bracket that closes the one at `start`."""
    depth = 0
    for place in range(start, len(tokens)):
        depth += _unclosed([tokens[place]])
        if not depth:
            return place + 1
    return None


def _trimmed(tokens: Sequence[Token], start: int, end: int) -> tuple[int, int]:
    """Without the sentence's own punctuation and brackets."""
    while start < end:
        first, last = tokens[start], tokens[end - 1]
        unclosed = _unclosed(tokens[start:end])
        decimal = first.text == "." and first.spaced
        hyphen = first.text in "-–" and start > 0 and not first.spaced
        stray = hyphen or (first.text in ".,;:!')]" and not decimal)
        if not _is_sure(first) and (stray or (first.text in _OPENING and unclosed > 0)):
            start += 1
        elif not _is_sure(last) and (
            last.text in ".,;:-–([" or (last.text in _CLOSING and unclosed < 0)
        ):
            end -= 1
        else:
            break
    return start, end


def _latex(tokens: Sequence[Token], script: bool = False) -> str:
    pieces = []
    for place, token in enumerate(tokens):
        if place:
            pieces.append(_space(tokens[place - 1], token, script))
        pieces += [_atom(token), _script("_", token.below), _script("^", token.above)]
    return "".join(pieces)


def _space(before: Token, token: Token, script: bool) -> str:
    if token.gap > _QUAD and not (_is_operator(before) or _is_operator(token)):
        return f" {atoms.command('quad')}"
    if not token.spaced or script:
        return ""
    if _is_operator(before) or _is_operator(token) or before.text in ",;":
        return " "
    if _is_word(before) or _is_word(token) or (before.text + token.text).isdecimal():
        return atoms.text(" ")
    return " " if before.text.isalnum() and token.text.isalnum() else ""


def _is_word(token: Token) -> bool:
    latin = token.text.isalpha() and token.text not in ATOMS and token.text not in FUNCTIONS
    slanted = token.font.italic and len(token.text) <= 3
    return latin and not (token.font.maths or slanted or (token.font.bold and len(token.text) == 1))


def _atom(token: Token) -> str:
    text, font = token.text, token.font
    if atom := ATOMS.get(text):
        return atom.tex or atom.scripts
    if text in FUNCTIONS:
        return FUNCTIONS[text]
    if text.isdecimal():
        return text
    if _is_word(token) or not (text.isascii() and text.isalpha()):
        return atoms.text(text.translate(TEXT_ESCAPES))
    if font.alphabet:
        return rf"\{font.alphabet}{{{text}}}"
    return rf"\mathbf{{{text}}}" if font.bold else text


def _script(sign: str, tokens: Sequence[Token]) -> str:
    if not tokens:
        return ""
    if all(token.text in "′″" for token in tokens):
        return _latex(tokens, script=True)
    only = tokens[0].text
    if len(tokens) == len(only) == 1 and only.isascii() and only.isalnum():
        return sign + only + (atoms.END_DIGIT if only.isdigit() else atoms.END_COMMAND)
    latex = _latex(tokens, script=True).removeprefix("^")
    return f"{sign}{{{latex}}}"
