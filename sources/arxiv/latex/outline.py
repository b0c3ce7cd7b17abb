"""Rendered text to the paragraphs and pieces of each part of the paper, in reading order."""

import re
from collections.abc import Iterator

from schemas.chain import Part
from sources.arxiv.latex.pieces import (
    PARAGRAPH,
    Caption,
    Display,
    Division,
    Float,
    Heading,
    Panel,
    Picture,
    Piece,
    Pieces,
    Target,
    Verbatim,
    words_of,
)

Item = str | Float | Heading | Display | Verbatim
_THANKS = r"acknowledge?ments?"
_LEFT_OUT = re.compile(
    rf"(?i)(?:{_THANKS}\b.*|.* and {_THANKS}|references|bibliography|funding|.*paper checklist)\W*"
)
_RUN_IN_THANKS = re.compile(rf"(?i){_THANKS}\s*[.:—–]")
_APPENDIX = re.compile(r"(?i)appendi(?:x|ces)\b|supplementa(?:l|ry) (?:material|information)")


def outline(text: str, pieces: Pieces) -> list[tuple[Part, Item]]:
    placed: list[tuple[Part, Item]] = []
    part: Part = "solution"
    outer: Part = "solution"
    hidden_below: int | None = None
    for item in sequence(text, pieces):
        if isinstance(item, Division):
            outer = "commentary" if item.name == "appendix" else outer
            part, hidden_below = "problem" if item.name == "abstract" else outer, None
            continue
        if isinstance(item, Heading):
            if hidden_below is not None and item.depth > hidden_below:
                continue
            hidden_below = item.depth if _LEFT_OUT.fullmatch(item.text) else None
            outer = "commentary" if _APPENDIX.match(item.text) else outer
            part = "problem" if item.text.lower().strip(".") == "abstract" else outer
            if part == "problem":
                continue
        # Journals ask for figures and tables at the very end, after the acknowledgements.
        if isinstance(item, Float):
            placed.append((outer if part == "problem" else part, item))
        elif hidden_below is None and not (
            isinstance(item, str) and _RUN_IN_THANKS.match(words_of(item))
        ):
            placed.append((part, item))
    return sorted(placed, key=lambda each: each[0] != "problem")


def sequence(text: str, pieces: Pieces) -> Iterator[Item | Division]:
    """A float waits for the end of the paragraph that it interrupts."""
    paragraph = ""
    waiting: list[Float] = []
    for part in [*_loose_floats(pieces.parts(text), pieces), PARAGRAPH]:
        if isinstance(part, Float):
            waiting.append(part)
            continue
        if isinstance(part, str):
            # After a full stop the text may go on, and the float is still in the right place.
            ends = waiting and paragraph.rstrip()[-1:] in ("", ".")
            *finished, paragraph = (paragraph + (PARAGRAPH if ends else "") + part).split(PARAGRAPH)
        else:
            finished, paragraph = [paragraph], ""
        for each in finished:
            if words_of(each):
                yield each
            yield from waiting
            waiting = []
        if isinstance(part, Heading | Display | Verbatim | Division):
            yield part


def _loose_floats(parts: list[str | Piece], pieces: Pieces) -> Iterator[str | Piece]:
    """Pictures outside any float, with the `\\captionof` that follows them."""
    run: list[Piece] = []
    for part in parts:
        if isinstance(part, Picture):
            run.append(part)
        elif isinstance(part, Panel):
            run += pieces.find(part.content, Picture)
            yield part.caption
        elif isinstance(part, Caption):
            yield Float(part.target, part.text, pieces.join(run))
            run = []
        else:
            if run and (not isinstance(part, str) or words_of(part)):
                yield Float(Target("Figure"), "", pieces.join(run))
                run = []
            yield part
    if run:
        yield Float(Target("Figure"), "", pieces.join(run))
