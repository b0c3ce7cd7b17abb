"""Divides an example into problem, solution and commentary, by its headings."""

import re
from collections.abc import Iterator
from functools import lru_cache

from schemas.chain import Part
from sources.textbook.piece import Piece

PRACTICE_TITLE = re.compile(r"(check your (learning|understanding)|try it|your turn)\W*", re.I)
END_OF_SOLUTION = "End of solution"
_HEADINGS: dict[Part, str] = {
    "problem": "problem|question",
    "solution": "strateg(?:y|ies)(?: and (?:solution|concept)s?)?"
    "|(?:show |hide )?(?:solution|answer)s?(?: and (?:discussion|significance)s?)?",
    "commentary": "discussion|significance|analysis|commentary",
}
# What may follow the word: `Solution for (a)`, `Solution 2`, `Strategy: Find the mass first`.
_REST = (
    r"(?:\s+(?:(?:for|to|of)\s+)?(?:parts?\s+)?(?P<which>\(?\w\)?(?:(?:,| and|, and) \(?\w\)?)*)"
    r"|\s+\d+\.\d+|\s*(?:[:—–]|\bfor\b|\busing\b|\bby\b)\s*(?P<topic>\S.*))?[\s.:]*"
)
_RUN_IN = re.compile(r"(Strategy|Solution|Discussion)[.:] (?=\S)")
_PATTERNS = {part: re.compile(f"(?:{words}){_REST}", re.I) for part, words in _HEADINGS.items()}


@lru_cache(maxsize=256)
def named_part(heading: str) -> tuple[Part, str] | None:
    """The part that a heading opens, and what of the heading is worth keeping."""
    for part, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(heading):
            which = match["which"] or ""
            letters = re.findall(r"\b[a-z]\b", which.lower())
            return part, heading if match["topic"] else ", ".join(f"({one})" for one in letters)
    return None


def _is_unmarked_heading(piece: Piece) -> bool:
    if not piece.text.startswith(("Solution", "Strategy", "Discussion", "Significance")):
        return False
    named = named_part(piece.text)
    return piece.kind == "text" and named is not None and named[1] != piece.text


def _with_run_in_headings(pieces: list[Piece]) -> Iterator[Piece]:
    """For an example whose `Solution:` is plain text at the start of a paragraph."""
    for piece in pieces:
        if piece.kind == "text" and (heading := _RUN_IN.match(piece.text)):
            yield Piece("heading", heading[1])
            piece.text = piece.text[heading.end() :]
        yield piece


def divide(pieces: list[Piece]) -> tuple[str, list[Piece]]:
    """The title, and the pieces with their parts set and the bare headings gone."""
    if not any(piece.kind == "heading" for piece in pieces[1:]):
        pieces = list(_with_run_in_headings(pieces))
    title, label = "", ""
    part: Part = "problem"
    kept: list[Piece] = []
    unclaimed: list[Piece] | None = None
    for piece in pieces:
        if piece.kind == "heading" or _is_unmarked_heading(piece):
            if piece.text == END_OF_SOLUTION:
                part, unclaimed = "commentary", []
                continue
            if PRACTICE_TITLE.fullmatch(piece.text):
                continue
            if named := named_part(piece.text):
                part, rest = named
                # Text between two exercises of one example sets up the second.
                for each in unclaimed or [] if part == "problem" else []:
                    each.part = "problem"
                unclaimed = None
                if rest != piece.text:
                    label = rest
                    continue
            elif not kept and not title and part == "problem":
                title = piece.text
                continue
        if label and not piece.text.startswith(label[:3]):
            if piece.kind == "text":
                piece.text = f"{label} {piece.text}"
            else:
                kept.append(Piece("text", label, part))
        label = ""
        piece.part = part
        kept.append(piece)
        if unclaimed is not None:
            unclaimed.append(piece)
    if title.endswith("?") and not any(piece.part == "problem" for piece in kept):
        kept.insert(0, Piece("text", title))
    return title, kept
