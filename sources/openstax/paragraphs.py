"""A run of inline text becomes paragraphs, and the displayed formulas between them."""

import re

from sources.openstax.draft import BREAK
from sources.openstax.mathml import is_display
from sources.openstax.spacing import tidy
from sources.textbook.piece import MATHS, Piece

_SOFT_BREAK = re.compile(rf"(?<=[^.?!:\s{BREAK}]) ?{BREAK}[ {BREAK}]*(?=[a-z])")
_WRAPPED_CELL = re.compile(rf"(?<=[A-Za-z,]) ?{BREAK}[ {BREAK}]*(?![ {BREAK}]|\(\w\))")
# Directions to the book's reader. `[T]` marks an exercise that calls for a calculator.
_SIGNPOSTS = re.compile(
    r"\s*If you missed th\w+ (problem|question)s?,? review[^.]*\.?"
    r"|Before you get started, take this readiness quiz\.?"
    r"|If you miss a problem, go back to the section listed and review the material\.?"
    r"|^\[T\] ?|^(Try It|Check Your Understanding)\b(?-i:(?! [a-z]))[.:]? ?",
    re.I,
)
_SIGNPOST_STARTS = ("[T]", "Try", "TRY", "Check", "CHECK")


def paragraphs(text: str, in_table: bool) -> list[Piece]:
    if not text or text.isspace():
        return []
    text = tidy(text)
    if text.startswith(_SIGNPOST_STARTS) or "you miss" in text or "readiness" in text:
        text = _SIGNPOSTS.sub("", text)
    if BREAK not in text and not is_display(text) and text[:1] not in " .,;:":
        return [Piece("text", text.rstrip())]
    if BREAK in text:
        text = _SOFT_BREAK.sub(" ", _WRAPPED_CELL.sub(" ", text) if in_table else text)
    if is_display(text):
        text = MATHS.sub(lambda m: BREAK + m[0] + BREAK if is_display(m[1]) else m[0], text)
    pieces = []
    for line in map(str.strip, text.split(BREAK)):
        if is_display(line) and MATHS.fullmatch(line):
            pieces.append(Piece("formula", line))
        elif line.strip(" .,;:"):
            pieces.append(Piece("text", line[2:] if line[:2] in (". ", ", ", "; ") else line))
    return pieces
