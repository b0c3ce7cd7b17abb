"""A description of pictured working becomes lines of text, and figures where it has drawings."""

import re
from dataclasses import replace

from sources.openstax.inline import escape
from sources.openstax.pictured.narration import narrated_steps
from sources.openstax.pictured.retelling import retold
from sources.openstax.spacing import tidy
from sources.textbook.piece import Piece

_DRAWING = re.compile(
    r"(?:^|(?<=\. ))(?:(?:An?|The) (?:\w+ )?(?:picture|image|drawing|diagram|sketch) of"
    r"|An? (?:[\w-]+ )?(?:number line|graph|triangle|rectangle|trapezoid|circle|parabola)"
    r" (?:with|of|ranging|from|that|labeled|is shown|showing|shows)"
    r"|(?:The|This) graph (?:shows|shown)|The graph of (?=[^.]*coordinate[ -]plane))\b"
)
_OPENING_VARIABLE = re.compile(
    r"(?<=\. )[A-Z](?= (?:[+=]|equals|plus|minus|squared|is equal|is less|is greater|of x))"
)
_DETAIL = re.compile(
    r"^(?:The|An?|It|There|One|Two|Both|No)\b(?!.*\b(?:we|solution|notation)\b)"
    r".*\b(?:ax[ie]s (?!of sym)|label\w+|drawn|plotted|graphed|shaded|marked|passes|goes through)"
)


def transcribed_steps(description: str) -> list[Piece]:
    steps = retold(narrated_steps(_with_small_variables(escape(description))))
    return [Piece("text", tidy(step), transcribed=True) for step in steps]


def _with_small_variables(description: str) -> str:
    """A variable that opens a sentence gets a capital, which would make it another variable."""

    def restore(match: re.Match[str]) -> str:
        letter = match[0]
        is_capital = re.search(rf"[a-z\d,] ?(?<![A-Za-z]){letter}\b", description)
        is_small = re.search(rf"(?<![A-Za-z]){letter.lower()}\b", description)
        return letter.lower() if is_small and not is_capital else letter

    return _OPENING_VARIABLE.sub(restore, description)


def transcribed_picture(picture: Piece, description: str) -> list[Piece]:
    """One picture is one step, though it may hold a drawing beside its words."""
    pieces: list[Piece] = []
    for piece in with_diagrams(transcribed_steps(description)):
        if piece.kind == "figure":
            pieces.append(replace(piece, pictures=picture.pictures))
        elif pieces and pieces[-1].kind == "text":
            pieces[-1].text += " " + piece.text
        else:
            pieces.append(piece)
    for first in pieces[:1]:
        first.anchor = picture.anchor
    return pieces


def with_diagrams(pieces: list[Piece]) -> list[Piece]:
    """Sentences that describe a drawing become a figure."""
    result: list[Piece] = []
    for piece in pieces:
        last = result[-1] if result else None
        if not piece.transcribed or piece.kind != "text":
            result.append(piece)
        elif last and last.kind == "figure" and last.transcribed and _DETAIL.search(piece.text):
            last.description += " " + piece.text
        elif drawing := _DRAWING.search(piece.text):
            if before := piece.text[: drawing.start()].strip():
                result.append(replace(piece, text=before))
            description = piece.text[drawing.start() :]
            result.append(Piece("figure", "", description=description, transcribed=True))
        else:
            result.append(piece)
    return result
