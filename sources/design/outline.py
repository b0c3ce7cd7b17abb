"""Drops what the template or a tool wrote, and finds the summary."""

import re
from dataclasses import replace

from sources.design.pieces import Piece

_NUMBERING = re.compile(r"^(?:[\d.]+|[一二三四五六七八九十]+)[、.)\s]+")
_BOILERPLATE = re.compile(
    r"(table of )?contents?|toc|目录|release sign-?off checklist|copyright( notice| waiver)?"
    r"|licen[cs]e|copyright and licen[cs]e|acknowledge?ments?|(implementation|revision) history"
    r"|change ?(log|history)|authors?|assignee\(s\)|排期规划"
)
_FILLER = re.compile(
    r"\W*(n/?a|none|tb[ad]|todo|not applicable|无|暂无|metadata|jep template|table of contents|目录"
    r"|(\[[ x]?\] )?i/we understand the owners of the involved components.*"
    r"|(\w+ ){0,2}(at|blueprint:)? ?https?://\S+|launchpad blueprint)?\W*",
    re.I,
)
# In order of preference.
_SUMMARIES = [
    re.compile(r"(executive )?summary|abstract|tl;?dr|synopsis|摘要|概要"),
    re.compile(
        r"overview|introduction|objectives?|purpose|problem( description| statement)?"
        r"|context( and problem statement)?|概述|简介|功能目标"
    ),
    re.compile(r"motivation|background.*|goals?|.{0,2}背景|目标"),
]
_MAX_PARAGRAPHS = 3


def without_boilerplate(pieces: list[Piece]) -> list[Piece]:
    kept: list[Piece] = []
    dropping = False
    for piece in pieces:
        if piece.kind == "heading":
            dropping = _BOILERPLATE.fullmatch(_name(piece)) is not None
        # A picture or code under such a heading is the author's, and so is what follows it.
        dropping = dropping and piece.kind not in ("picture", "code")
        is_filler = piece.is_prose and _FILLER.fullmatch(piece.text[:300]) is not None
        if not dropping and not is_filler and not _is_contents(piece):
            kept.append(piece)
    return _without_empty_sections(kept)


def with_summary(pieces: list[Piece]) -> list[Piece]:
    """Marks up to three paragraphs, with the lists that they lead into."""
    start = _summary_start(pieces)
    marked, paragraphs = list(pieces), 0
    for index, piece in enumerate(pieces[start:], start):
        following = pieces[index + 1].kind if index + 1 < len(pieces) else None
        leads_out = piece.text.endswith((":", "：")) and following not in ("list", "text")
        if piece.kind == "text" and paragraphs < _MAX_PARAGRAPHS and not (leads_out and paragraphs):
            paragraphs += 1
        elif piece.kind == "list":
            paragraphs = paragraphs or 1
        elif paragraphs:
            break
        else:
            continue
        marked[index] = replace(piece, in_summary=True)
    return _without_empty_sections(marked)


def _summary_start(pieces: list[Piece]) -> int:
    headings = [index for index, each in enumerate(pieces) if each.kind == "heading"]
    opening = next((i for i, each in enumerate(pieces) if _is_paragraph(each)), 0)
    for rank, pattern in enumerate(_SUMMARIES):
        if rank and headings and opening < headings[0] and len(pieces[opening].text) > 150:
            break
        # Later on, an "Overview" is that of one part of the design.
        for index in headings[: 2 if rank else 5]:
            if pattern.fullmatch(_name(pieces[index])):
                return index
    return opening


def _is_paragraph(piece: Piece) -> bool:
    return piece.kind == "text" and len(piece.text.encode()) > 60


def _name(heading: Piece) -> str:
    return _NUMBERING.sub("", heading.text).strip(" :：").lower()


def _is_contents(piece: Piece) -> bool:
    lines = [_NUMBERING.sub("", each.lstrip("- ")) for each in piece.text.split("\n")]
    anchors = {_NUMBERING.sub("", each.text) for each in piece.links if each.target[0] == "#"}
    linked = sum(line in anchors for line in lines)
    return piece.kind == "list" and linked >= max(2, 0.7 * len(lines))


def _without_empty_sections(pieces: list[Piece]) -> list[Piece]:
    kept: list[Piece] = []
    next_level: int | None = 0  # Of the heading that follows; None if content does.
    for piece in reversed(pieces):
        if piece.kind != "heading":
            next_level = next_level if piece.in_summary else None
        elif next_level is None or next_level > piece.level:
            next_level = piece.level
        else:
            continue
        kept.append(piece)
    return kept[::-1]
