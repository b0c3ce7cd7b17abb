"""References that the books write as plain words: `the preceding problem`, `as shown below`."""

import re
from collections.abc import Iterator
from itertools import islice

from sources.openstax.cnxml import CNXML, Element, is_example, is_practice, name_of
from sources.openstax.items import Item, owner
from sources.openstax.repository import Module
from sources.textbook.phrase import Phrase
from sources.textbook.piece import Piece
from sources.textbook.wording import CARDINALS

PRINTED_NUMBER = re.compile(r"(?:Figure|Table|Example|Exercise|Equation) \d+\.\d+")
"""A number from the printed book, which the markup does not hold."""
_EARLIER = Phrase(
    r"\b(?P<first>two|three|four) (?:previous|preceding) (?:problem|exercise|question|example)s"
    r"|\b(?:previous|preceding|last|prior|above) "
    r"(?:(?P<many>two|three|four) (?:problem|exercise|question|example)s"
    r"|problem|exercise|question|example)\b(?!-)|\b(?:problem|exercise|example) above\b",
    cues="previous preceding last prior above",
)
_UNSEEN = Phrase(
    r"\b(?:previous|preceding|above|prior) (?:(?:set|group) of )?(?:problem|exercise|question"
    r"|example)s\b"
    r"|\b(?:problem|exercise|question|example)s above\b",
    cues="previous preceding above prior",
)
_BY_NUMBER = re.compile(r"(?:from|in|of|to) (?:Exercise|Problem) \d+")
# These may mean an earlier part of the same problem.
_UNSEEN_OR_OWN = Phrase(
    r"\b(?:previous|preceding) (?:answer|result|equation|function|formula|system|data|case)s?\b"
    r"|\b(?:as|described|used|given|found|discussed|derived|defined|mentioned|listed) above\b"
    r"|\bthe above \w+|\bthe (?:\w+ ){1,2}above(?=[,.?]| is | change)",
    cues="previous preceding above",
)
_OWN_PART = re.compile(r"(?<!\S)(?:\([a-h]\)|[a-h]\.|\d\.|-) |=")
# How many paragraphs or exercises back `the preceding figure` is looked for.
_NEARBY = 3
_PICTURE = r"(?:figure|diagram|picture|graph|circuit|table)"
_PICTURE_BEFORE = Phrase(
    rf"\b(?:(?:preceding|previous|above) {_PICTURE}|(?:{_PICTURE}|shown) above)\b",
    cues="preceding previous above",
)
_PICTURE_AFTER = Phrase(
    rf"\b(?:(?:following|accompanying) (?:figure|diagram|picture)|{_PICTURE} (?:shown )?below"
    r"|in the (?:figure|diagram|picture)(?! \x06)"
    r"|(?P<vague>(?:shown|pictured) (?:below|here)(?!:)))\b",
    cues="figure diagram picture below shown",
)
_CUES = {
    cue
    for phrase in (_EARLIER, _UNSEEN, _UNSEEN_OR_OWN, _PICTURE_BEFORE, _PICTURE_AFTER)
    for cue in phrase.cues
}


def may_point_elsewhere(pieces: list[Piece]) -> bool:
    """False for most problems, which spares them every search below."""
    text = _problem_text(pieces)
    lowered = text.lower()
    return any(cue in lowered for cue in _CUES) or _by_number(text) is not None


def _problem_text(pieces: list[Piece]) -> str:
    return " ".join([x.text for x in pieces if x.part == "problem" and x.kind != "figure"])


def _by_number(text: str) -> re.Match[str] | None:
    return _BY_NUMBER.search(text) if "Exercise " in text or "Problem " in text else None


def earlier_problems(text: str, item: Item, module: Module) -> Iterator[tuple[str, list[Element]]]:
    """Each phrase that points back, with what it means: nothing, if that is not in the module."""
    for match in _EARLIER.pattern.finditer(text) if _EARLIER.search(text) else []:
        count = CARDINALS[(match["first"] or match["many"] or "one").lower()]
        found = _preceding(item, module, "example" in match[0].lower())[-count:]
        yield match[0], found if len(found) == count else []


def leans_on_unseen(pieces: list[Piece]) -> str:
    """Words of a problem that point back to something that no rule can single out."""
    text = _problem_text(pieces)
    if unseen := _by_number(text) or _UNSEEN.search(text):
        return unseen[0]
    vague = _UNSEEN_OR_OWN.search(text)
    if not vague or any(x.part == "problem" and x.kind in ("figure", "table") for x in pieces):
        return ""
    return "" if _OWN_PART.search(text, 0, vague.start()) else vague[0]


def _preceding(item: Item, module: Module, examples: bool) -> list[Element]:
    # Within a lesson, `the previous problem` is the previous worked example.
    examples |= is_example(item.element) or any(map(is_practice, item.element.iterancestors()))
    found = []
    for each in module.root.iter(CNXML + "example", CNXML + "note", CNXML + "exercise"):
        if each is item.element:
            found += [each] if item.form == "exercise" and is_example(each) else []
            break
        if is_example(each) if examples else name_of(each) == "exercise":
            found.append(each)
    return [each for each in found[-8:] if owner(each) is None]


def picture_meant(piece: Piece, is_last: bool, item: Item) -> tuple[str, Element | None]:
    """The words that point to a picture, if any, and the neighbouring picture, if it is clear."""
    if before := _PICTURE_BEFORE.search(piece.text):
        siblings = item.element.itersiblings(preceding=True)
        pictures = next(filter(None, map(_pictures, islice(siblings, _NEARBY))), [])
        pictures = [
            each for each in pictures if (name_of(each) == "table") == ("table" in before[0])
        ]
        return before[0], pictures[0] if len(pictures) == 1 else None
    after = _PICTURE_AFTER.search(piece.text)
    # What is `shown below` may be the formula or list that follows.
    if not after or (after["vague"] and not is_last):
        return "", None
    neighbour = item.element.getnext()
    is_picture = neighbour is not None and name_of(neighbour) in ("figure", "media")
    return after[0], neighbour if is_picture else None


def _pictures(element: Element) -> list[Element]:
    return [
        each
        for each in element.iter(CNXML + "figure", CNXML + "media", CNXML + "table")
        if not any(name_of(up) in ("figure", "table", "solution") for up in each.iterancestors())
    ]
