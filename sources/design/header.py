"""Takes the title, the authors and the licence off a document."""

import re
from collections import deque
from dataclasses import replace

from sources.design.pieces import Piece

_KEYS = (
    r"(?:(?:primary |co-?)?authors?|author\(s\)|other contributors|owners?|sponsors?|reviewers?"
    r"|approvers?|deciders|status(?: note)?|created|(?:last[ -])?(?:updated|modified)|since|tags"
    r"|(?:start |creation[ -])?date|supersedes|tracking issues?|rfc(?: pr| #)?|feature name|jep"
    r"|discussions?(?:-to)?|primary assignee|(?:提交)?作者|提交时间|版本号|状态|日期)"
)
_FIELD = re.compile(rf"(?:^|(?<=\s))({_KEYS}) *[:：|] *", re.I)
_AUTHOR = re.compile(r"author|作者|owner|assignee", re.I)
_EMAIL = re.compile(r"[<(]?\b[\w.+-]{1,64}(@| at )[\w-]+(\.| dot )[\w.]+[>)]?")
_STATEMENT = re.compile(
    r"this\s+(?:work|document)\s+(?:is|has\s+been)\s+(?:licen[cs]ed|placed)|本(?:文档?|作品)采用",
    re.I,
)
_SECTION_NAME = re.compile(
    r"[\d.一、 ]*(authors?|status|summary|abstract|overview|introduction|background|motivation"
    r"|context|概述|背景|摘要)",
    re.I,
)
_MAX_PREAMBLE = 8


def take_header(pieces: list[Piece], fields: dict[str, str]) -> tuple[str, str, list[Piece]]:
    """The title, the authors, and what is left without the title and the table of fields."""
    title = fields.get("title", "")
    pieces = _without_banner(pieces)
    first = next((each for each in pieces if each.kind == "heading"), None)
    if first and _is_title(first, pieces, title):
        title = title or first.text
        pieces = [each for each in pieces if each is not first]
    found = dict(fields)
    kept: list[Piece] = []
    rest = deque(pieces)
    while rest and len(kept) < _MAX_PREAMBLE:
        piece = rest[0]
        is_key = re.fullmatch(rf"{_KEYS} *[:：]?", piece.text, re.I) is not None
        if piece.kind == "heading" and not (is_key and _AUTHOR.search(piece.text)):
            break
        rest.popleft()
        if is_key and rest and (rest[0].kind == "list" or piece.level) and rest[0].is_prose:
            names = (line.lstrip("- ") for line in rest.popleft().text.split("\n"))
            found.setdefault(piece.text, ", ".join(names))
        elif stated := _fields(piece):
            found = stated | found
        elif not _STATEMENT.match(piece.text) and piece.text.lstrip("- ") != title:
            kept.append(piece)
    title = title or next((found[key] for key in found if key.lower() == "feature name"), "")
    return title.replace(r"\$", "$"), _authors(found), _from_level_one([*kept, *rest])


def _authors(fields: dict[str, str]) -> str:
    """Without their addresses. Where no author is named, the sponsor wrote it."""
    named = [value for key, value in fields.items() if _AUTHOR.search(key)]
    named += [value for key, value in fields.items() if key.lower().startswith("sponsor")]
    authors = " ".join(_EMAIL.sub("", named[0]).split()) if named else ""
    return authors.replace(" ,", ",").strip(" .,|/-")


def _without_banner(pieces: list[Piece]) -> list[Piece]:
    """A small heading straight above the title is a line of links, set that way for its size."""
    levels = [each.level for each in pieces[:2]]
    return pieces[1:] if levels[1:] == [1] and levels[0] > 1 else pieces


def _is_title(first: Piece, pieces: list[Piece], known: str) -> bool:
    others = [each.level for each in pieces if each.kind == "heading" and each is not first]
    opens = not any(each.is_prose for each in pieces[: pieces.index(first)])
    if known:
        return first.text.lower() in (known.lower(), "title") or (
            opens and first.level < min(others or [0])
        )
    is_section = _SECTION_NAME.fullmatch(first.text) is not None
    return first.level < min(others or [0]) or (not is_section and (opens or not others))


def _fields(piece: Piece) -> dict[str, str]:
    """The pairs of a piece that opens with one, or of a table that holds some."""
    if not piece.is_prose:
        return {}
    parts = _FIELD.split(piece.text)
    if len(parts) < 3 or (piece.kind == "text" and parts[0].strip()):
        return {}
    if piece.kind != "text" and len(parts) < 5 and parts[0].strip("-| "):
        return {}
    return {key: value.split("\n")[0] for key, value in zip(parts[1::2], parts[2::2], strict=True)}


def _from_level_one(pieces: list[Piece]) -> list[Piece]:
    top = min((each.level for each in pieces if each.level), default=1)
    return [replace(each, level=each.level - top + 1) if each.level else each for each in pieces]
