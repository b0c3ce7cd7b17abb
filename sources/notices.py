"""What a work says of its own terms. That beats its repository's, and doubt only tightens."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote

from schemas.licence import licence_class
from schemas.sentences import sentences
from sources.licences import licence_of_text, strictest, unbroken

FRAME = 1500
"""A notice stands within this many characters of a work's start or end."""

_CUE = re.compile(
    r"licen[cs]|cop[yi]|©|\(c\)|rights|commons|\bcc|by-n|attribution|proprietary|confidential"
    r"|domain|under\b|use only|commercial|distribut|reproduc|terms|share|internal|open.source"
    r"|gpl|nda|deriv|réserv|reserv|vorbehalten|禁止|许可|授权|版权|协议|保留|转载|机密|署名",
    re.I,
)
_WORK = (
    r"(?:work|document(?:ation)?|docs?|design|pep|rfc|adr|proposal|spec(?:ification)?|page|paper"
    r"|white ?paper|article|manuscript|preprint|thesis|report|(?:text)?book|notes|text|content"
    r"|material|file|publication)s?"
)
# "The data in this work is under" speaks of the data.
_ITSELF = (
    rf"(?:(?:^|[^\w\s]\s*|\b(?:of|and|noted|stated)\s+)(?:this|these|all|the)\s+(?:\w+\s+)?{_WORK}"
    rf"|(?-i:\bThis)\s+{_WORK}"
    rf"|^\W{{0,40}}(?:{_WORK}|everything))\b[^.]{{0,120}}?\b(?:is|are|has\s+been|may|must)\s+"
)
_GRANTS = (
    r"(?:\w+\s+)?(?:licen[cs]ed|placed|released|dedicated|available|distributed|published|provided"
    r"|shared|offered)\s+(?:\w+\s+){0,3}?(?:under|(?:in|into|to)\s+the\s+public\s+domain)"
    r"|(?:subject\s+to|covered\s+by|governed\s+by|under)\s+(?:[\w.-]+\s+){0,6}?"
    r"(?:licen[cs]e|[al]?gpl|cc\b|nda\b)"
)
_OWN_GRANT = re.compile(
    rf"{_ITSELF}(?:{_GRANTS})|open\s+access\s+article\s+(?:distributed\s+)?under"
    r"|本(?:文档?|作品|书|设计).{0,8}(?:采用|遵循|基于|以|依据).{0,80}(?:许可|授权|版权协议)",
    re.I | re.M,
)
_OPENING = r"^[\W_]{0,40}"
_BARE_GRANT = re.compile(
    rf"{_OPENING}(?:(?:licen[cs]ed|released|distributed|published|available|shared)\s+under\b"
    r"|(?:(?:content|docs?|text|spdx)[ _-])?(?:licen[cs]e|licensing|terms of use"
    r"|许可证|许可协议|授权协议)"
    r"(?:-identifier)?[*_\"' ]*[:：|=][ *_\"'\[]*(?P<value>\w.*))",
    re.I | re.M,
)
_RESERVED = re.compile(
    r"(?<!(?<![:=] )[\"“`])\ball\s+rights\s+(?:are\s+)?reserved|版权所有|保留(?:所有|一切)权利"
    r"|tous\s+droits\s+réservés|alle\s+rechte\s+vorbehalten|todos\s+los\s+derechos\s+reservados"
    r"|(?:©|\(c\)|\bcopyright)[\s\d,]*(?:by\s+)?(?:the\s+)?(?:IEEE|ACM|Elsevier|Springer|Wiley|SIAM"
    r"|Association\s+for\s+Computing)\b",
    re.I,
)
_WITHHELD = re.compile(
    rf"{_ITSELF}(?:strictly\s+|the\s+)?(?:proprietary|confidential|for\s+internal\s+use"
    r"|not\s+(?:be\s+)?(?:copied|reproduced|(?:re)?distributed|shared|licen[cs]ed|open.source))"
    rf"|{_OPENING}(?:(?:\w+\s+)?(?:proprietary|confidential)(?:\s+(?:and|&)\s+\w+)?"
    r"[*_ ]*(?:[.—–|]| -|$)"
    r"|do\s+not\s+(?:copy\s+or\s+)?(?:re)?distribute\W*$|(?:for\s+)?internal\s+use\s+only\W*$)"
    r"|\b(?:classification|status|sensitivity)\W{1,6}(?:\w+\s+)?(?:confidential|internal|proprietary)"
    r"|\bunauthori[sz]ed\s+(?:copying|reproduction|(?:re)?distribution)\b.{0,120}\bprohibited"
    r"|(?:^|[.,;] )\W{0,9}(?:no\s+(?:derivative\s+works|redistribution|reproduction)"
    r"\s+(?:permitted|allowed|without)|do\s+not\s+(?:share|distribute)\s+(?:outside|externally))"
    r"|\bno\s+part\s+of\s+this\s+\w+\s+may|personal\s+use\s+of\s+this\s+material\s+is\s+permitted"
    r"|for\s+personal\s+or\s+classroom\s+use\s+is\s+granted|not\s+for\s+redistribution"
    r"|未经.{0,10}(?:许可|授权).{0,6}(?:不得|禁止)(?:转载|复制)|禁止转载",
    re.I | re.M,
)
_NOT_FOR_PROFIT = re.compile(
    r"non-?commercial\s+(?:use|purposes?)\s+only|not\s+(?:for|be\s+used\s+for)\s+commercial|禁止商用"
    r"|\bfor\s+non-?commercial\s+(?:use|purposes?)|\b(?:not|no)\b[^.]{0,40}\bit\s+commercially",
    re.I,
)
# Not within a title, such as "Data Pipeline Design".
_ANOTHER_WORK = re.compile(
    r"(?:^\W{0,40}|(?<![\w-])(?=[a-z]))(?i:photo(?:graph)?|image|figure|fig|icon|logo|font|courtesy|cover|data"
    r"|data ?set|corpus|benchmark|model|weight|library|dependency|code|software|tool)s?\b"
    r"(?! [A-Z][a-z]+ [A-Z©])|图片|数据集"
)
_THIRD_PARTY = re.compile(r"Wikimedia|Flickr|[Ss]ource\s+unknown|excluded\s+from\s+our")
_OWNER = re.compile(r"©|\(c\)|\bcopyright\b", re.I)
_ITS_WORDS = re.compile(
    r"(?i)\b(?:text|prose|docs|documentation|and\s+this)\b|\bcontents?\b(?! is ex)"
)
_AS_ITS_FOLDER = re.compile(r"\bLICEN[CS]E\b(?![:*])|(?i:same\s+(?:terms|licen[cs]e)\s+as)")
_MARKUP = re.compile(r"</?[a-z]\w*(?: [^<>]*)?>|\.\. image::")
_ADDRESS = re.compile(r"//\S+")


