"""Gives diagrams their captions and labels, and makes the text's mentions agree with them."""

import re
from dataclasses import replace
from itertools import count

from schemas.document import Figure
from sources.design.pictures import meaningful
from sources.design.pieces import Piece

_NUMBER = r"(?P<key>[0-9]{1,3}(?:[.-][0-9]{1,2})?[a-z]?)(?![0-9A-Za-z])"
_MENTION = re.compile(
    rf"(?:(?<![A-Za-z/_-])fig(?:ure|\.)?|(?<![视地意试蓝位子])图) ?{_NUMBER}", re.I
)
_CODE_OR_MENTION = re.compile(rf"`[^`]*`|{_MENTION.pattern}", re.I)
_SEVERAL = re.compile(r"\bfig(?:ure)?s\.? ((?:\d+(?:,? and |, | or |[-–]| to )?)+)", re.I)
# "Figure 2 shows" opens a sentence of the text, and "Figure 2: The cache" a caption.
_CAPTION = re.compile(
    rf"(?i:fig(?:ure|\.)?|图) ?{_NUMBER}"
    r"(?:\s*[.:：、–—-]\s*|\s+(?![a-z]|[展显所是中给描])|$)(?P<words>.*)"
)


def with_captions(pieces: list[Piece]) -> list[Piece]:
    """Moves a paragraph such as "Figure 2: The cache" into the picture beside it."""
    result = list(pieces)
    taken: set[int] = set()
    # Captions stand all above or all below, and the first picture shows which.
    sides = (1, -1)
    for index, piece in enumerate(pieces):
        if not _is_drawn(piece) or _CAPTION.match(piece.caption):
            continue
        beside = [
            side
            for side in sides
            if 0 <= index + side < len(pieces)
            and index + side not in taken
            and pieces[index + side].kind == "text"
            and _CAPTION.match(pieces[index + side].text)
        ]
        if beside:
            if not taken and -1 in beside:
                sides, beside = (-1, 1), [-1]
            taken.add(index + beside[0])
            result[index] = replace(piece, caption=pieces[index + beside[0]].text)
    return [piece for index, piece in enumerate(result) if index not in taken]


def labelled(pieces: list[Piece]) -> tuple[list[Piece], dict[int, Figure]]:
    """The pieces with their mentions rewritten, and the figure at each picture's index.

    A figure keeps the number that the document gives it. Others get numbers that the text does
    not use, so that no mention can come to point at the wrong picture.
    """
    mentions = [_keys(piece.text) if piece.is_prose else [] for piece in pieces]
    keys = _own_keys(pieces, mentions)
    used = {key for each in mentions for key in each} | set(keys.values())
    free = (number for number in map(str, count(1)) if number not in used)
    numbers = {
        index: keys[index] if keys.get(index, "").isdigit() else next(free)
        for index, piece in enumerate(pieces)
        if piece.kind == "picture" or index in keys
    }
    renumbered = {key: numbers[index] for index, key in keys.items()}
    citing: dict[str, set[int]] = {}
    for index, each in enumerate(mentions):
        for key in each:
            citing.setdefault(renumbered.get(key, key.rstrip("abcdef")), set()).add(index)
    result = [_rewritten(piece, renumbered) if piece.is_prose else piece for piece in pieces]
    figures = {}
    for index, number in numbers.items():
        piece, label = pieces[index], f"Figure {number}"
        if piece.kind == "gap":
            result[index] = replace(piece, description=f"{label}: {piece.description}")
            continue
        figures[index] = Figure(
            id=f"figure-{number}",
            label=label,
            caption=meaningful(_without_number(piece.caption)),
            description=_without_number(piece.description),
            files=(piece.file,) if piece.file else (),
            markup=piece.markup,
            cited_by=tuple(sorted(citing.get(number, set()))),
        )
    return result, figures


def _is_drawn(piece: Piece) -> bool:
    return piece.kind == "picture" or (piece.kind == "gap" and bool(piece.target))


def _keys(text: str) -> list[str]:
    single = [each["key"].lower() for each in _CODE_OR_MENTION.finditer(text) if each["key"]]
    return single + [key for each in _SEVERAL.findall(text) for key in re.findall(r"\d+", each)]


def _own_keys(pieces: list[Piece], mentions: list[list[str]]) -> dict[int, str]:
    """What the document calls each picture. The first to claim a number has it."""
    drawn = [index for index, piece in enumerate(pieces) if _is_drawn(piece)]
    owners: dict[str, int] = {}
    keys: dict[int, str] = {}

    def claim(index: int, offered: list[str]) -> None:
        key = next((each.lower() for each in offered if each.lower() not in owners), None)
        if key and index not in keys:
            owners[key], keys[index] = index, key

    for index in drawn:
        piece = pieces[index]
        named = (_CAPTION.match(piece.caption), _CAPTION.match(piece.text))
        claim(index, [each["key"] for each in named if each][:1] or _keys(piece.markup)[:1])
    # Without a caption, a picture answers to the number that the paragraph beside it uses.
    for side in (-1, 1):
        for index in drawn:
            if 0 <= index + side < len(pieces):
                claim(index, mentions[index + side])
    if not keys:
        mentioned = {key for each in mentions for key in each}
        for place, index in enumerate(drawn, 1):
            claim(index, [str(place)] if str(place) in mentioned else [])
    return keys


def _rewritten(piece: Piece, numbers: dict[str, str]) -> Piece:
    def label(match: re.Match[str]) -> str:
        number = numbers.get((match["key"] or "").lower())
        if number is None:
            return match[0]
        before, after = match.string[: match.start()][-1:], match.string[match.end() :][:1]
        return f"{' ' * before.isalpha()}Figure {number}{' ' * after.isalpha()}"

    return replace(piece, text=_CODE_OR_MENTION.sub(label, piece.text))


def _without_number(text: str) -> str:
    caption = _CAPTION.match(text)
    return caption["words"] if caption else text
