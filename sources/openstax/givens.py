"""Figures that would spoil a problem: a photograph that only decorates, a telltale description."""

import re

from sources.openstax.draft import Draft
from sources.openstax.repository import Module
from sources.textbook.piece import MENTION, Piece
from sources.textbook.wording import numbers

_PHOTOGRAPH = re.compile(r"[^.]{0,40}\b(?:photo(?:graph)?s?|artist’s \w+)\b", re.I)
_INFORMATIVE = re.compile(
    r"\b(?:label|arrow|diagram|illustrat|draw|graph|sketch|schematic|vector|angle|ax[ie]s|scale"
    r"|ruler|reading|inset|molecul|structur|equation)|\d",
    re.I,
)
_POINTS_AT_PICTURE = re.compile(r"\b(?:photo\w*|pictured?s?|images?|figures?|shown)\b", re.I)
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\ds?\b")
_ASKS_FOR_FORMULA = re.compile(
    r"\b(?:write|find|determine|give)\b[^.?]{0,30}\b(?:equation|formula)s? (?:for|of) (?:the|each)"
    r" (?:[\w-]+ ){0,2}(?:graph|function|line|parabola|curve)",
    re.I,
)
_FORMULA = re.compile(
    r"\b(?:y|[fgh]\(x\)) ?(?:=|equals) ?[^.,;=]{0,25}(?<![a-z])x\b(?![ -]ax| ?=| y)"
    r"|(?:sin|cos|tan|sec|csc|cot|log|ln)\([^)]*x"
)


def screened(
    pieces: list[Piece], cited: list[tuple[str, Piece]], draft: Draft, module: Module
) -> list[Piece]:
    """The pieces without the photographs that hold nothing to reason with."""
    for figure in [each for each in pieces if _is_photograph(each)]:
        if not _is_needed(figure, pieces, cited):
            mention = _aside(figure, cited)
            for piece in pieces:
                piece.text = mention.sub("", piece.text).strip()
            pieces = [x for x in pieces if x is not figure and (x.text or x.kind == "figure")]
            draft.warnings.append(f"a decorative photograph is left out: {figure.description[:60]}")
    if _gives_away(pieces, module):
        draft.holes.append("the description of its given figure states the answer")
    return pieces


def _is_photograph(piece: Piece) -> bool:
    return bool(_PHOTOGRAPH.match(piece.description) and not _INFORMATIVE.search(piece.description))


def _aside(figure: Piece, cited: list[tuple[str, Piece]]) -> re.Pattern[str]:
    """A mention that can go without harm to its sentence."""
    indexes = "|".join(str(at) for at, (_, each) in enumerate(cited) if each is figure)
    mention = f"\x06(?:{indexes})\x04"
    return re.compile(rf" ?\((?:[Ss]ee )?{mention}\.?\)|(?:^|(?<=[.?!]) )See {mention}\.")


def _is_needed(photograph: Piece, pieces: list[Piece], cited: list[tuple[str, Piece]]) -> bool:
    others = [each for each in pieces if each is not photograph]
    text = _aside(photograph, cited).sub("", " ".join(each.text for each in others))
    if any(cited[int(index)][1] is photograph for index in MENTION.findall(text)):
        return True
    own_part = " ".join(each.text for each in others if each.part == photograph.part)
    given = " ".join(each.text for each in others if each.part in ("context", "problem"))
    # Its caption may hold a measure that the problem does not repeat.
    measures = set(numbers(_YEAR.sub("", photograph.text))) - set(numbers(given)) - {1, 2}
    return bool(measures or not own_part or _POINTS_AT_PICTURE.search(own_part))


def _gives_away(pieces: list[Piece], module: Module) -> bool:
    """Whether a graph's formula is asked for, and its file is lost, and its alt text tells it."""
    problem = [each for each in pieces if each.part == "problem"]
    asked = " ".join(each.text for each in problem if each.kind != "figure")
    described = " ".join(
        each.description for each in problem if not any(map(module.has_file, each.pictures))
    )
    return bool(
        described
        and "=" not in asked
        and _ASKS_FOR_FORMULA.search(asked)
        and _FORMULA.search(described)
    )
