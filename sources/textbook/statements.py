"""A solution as the statements that lead to its result: no checks, no remarks to the reader."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from schemas.sentences import sentences
from sources.textbook.phrase import Phrase
from sources.textbook.piece import OPEN, Piece, with_dollars

_CHECK = Phrase(
    r"^(Step \w+\.? (is to )?|\d\. |- )?(Now,? |Finally,? |Let’s |We (can |should |must )?)?"
    r"(check|verify)\b|\b((to|also) (check|verify)|check (the|this|our|your|by|it))\b|“Check"
    r"|^Back to the original",
    cues="check verify back",
)
_AFTER_CHECK = re.compile(
    r"^(\([a-z]\)|Step \d|Answer\b|Write a (complete )?sentence)"
    r"|\b[Tt]he (only )?(solutions?|answer|ordered pair)( set| to the \w+)? (is|are)\b(?! correct)"
)
_CHECKED = Phrase(
    r"✓|\\checkmark|\\(overset|stackrel)\{(\\text\{)?\?|might equal|\bchecks\b|check ?mark",
    cues="check ✓ ? might",
)
_OPENS_REMARK = re.compile(
    r"\(|(Note|Notice|Recall|Remember|See|Observe|Compare|Be sure|Keep in mind|Try|Think|Press)\b"
    r"|(This is the|This (agrees|makes sense)|To see why|For the (first|second) \w+, use)\b"
    r"|(This is (roughly|about|just|a perfect)|The (fact that|result makes sense)|Many people)\b"
    r"|(For (example|instance)|As (predicted|expected)|Fortunately|We cannot|Here again)\b"
)
_REMARK = re.compile(
    r"\b(?:[Yy]our?\b|leave the check|be careful|calculator\b|(?:[Ww]e|This) (?:can|could) also\b"
    r"|(?:appears|seems) (?:to be )?reasonable|is the same as adding|factored completely)"
)
_ALSO = re.compile(r"\b(?:can|could) also\b")
_POINTER = re.compile(r"(?<!\()\b(Figure|Table) \d")
_RESULT = re.compile(r"[=≈]|\\approx")
CONCLUSION = re.compile(r"(Thus|Therefore|So|Hence|Consequently|We conclude|Yes|No)\b")


class Statement(NamedTuple):
    """A sentence, or a whole formula, table or picture."""

    text: str
    piece: Piece


def statements(pieces: Iterable[Piece]) -> Iterator[Statement]:
    for piece in pieces:
        if piece.kind == "heading" and piece.text.lower().rstrip(":") == "note":
            return
        if piece.kind in ("text", "list"):
            yield from (Statement(sentence, piece) for sentence in _sentences(piece.text))
        elif piece.kind != "heading":
            yield Statement(piece.text, piece)


def _sentences(text: str) -> Iterator[str]:
    """With the marks around maths still in them."""
    finished, end = with_dollars(text), 0
    for sentence in sentences(finished):
        start = finished.index(sentence, end)
        yield text[start : (end := start + len(sentence))]


def without_checks(said: list[Statement]) -> list[Statement]:
    """A check comes after the answer, and ends in something like `7 = 7`."""
    whole = "\n".join(each.text for each in said)
    if not (_CHECK.may_match(whole) or _CHECKED.may_match(whole)):
        return said
    kept = []
    checking = False
    for index, statement in enumerate(said):
        # Early on, `check that the function is continuous` is a step like any other.
        if index * 4 >= len(said) and _CHECK.search(statement.text):
            checking = True
        elif checking and _AFTER_CHECK.search(statement.text):
            checking = False
        if not checking and not _CHECKED.search(statement.text):
            kept.append(statement)
    return kept


def without_remarks(said: list[Statement]) -> Iterator[Statement]:
    """From last to first. A formula that a remark leads into is a part of it."""
    for at in reversed(range(len(said))):
        is_led_into = at and said[at].piece.kind == "formula" and said[at - 1].text.endswith(":")
        if not (_is_remark(said[at]) or (is_led_into and _ALSO.search(said[at - 1].text))):
            yield said[at]


def _is_remark(statement: Statement) -> bool:
    """A paragraph that opens with a remark is one throughout, until it draws a conclusion."""
    text, piece = statement
    if piece.kind not in ("text", "list"):
        return False
    text = re.sub(r"^\(\w\) ", "", text) if text[:1] == "(" else text
    if text.endswith("?") or _OPENS_REMARK.match(text) or _REMARK.search(text):
        return True
    if _RESULT.search(text):
        return False
    if _POINTER.search(text):
        return True
    in_remark = piece.text[0] != "(" and _OPENS_REMARK.match(piece.text)
    return bool(in_remark and text[0] != OPEN and not CONCLUSION.match(text))