class Notice(NamedTuple):
    licence: str
    """An SPDX id, or `unknown` for terms that are withheld or not recognised."""
    is_sure: bool
    """It plainly speaks of this work, so it may also loosen the terms."""


class Passage(NamedTuple):
    text: str
    is_framing: bool = True
    """It stands where notices do. Further in, a licence is more often another work's."""


def framed(paragraphs: list[str]) -> Iterator[Passage]:
    """Marks the first and the last paragraphs of a work."""
    before, total = 0, sum(map(len, paragraphs))
    for text in paragraphs:
        yield Passage(text, before < FRAME or total - before - len(text) < FRAME)
        before += len(text)


def notices_in(passages: Iterable[Passage]) -> list[Notice]:
    found: list[Notice] = []
    reserving: list[int] = []
    granting: set[int] = set()
    for place, (text, is_framing) in enumerate(passages):
        if not _CUE.search(text := unbroken(unescape(unquote(text)))):
            continue
        is_credit = False
        for sentence in sentences(text):
            words = _MARKUP.sub("", sentence)
            is_credit = _is_credit(words, follows_credit=is_credit)
            notice = None if is_credit else _notice(sentence, words, text, is_framing)
            found += [notice] if notice else []
            if (notice and notice.is_sure) or _AS_ITS_FOLDER.search(words):
                granting.add(place)
            if not is_credit and _RESERVED.search(words):
                reserving.append(place)
    # Many open works reserve all rights, and then grant some in the same breath.
    if any(granting.isdisjoint((place - 1, place, place + 1)) for place in reserving):
        found.append(Notice("unknown", is_sure=True))
    return found


def licence_under(notices: Iterable[Notice], inherited: str | None) -> str | None:
    """The work's licence, given that of its repository or its owner's word."""
    own = sorted(notices, key=lambda each: (each.is_sure, len(each.licence)), reverse=True)
    if own and own[0].is_sure:
        return strictest(each.licence for each in own)
    return inherited and strictest([inherited, *(each.licence for each in own)])


def _is_credit(words: str, follows_credit: bool) -> bool:
    """A sentence about another work, or the "All rights reserved" that ends one."""
    grant = _OWN_GRANT.search(words) or _BARE_GRANT.search(words)
    if grant and re.match(rf"\W+this\s+{_WORK}\b", grant[0], re.I):  # "Unlike the code, this…"
        return False
    subject = _ADDRESS.sub("", words[: grant.start() + 8] if grant else words)
    if _ITS_WORDS.search(subject) or (not grant and _WITHHELD.search(words)):
        return False
    is_its_end = follows_credit and _RESERVED.match(words) is not None
    before_owner = _OWNER.split(subject)[0]
    return bool(is_its_end or _THIRD_PARTY.search(subject) or _ANOTHER_WORK.search(before_owner))


def _notice(sentence: str, words: str, passage: str, is_framing: bool) -> Notice | None:
    own, bare = _OWN_GRANT.search(words), _BARE_GRANT.search(words)
    if _WITHHELD.search(words) and (is_framing or re.search(_ITSELF, words, re.I)):
        return Notice("unknown", is_sure=True)
    if is_framing and _NOT_FOR_PROFIT.search(words):
        return Notice("unknown", is_sure=False)
    licence = licence_of_text(sentence)
    if bare and bare["value"]:
        licence = licence or licence_of_text(f"{bare['value']} license")
    if own or (bare and is_framing):
        if licence is None and _AS_ITS_FOLDER.search(words):
            return None
        if licence is None and re.search(r"public\s+domain", words, re.I):
            licence = "CC0-1.0"  # SPDX has no id for a bare dedication, and this is the nearest.
        # The name may follow, as an address.
        licence = licence or licence_of_text(passage) or "unknown"
        return Notice(licence, is_sure=is_framing or licence_class(licence) != "open")
    is_for_prose = licence is not None and licence.startswith(("CC", "GFDL"))
    return (
        Notice(licence, is_sure=False)
        if licence and is_for_prose and (is_framing or bare)
        else None
    )
