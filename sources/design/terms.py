"""The licence of a design, or of a file of code, given its repository's."""

import re

from sources.design.pieces import Piece
from sources.licences import Inherited, licence_of_text, strictest
from sources.notices import (
    FRAME,
    LICENCE_FILE,
    Notice,
    Passage,
    Ruling,
    excerpt,
    framed,
    licence_under,
    notices_in,
)

_SECTION = re.compile(
    r"^[#=* \d.]*(?:copyright|licen[cs](?:e|ing)|legal|terms of use|许可证?|版权)"
    r"(?: (?:and|&) \w+| notice| waiver| information|声明|协议)?[*: ]*\n(?:[-=~^]{3,}\n)?"
    r"((?:(?!\n#+ )[\s\S]){0,600})",
    re.I | re.M,
)
_SPDX = re.compile(r"SPDX-License-Identifier: *(\(?[\w.+-]*\w(?: AND [\w.+-]*\w)*)")
_BREAK = re.compile(r"\n\s*\n")


def licence_of_design(
    text: str, fields: dict[str, str], pieces: list[Piece], inherited: Inherited
) -> Ruling:
    """A notice in a comment counts. One in quoted code is left to a model."""
    code = {
        line.strip() for each in pieces if each.kind == "code" for line in each.text.split("\n")
    }
    prose = "\n".join("" if line.strip() in code else line for line in text.split("\n"))
    notices = _spdx(prose) + notices_in(framed(_BREAK.split(_SPDX.sub("", prose))))
    if declared := fields.get("license") or fields.get("licence"):
        notices.append(Notice(licence_of_text(f"{declared} license") or "unknown", is_sure=True))
    for name in fields.keys() & {"copyright", "rights"}:
        notices += notices_in([Passage(f"© {fields[name]}")])
    for section in _SECTION.findall(text):
        notices += (within := notices_in(map(Passage, _BREAK.split(section))))
        # A bare licence section may be the software's, so it can only tighten the terms.
        if named := licence_of_text(section):
            notices.append(Notice(named, is_sure=inherited.licence is None))
        elif section.strip() and not (within or LICENCE_FILE.search(section)):
            notices.append(Notice("unknown", quote=section, is_doubt=True))
    return licence_under(notices, inherited)


def excerpt_of_design(text: str) -> str:
    sections = (Passage(each[0]) for each in _SECTION.finditer(text))
    return excerpt([*framed(_BREAK.split(text)), *sections])


def licence_of_code(source: str, inherited: str) -> str:
    header = source[:FRAME]
    notices = _spdx(header) or notices_in(map(Passage, _BREAK.split(header)))
    ruling = licence_under(notices, Inherited(inherited))
    # A licence that is quoted whole is full of legal words.
    named = licence_of_text(header)
    return strictest([ruling.licence, named]) if named else ruling.cautious


def _spdx(text: str) -> list[Notice]:
    ends = f"{text[:FRAME]}\n{text[-FRAME:]}"
    return [
        Notice(strictest(each.lstrip("(").split(" AND ")), True) for each in _SPDX.findall(ends)
    ]
