"""Takes the title, the authors and the licence off a document."""

import re
from dataclasses import replace

from sources.design.pieces import Piece
from sources.licences import licence_of_text

_KEYS = (
    r"(?:(?:primary |co-?)?authors?|author\(s\)|other contributors|owners?|sponsors?|reviewers?"
    r"|approvers?|deciders|status(?: note)?|created|(?:last[ -])?(?:updated|modified)|since|tags"
    r"|(?:start |creation[ -])?date|supersedes|tracking issues?|rfc(?: pr| #)?|feature name|jep"
    r"|discussions?(?:-to)?|primary assignee|(?:提交)?作者|提交时间|版本号|状态|日期)"
)
_FIELD = re.compile(rf"(?:^|(?<=\s))({_KEYS}) *[:：|] *", re.I)
_AUTHOR = re.compile(r"author|作者|owner|assignee", re.I)
_EMAIL = re.compile(r"[<(]?\b[\w.+-]{1,64}(@| at )[\w-]+(\.| dot )[\w.]+[>)]?")
_LICENCE_HEADING = re.compile(
    r"^[#= ]*(?:copyright|licen[cs]e)(?: and licen[cs]e| notice| waiver)? *\n((?s:.{0,600}))",
    re.I | re.M,
)
_STATEMENT = re.compile(
    r"(?:\bthis\s+(?:work|document|pep|rfc|proposal|specification|page)\s+(?:is|has\s+been)\s+"
    r"(?:hereby\s+)?(?:licen[cs]ed|placed|released|dedicated|made\s+available)\s+(?:under|in|to)\b"
    r"|本(?:文档?|作品)采用)(?s:.{0,300})",
    re.I,
)
_SPDX = re.compile(r"SPDX-License-Identifier: *([\w.+-]*\w)")
_FRAME = 1500


def take_header(pieces: list[Piece], fields: dict[str, str]) -> tuple[str, str, list[Piece]]:
    """The title, the authors, and what is left without the title and the table of fields."""
    title = fields.get("title", "")
    first = next((each for each in pieces if each.kind == "heading"), None)
    if first and _is_title(first, pieces, title):
        title = title or first.text
        pieces = [each for each in pieces if each is not first]
    found = {key: value for key, value in fields.items() if _AUTHOR.search(key)}
    kept: list[Piece] = []
    for index, piece in enumerate(pieces):
        if piece.kind == "heading" or index > 12:
            kept += pieces[index:]
            break
        if stated := _fields(piece):
            found = stated | found
        elif not _STATEMENT.match(piece.text):
            kept.append(piece)
    authors = next((value for key, value in found.items() if _AUTHOR.search(key)), "")
    authors = re.sub(r" +(?=,)", "", " ".join(_EMAIL.sub("", authors).split())).strip(" .,|-")
    return title.replace(r"\$", "$"), authors, _from_level_one(kept)


def stated_licence(text: str, fields: dict[str, str]) -> str | None:
    """`unknown` for terms that are stated but not recognised. Reads comments too."""
    if declared := fields.get("license") or fields.get("licence"):
        return licence_of_text(f"{declared} license") or "unknown"
    if identifier := spdx_header(text):
        return identifier
    # Further in, such a sentence is more often about the software or about another work.
    statement = _STATEMENT.search(text[:_FRAME]) or _STATEMENT.search(text[-_FRAME:])
    section = _LICENCE_HEADING.search(text)
    if section and not statement:
        statement = _STATEMENT.search(section[1])
    words = statement[0] if statement else section[1] if section else ""
    if licence := licence_of_text(words):
        return licence
    if re.search(r"public\s+domain", words, re.I):
        return "CC0-1.0"  # SPDX has no id for a bare dedication, and this is the nearest.
    return "unknown" if statement or re.search(r"all rights reserved", words, re.I) else None


def spdx_header(text: str) -> str | None:
    identifier = _SPDX.search(text[:_FRAME])
    return identifier[1] if identifier else None


def _is_title(first: Piece, pieces: list[Piece], known: str) -> bool:
    others = [each.level for each in pieces if each.kind == "heading" and each is not first]
    opens = not any(each.is_prose for each in pieces[: pieces.index(first)])
    if known:
        return first.text.lower() == known.lower() or (opens and first.level < min(others or [0]))
    return first.level < min(others or [7]) or (opens and not is_section_name(first.text))


def is_section_name(heading: str) -> bool:
    names = r"summary|abstract|overview|introduction|background|motivation|context|概述|背景|摘要"
    return re.fullmatch(rf"[\d.一、 ]*({names})", heading, re.I) is not None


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
