"""Numbers a document's figures, and the tables and equations that it cites, in reading order."""

import re

from sources.textbook.piece import MENTION, Piece

_DOUBLED_NOUN = re.compile(r"\b(?:[Tt]he )?(Figure|Table|Equation) (?=\1 \d)", re.I)
# A panel may have a link of its own, right after the figure's.
_DOUBLED_LABEL = re.compile(r"(Figure \d+) ?(?=\1\([a-z]\))")


def labelled(
    pieces: list[Piece], cited: list[tuple[str, Piece]]
) -> tuple[list[Piece], dict[Piece, str]]:
    """The pieces with a label in place of each mention, and the labels."""
    nouns = {piece: noun for noun, piece in cited}
    counts = dict.fromkeys(("Figure", "Table", "Equation"), 0)
    labels: dict[Piece, str] = {}
    result = []
    for piece in pieces:
        noun = "Figure" if piece.kind == "figure" else nouns.get(piece)
        if noun:
            counts[noun] += 1
            labels[piece] = f"{noun} {counts[noun]}"
            if piece.kind in ("text", "table"):
                separator = "\n\n" if piece.kind == "table" else " "
                piece.text = f"{labels[piece]}:{separator}{piece.text}"
            elif piece.kind != "figure":
                result.append(Piece("text", f"{labels[piece]}:", piece.part))
        result.append(piece)
    for piece in result if cited else []:
        text, mentions = MENTION.subn(lambda match: labels[cited[int(match[1])][1]], piece.text)
        if mentions:
            piece.text = _DOUBLED_LABEL.sub("", _DOUBLED_NOUN.sub("", text))
    return result, labels
