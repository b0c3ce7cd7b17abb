"""What a work says of its own terms. That beats its repository's, and doubt only tightens.

No list holds every wording. So a sentence that speaks of terms, and is not understood, also keeps
the work from inheriting a licence.
"""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote

from schemas.licence import licence_class
from schemas.sentences import sentences
from sources.licences import Inherited, holders_in, licence_of_text, strictest, unbroken

FRAME = 1500
"""A notice stands within this many characters of a work's start or end."""

# For text in lower case, which is searched several times as fast as with `re.I`.
_CUE = re.compile(
    r"licen[cs]|cop[yi]|©|\(c\)|rights|commons|cc(?<!\wcc)|by-n|attribution|proprietary|domain"
    r"|confidential|under\b|use only|commercial|distribut|reproduc|terms|share|internal|gpl|nda\b"
    r"|open.source|deriv|réserv|reserv|vorbehalten|禁止|许可|授权|版权|协议|保留|转载|机密|署名"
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
AS_ITS_FOLDER = re.compile(
    r"(?<![A-Z]{2} )\bLICEN[CS]E\b(?![:*=]| [A-Z]{2})|(?i:same\s+(?:terms|licen[cs]e)\s+as)"
)
_MARKUP = re.compile(r"</?[a-z]\w*(?: [^<>]*)?>|\.\. image::")
_ADDRESS = re.compile(r"//\S+")

_OF_TERMS = re.compile(
    r"(?<!driver['’]s )(?<!driving )licen[cs](?!e[ -]plate)|copy(?:right|left)|©"
    # Not "a proprietary protocol".
    rf"|(?:proprietary|confidential)\b(?! (?!(?:and|or|to|information|{_WORK})\b)(?-i:[a-z]))"
    r"|\b(?:nda|eula|[al]?gpl|busl|sspl|polyform)\b|non-?disclosure|trade secret|royalt|\btlp:"
    r"|intellectual property|\b(?:is|are|remains?|sole|exclusive) (?:the )?property of|\breprint"
    r"|\b(?:all|some|no|any|exclusive|restricted|moral) rights\b|\brights? (?:are )?re(?:serv|tain)"
    r"|\bterms (?:and conditions|of (?:use|service))|public domain|creative ?commons|embargo"
    r"|(?:subject to|governed by|covered by|under) the (?:\S+ ){0,4}(?:terms|agreement)"
    r"|commercial(?:ly\b| (?:(?:re)?use|purpos|gain|exploit))|non.?commercial|export.control"
    r"|\b(?:written|prior|express|without|requires|by|with|author['’]s) (?:permission|consent)\b"
    r"|\bpermission (?:is (?:\w+ )?granted|of the|from)\b|unauthori[sz]ed (?:use\b|cop|dis|repro)"
    r"|(?:internal|personal|private|academic|educational|research|official|evaluation) "
    r"(?:use|purposes?|study)\b|\b(?:internal|employees|staff|members|students|eyes)[ -]only"
    r"|redistribut(?:ion|able)|\blegal (?:notice|provision|terms)|\bnot open.source"
    r"|derivative works?|\bin confidence\b|permission to (?:copy|reproduce)"
    r"|(?:hold|own)s? the rights"
    r"|版权|著作权|许可[证协]|授权协议|未经.{0,9}(?:许可|授权|同意|允许)|转载|商用|商业用途"
    r"|[机保绝]密|内部(?:资料|使用|传阅)|外传|仅供|著作権|無断|転載|社外秘|저작권|무단|лиценз"
    r"|права защищ|lizenz|urheberrecht|vertraulich|vervielfält|confiden(?:tiel|cial)\b"
    r"|\b(?:droits?|derechos|direitos|diritti|licenza)\b",
    re.I,
)
_HEADING = re.compile(
    r"\W*(?:copyright|licen[cs](?:e|ing)|版权|许可证)(?: (?:and|&) \w+)?\W*", re.I
)
# Not "a distributed system", nor "they share a key".
_DEED = (
    r"\b(?:(?:photo)?cop(?:y|ie)|redistribut|reproduc|re-?publi|publish|re-?use|circulat|disclos"
    r"|disseminat|repost|post online|quot(?!a|ie)|cit(?:e|ing|ation)|res(?:ell|ale)"
    r"|distribute\b|^distribution|(?:(?<=be )|(?<=or )|(?<=external ))"
    r"(?:distribut|shar|adapt|translat|mirror|scrap|sold|sale)"
    r"|(?:share|adapt|translate|sell)(?= (?:th[ie]s|it\b|outside|or\b)|\W*$))\w*"
)
_THIS_WORK = rf"th(?:is|ese) (?:\w+ )?(?:{_WORK}|software|project|repository|slides)\b"
_NAMES_ITSELF = re.compile(rf"{_THIS_WORK}|\bherein\b|本(?:文|作品|书)", re.I)
_ITSELF_OR_OWNER = re.compile(rf"{_THIS_WORK}|herein|本[文作书]|©|\(c\)|copyright")
_FORBIDS = re.compile(
    r"\b(?:(?:may|must|shall|should|can) ?not|not to|never|(?:may|can) only) be (?:\w+,? ){0,2}"
    rf"{_DEED}|\b(?:not|never|nobody|no one|before|only)\b[^.]{{0,40}}(?:{_DEED}|forward|train|use)"
    rf" (?:\w+ ){{0,3}}{_THIS_WORK}|\b(?:(?:may|must|shall) (?:not|only)|not to) be used",
    re.I,
)
_LIMITS_A_DEED = re.compile(
    rf"(?=.*?(?:{_DEED}|\b(?:AI|model) training|\bretains? (?:\w+ )?ownership))"
    r".*?(?:\b(?:not?|never|nobody|only|limited|restricted|requires?|prohibited|forbidden|ask"
    r"|retains?|without)|n['’]t)\b",
    re.I,
)
_LONGEST_ASIDE = 200
"""In characters. A notice is a short paragraph of its own, where a design's prose is longer."""
# The sentence's subject is the other work: "The data set is", "Photo by".
_OF_ANOTHER_WORK = re.compile(
    rf"{_OPENING}(?:(?:the|our|its|their|all|a) )?(?:(?!th(?:is|ese))[\w-]+ )?"
    r"(?:photo(?:graph)?|image|figure|fig|icon|logo|font|cover|data|data ?set|corpus"
    r"|benchmark|model|library|dependency|code|tool)s?\b",
    re.I,
)
_RESERVATION = re.compile("all rights reserved", re.I)
"""`_RESERVED` knows when that is a credit's, or a quotation."""
_LONGEST_OWNER_LINE = 16
"""In words. One that is longer has more to say than who owns the work."""


class Notice(NamedTuple):
    licence: str
    """An SPDX id, or `unknown` for terms that are withheld or not recognised."""
    is_sure: bool
    """It plainly speaks of this work, so it may also loosen the terms."""
    doubt: str = ""
    """The sentence, if it was not understood. It counts only where the work has no sure notice."""
    holders: frozenset[str] = frozenset()
    """Of a sentence that only says who owns the work."""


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


def notices_in(passages: Iterable[Passage], is_wary: bool = True) -> list[Notice]:
    """Without `is_wary`, a sentence is in doubt only if it names the work or an owner."""
    found: list[Notice] = []
    reserving: list[int] = []
    granting: set[int] = set()
    for place, (text, is_framing) in enumerate(passages):
        text = unbroken(unescape(unquote(text)))
        lowered = text.lower()
        is_cued, is_aside = _CUE.search(lowered), len(text) <= _LONGEST_ASIDE
        may_doubt = (is_framing and is_wary) or _ITSELF_OR_OWNER.search(lowered)
        if not (is_cued or may_doubt):
            continue
        is_credit, reserves = False, is_cued and _RESERVED.search(_MARKUP.sub("", text))
        for sentence in sentences(text):
            words = _MARKUP.sub("", sentence)
            notice = _notice(sentence, words, text, is_framing) if is_cued else None
            is_credit = bool(notice or reserves) and _is_credit(words, follows_credit=is_credit)
            if notice and not is_credit:
                found.append(notice)
            elif may_doubt:
                doubts = _doubts(words, is_framing and is_wary, is_aside)
                # An owner who points to the licence file has granted it.
                found += (e for e in doubts if not (e.holders and AS_ITS_FOLDER.search(text)))
            if (notice and notice.is_sure and not is_credit) or AS_ITS_FOLDER.search(words):
                granting.add(place)
            if reserves and not is_credit and _RESERVED.search(words):
                reserving.append(place)
    # Many open works reserve all rights, and then grant some in the same breath.
    if any(granting.isdisjoint((place - 1, place, place + 1)) for place in reserving):
        found.append(Notice("unknown", is_sure=True))
    return found


def licence_under(notices: Iterable[Notice], inherited: Inherited) -> tuple[str, list[str]]:
    """The work's licence, and a warning that quotes any doubtful sentence that decided it."""
    own = sorted(notices, key=lambda each: (each.is_sure, len(each.licence)), reverse=True)
    if own and own[0].is_sure:
        return strictest(each.licence for each in own if not each.doubt), []
    own = [each for each in own if not inherited.covers(each.holders)]
    licence = strictest([inherited.licence or "unknown", *(each.licence for each in own)])
    doubts = [each.doubt for each in own if each.doubt and each.licence == licence]
    return licence, [f"its licence is {licence}, as it says “{each[:200]}”" for each in doubts[:1]]


def _doubts(words: str, is_wary: bool, is_aside: bool) -> Iterator[Notice]:
    for each in sentences(" ".join(words.split())):
        if _THIRD_PARTY.search(each) or _OF_ANOTHER_WORK.match(each) or _HEADING.fullmatch(each):
            continue
        holders = holders_in(each)
        rest = _RESERVATION.sub("", _OWNER.sub("", each) if holders else each)
        speaks = _speaks_of_terms(rest, is_wary or bool(holders), is_aside)
        if not (speaks or holders):
            continue
        forbids = _FORBIDS.search(each)
        named = (None if forbids else licence_of_text(each)) or "unknown"
        if licence_class(named) != "open" and (forbids or not AS_ITS_FOLDER.search(each)):
            is_bare = named == "unknown" and not speaks and len(rest.split()) <= _LONGEST_OWNER_LINE
            yield Notice(named, False, each, holders if is_bare else frozenset())


def _speaks_of_terms(words: str, is_wary: bool, is_aside: bool) -> bool:
    if is_wary and (_OF_TERMS.search(words) or (is_aside and _LIMITS_A_DEED.match(words))):
        return True
    return bool(_NAMES_ITSELF.search(words) and (_OF_TERMS.search(words) or _FORBIDS.search(words)))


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
    if (is_framing or re.search(_ITSELF, words, re.I)) and _WITHHELD.search(words):
        return Notice("unknown", is_sure=True)
    if not (own or bare or is_framing):
        return None
    if is_framing and _NOT_FOR_PROFIT.search(words):
        return Notice("unknown", is_sure=False)
    licence = licence_of_text(sentence)
    if bare and bare["value"]:
        licence = licence or licence_of_text(f"{bare['value']} license")
    if own or (bare and is_framing):
        if licence is None and AS_ITS_FOLDER.search(words):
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
