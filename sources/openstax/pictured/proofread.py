"""The last look at transcribed working, with the whole document at hand."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from sources.openstax.pictured.contradictions import contradictions
from sources.openstax.pictured.retelling import LAYOUT
from sources.openstax.pictured.spoken import formulas, written
from sources.textbook.piece import Piece
from sources.textbook.wording import terms

_STEP = re.compile(r"(\([a-z]\))|Step (\d)\b")
_BARE_INSTRUCTION = re.compile(r"(?:Step \d\. )?(?:Check|Simplify|Verify)\b[A-Za-z ]*[.:]")
# An exponent that fell to the line, a stray mark, a bracket that was never opened.
_GARBLED = re.compile(
    r"\b[Nn]egative (?:is|and|into|times) |^how |su(?:b|per)script|\d by \d+ (?:divided|plus|x)|"
    r"(?<![A-Za-z'’-])[b-z] [2-9]\b(?! ?[A-Za-z]\b)|[_^]|^[^(]*[^(a-z]\)| a 1 "
    r"|square of \w \+|^a \d|(?:equals?|equal to|get|becomes) (?:minus )?\d+ by \d"
    # A pair or a product whose brackets were left unsaid.
    r"|(?:pair|solution|points?)(?: is)? (?:minus )?\d+, (?:minus |negative )?\d"
    r"|get \d*[a-z] (?:plus|minus) \d+, \d*[a-z] (?:plus|minus)"
)
# Read as it stands, `x plus 1 times x minus 3` is not the product that was meant.
_MISLEADING = re.compile(
    r"(?:\b\d*[a-z] (?:plus|minus) \d+ times|\b(?:divided by|over)) \d* ?[a-z](?: squared)?"
    r" (?:plus|minus) "
)
# Such working had a wrong digit or an unclear extent in half of the sampled documents.
_SPOKEN_ROOTS = re.compile(r"(?:plus or minus|positive or negative) [\w ]*square root")
_IN_WORDS = re.compile(r"\b(?:plus|minus|times|divided by|over|squared|cubed|root|power|than)\b")
# In samples, about half of the summaries with more operations left in words had a faulty step.
_MOST_IN_WORDS = 6
_SAYS_BRACKETS = re.compile(r"quantit|parenthes")


def proofread(pieces: list[Piece]) -> tuple[list[Piece], list[str]]:
    """The pieces without repeats and with LaTeX for spoken maths, and why they cannot be used."""
    pieces = _without_repeats(_without_echoes(pieces))
    lines = [each for each in pieces if each.transcribed and each.kind != "figure"]
    fault = next(_unmendable(pieces, lines), None) or _write_maths(pieces, lines)
    return pieces, [f"the description of its pictured working {fault}"] if fault else []


def _write_maths(pieces: list[Piece], lines: list[Piece]) -> str | None:
    """Gives the lines LaTeX for their spoken maths, and tells what is wrong with it."""
    problem = " ".join(each.text for each in pieces if each.part == "problem")
    # There, `90 m squared` is an area and not 90m^2.
    units = {"m"} if "meter" in problem else set()
    said = [
        (line.text, [x for x in formulas(line.text) if not any(units & set(y) for y in x.sides)])
        for line in lines
    ]
    printed = " ".join(e.text for e in pieces if e.part == "solution")
    if slip := next(contradictions(said, problem, printed), None):
        return f"contradicts itself or the problem: {slip}"
    for line, (text, found) in zip(lines, said, strict=True):
        line.text = written(text, found)
    if sum(len(_IN_WORDS.findall(each.text)) for each in lines) > _MOST_IN_WORDS:
        return "has too much maths in words that cannot be checked"
    return None


def _unmendable(pieces: list[Piece], lines: list[Piece]) -> Iterator[str]:
    for line in lines:
        if layout := LAYOUT.search(line.text.lower()):
            yield f"describes the page and not the working: {line.text[slice(*layout.span())]}"
        if garbled := _GARBLED.search(line.text):
            yield f"is garbled: {garbled[0][-20:]}"
        if _SPOKEN_ROOTS.search(line.text):
            yield "reads out a pair of roots, which cannot be checked"
        if (bare := _MISLEADING.search(line.text)) and not _SAYS_BRACKETS.search(line.text):
            yield f"leaves out brackets: {bare[0].strip()}"
    last = 0
    for piece in pieces:
        if piece.part == "solution" and (step := _STEP.match(piece.text)):
            number = int(step[2] or 0)
            if 1 < number <= last:
                yield f"repeats or reorders step {number}"
            last = number


def _without_echoes(pieces: list[Piece]) -> list[Piece]:
    """A picture's description often runs on into the sentence that is printed after it."""
    return [
        piece
        for piece, following in zip_longest(pieces, pieces[1:])
        if not (
            piece.transcribed
            and piece.kind == "text"
            and following
            and not following.transcribed
            and len(said := terms(piece.text)) > 3
            and said == terms(following.text)
        )
    ]


def _without_repeats(pieces: list[Piece]) -> list[Piece]:
    """A summary runs on into what is printed after it, and may leave an instruction stranded."""
    kept: list[Piece] = []
    for piece in pieces:
        if piece.kind == "text" and not piece.transcribed and kept and kept[-1].transcribed:
            printed = terms(piece.text)
            while kept and _is_echo(kept[-1], printed):
                kept.pop()
        last = kept[-1] if kept else None
        if last and last.kind == piece.kind == "text" and (last.transcribed or piece.transcribed):
            if piece.text.startswith(last.text):
                kept.pop()
            elif last.text.startswith(piece.text):
                continue
        kept.append(piece)
    work = [each for each in kept if each.part == "solution"]
    while len(work) > 1 and _BARE_INSTRUCTION.fullmatch(work[-1].text):
        kept.remove(work.pop())
    return kept


def _is_echo(piece: Piece, printed: frozenset[str | float]) -> bool:
    said = terms(piece.text)
    has_words = any(isinstance(each, str) for each in said)
    return (
        piece.transcribed
        and piece.kind == "text"
        and has_words
        and len(said) > 1
        and said <= printed
    )
