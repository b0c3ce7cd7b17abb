"""References that the books write as plain words: `the preceding problem`, `as shown below`."""

import re
from collections.abc import Iterator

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
_PICTURE = r"(?:figure|diagram|picture|graph|circuit|table)"
PICTURE_BEFORE = Phrase(
    rf"\b(?:(?:preceding|previous|above) {_PICTURE}|(?:{_PICTURE}|shown) above)\b",
    cues="preceding previous above",
)
PICTURE_AFTER = Phrase(
    rf"\b(?:(?:following|accompanying) (?:figure|diagram|picture)|{_PICTURE} (?:shown )?below"
    r"|in the (?:figure|diagram|picture)(?! \x06)"
    r"|(?P<vague>(?:shown|pictured) (?:below|here)(?!:)))\b",
    cues="figure diagram picture below shown",
)
_CUES = {
    cue
    for phrase in (_EARLIER, _UNSEEN, _UNSEEN_OR_OWN, PICTURE_BEFORE, PICTURE_AFTER)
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


def leans_on_unseen(pieces: list[Piece]) -> str:
    """Words of a problem that point back to something that no rule can single out."""
    text = _problem_text(pieces)
    if unseen := _by_number(text) or _UNSEEN.search(text):
        return unseen[0]
    vague = _UNSEEN_OR_OWN.search(text)
    if not vague or any(x.part == "problem" and x.kind in ("figure", "table") for x in pieces):
        return ""
    return "" if _OWN_PART.search(text, 0, vague.start()) else vague[0]


def earlier_phrases(text: str) -> Iterator[tuple[str, int]]:
    """Each phrase that points back to other problems, and to how many."""
    for match in _EARLIER.pattern.finditer(text) if _EARLIER.search(text) else []:
        yield match[0], CARDINALS[(match["first"] or match["many"] or "one").lower()]
