"""What a work says of its own terms, as far as code can tell, and what a model should read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote

from schemas.document import Document, Terms
from schemas.licence import licence_class
from schemas.sentences import sentences
from sources.credentials import holds_credentials, redacted
from sources.git import without_credentials
from sources.licences import Inherited, holders_in, licence_of_text, strictest, unbroken

FRAME = 1500
"""A notice stands within this many characters of a work's start or end."""
# In characters, for the model: of the frame, around each legal word elsewhere, and of all those.
_OPENING, _END, _AROUND, _ELSEWHERE = 8000, 3200, 300, 12_000
# Likewise: of a paragraph that is shown for being short, and of all those.
_ASIDE, _ASIDES = 250, 10_000
_LONGEST_OWNER_LINE = 16
"""In words. One that is longer has more to say than who owns the work."""

_WORDS = r"licen[cs]|copyright|©|rights\s+reserved|confidential\b|proprietary|non.?commercial"
_WORDS += r"|redistribut|版权|许可"
_LEGAL = re.compile(_WORDS, re.I)
# For text in lower case, which is searched several times as fast as with `re.I`.
_CUE = re.compile(rf"{_WORDS}|\(c\)|commons|cc(?<!\wcc)|by-n|attribution|gfdl|under|domain|署名")
_OWNER = re.compile(r"©|\(c\)|copyright", re.I)
_RESERVED = re.compile(r"all\s+rights\s+reserved|版权所有|©[\s\d]*(?:IEEE|ACM)\b", re.I)
_STATEMENT = re.compile(
    r"(?:(?<![a-z] )|(?<=and )|(?=(?-i:T)))\bthis\s+(?:work|document|design|pep|rfc|proposal"
    r"|specification|page|paper|article|book|file)\s+(?:is|has\s+been)\s+(?:hereby\s+)?"
    r"(?:licen[cs]ed|placed|released|dedicated|made\s+available)\s+"
    r"(?:under|(?:in|into|to)\s+the\s+public\s+domain)|本(?:文档?|作品)采用.{0,80}许可",
    re.I,
)
_LABEL = re.compile(r"(?im)^[\W_]{0,40}licen[cs]e(?:d\s+under\b|[*_\"' ]*[:|=]\W*(?P<name>\w.*))")
_HEADING = re.compile(r"(?i)[\W\d]*(?:(?:copyright|licen[cs](?:e|ing)|and|版权|许可证?)\W*)+")
LICENCE_FILE = re.compile(r"(?<![A-Z]{2} )\bLICEN[CS]E\b(?![:*=]| [A-Z]{2})")
_EMPHASIS = re.compile(r"\*|__|</?\w+>")
_ADDRESS = re.compile(r"://\S+")
_ON_A_DISK = re.compile(r"""(?<=[("'])(?:file:|[A-Za-z]:[\\/])[^)"'\n]*""")
_CREDIT = re.compile(r"(?i)\b(?:photo(?:graph)?|image|figure|courtesy|cover|wikimedia|flickr)\b")


class Notice(NamedTuple):
    licence: str
    """An SPDX id, or `unknown` for terms that are withheld or not recognised."""
    is_sure: bool = False
    """It plainly speaks of this work, so it may also loosen the terms."""
    quote: str = ""
    is_doubt: bool = False
    """Code cannot tell whose terms these are. A model may find that they are another work's."""
    holders: frozenset[str] = frozenset()
    """Of a sentence that only says who owns the work."""


class Passage(NamedTuple):
    text: str
    is_framing: bool = True
    """It stands where notices do. Further in, a licence is more often another work's."""


class Ruling(NamedTuple):
    licence: str
    quote: str = ""
    """The sentence that made it `unknown`."""
    doubts: Sequence[Notice] = ()

    @property
    def cautious(self) -> str:
        """The licence where no model reads the work."""
        return strictest([self.licence, *(each.licence for each in self.doubts)])


def framed(paragraphs: list[str]) -> Iterator[Passage]:
    """Marks the first and the last paragraphs of a work."""
    before, total = 0, sum(map(len, paragraphs))
    for text in paragraphs:
        yield Passage(text, before < FRAME or total - before - len(text) < FRAME)
        before += len(text)


def apart_from_credits(paragraph: str) -> list[Passage]:
    """Of a book's front matter, where pictures are credited too."""
    own, credits, is_credit = list[str](), list[str](), False
    for each in sentences(paragraph):
        is_credit = bool(_CREDIT.search(each) or (is_credit and _RESERVED.match(each)))
        (credits if is_credit else own).append(each)
    return [Passage(" ".join(own)), *[Passage(" ".join(credits), False)] * bool(credits)]


def notices_in(passages: Iterable[Passage]) -> list[Notice]:
    found: list[Notice] = []
    reserving: dict[int, str] = {}
    granting: set[int] = set()
    for place, (text, is_framing) in enumerate(passages):
        if not _CUE.search((text := _plain(text)).lower()):
            continue
        own = [x for each in sentences(text) if (x := _notice(each, text, is_framing))]
        if has_pointer := LICENCE_FILE.search(text):  # Its owner has granted that licence.
            own = [each for each in own if not each.holders]
        found += own
        if has_pointer or any(each.is_sure for each in own):
            granting.add(place)
        if is_framing and _RESERVED.search(text):
            reserving[place] = text
    # Many open works reserve all rights, and then grant some in the same breath.
    alone = (x for at, x in reserving.items() if granting.isdisjoint((at - 1, at, at + 1)))
    return found + [Notice("unknown", True, text) for text in alone]


def licence_under(notices: Iterable[Notice], inherited: Inherited) -> Ruling:
    own = sorted(notices, key=lambda each: (each.is_sure, len(each.licence)), reverse=True)
    if own and own[0].is_sure:
        own = [each for each in own if not (each.is_doubt or each.holders)]
    else:
        own = [each for each in own if not inherited.covers(each.holders)]
        own.insert(0, Notice(inherited.licence or "unknown"))
    firm = [each for each in own if not each.is_doubt]
    licence = strictest(each.licence for each in firm)
    quote = next(x.quote for x in firm if x.licence == licence) if licence == "unknown" else ""
    return Ruling(licence, quote, [each for each in own if each.is_doubt])


def with_terms(documents: Sequence[Document], ruling: Ruling, text: str) -> Iterator[Document]:
    """They come under `ruling.licence`. Its doubts hold until a model has read the `text`."""
    quotes = [_shown(each.quote) for each in ruling.doubts]
    lines = dict.fromkeys([text, *(x for x in quotes if x not in text), *_asides(documents, text)])
    terms = Terms(licence=ruling.licence, excerpt="\n".join(lines))
    reasons = (each.quote for each in ruling.doubts if each.licence == ruling.cautious)
    quote = _shown(ruling.quote if ruling.cautious == ruling.licence else next(reasons))
    return (x.under(ruling.cautious, quote).model_copy(update={"terms": terms}) for x in documents)


def excerpt(passages: Sequence[Passage]) -> str:
    """The opening, the end, and what stands around each legal word. A paragraph to a line."""
    frame = "\n".join(filter(None, (_shown(each.text) for each in passages if each.is_framing)))
    if len(frame) > _OPENING + _END:
        frame = f"{frame[:_OPENING]}\n…\n{frame[-_END:]}"
    found: dict[str, str] = {}
    for text in (_shown(each.text) for each in passages if _LEGAL.search(each.text)):
        end = 0
        while word := _LEGAL.search(text, end):
            part = text[max(word.start() - _AROUND, 0) : (end := word.end() + _AROUND)]
            if part not in frame:  # A footer comes again with each page's number.
                found.setdefault(re.sub(r"\d", "", part), f"… {part} …")
    return "\n".join([frame, "\n".join(found.values())[:_ELSEWHERE]]).strip()


def _asides(documents: Sequence[Document], shown: str) -> Iterator[str]:
    """A notice with no legal word is brief, and stands alone. The shortest go first."""
    blocks = (block for each in documents if each.is_narrative for block in each.blocks)
    short = (_shown(x.text) for x in blocks if x.kind == "text" and len(x.text) <= _ASIDE)
    room = _ASIDES
    for text in sorted(dict.fromkeys(each for each in short if each not in shown), key=len):
        if (room := room - len(text)) >= 0:
            yield f"… {text} …"


def _plain(text: str) -> str:
    return unbroken(unescape(unquote(text)))


def _shown(text: str) -> str:
    """On one line, and without an author's own paths, or credentials, which emphasis would hide."""
    public = _ADDRESS.sub(lambda url: without_credentials(url[0]), _ON_A_DISK.sub("", _plain(text)))
    lines = redacted(_EMPHASIS.sub("", public)).splitlines()
    return " ".join(" ".join(each for each in lines if not holds_credentials(each)).split())


def _notice(sentence: str, passage: str, is_framing: bool) -> Notice | None:
    label, statement = _LABEL.search(sentence), _STATEMENT.search(sentence)
    if not (is_framing or label or statement):
        return None
    named = licence_of_text(sentence)
    if label and label["name"]:
        named = named or licence_of_text(f"{label['name']} license")
    if named is None and LICENCE_FILE.search(sentence):
        return None
    if statement or (label and is_framing):
        if named is None and re.search(r"public\s+domain", sentence, re.I):
            named = "CC0-1.0"  # SPDX has no id for a bare dedication, and this is the nearest.
        # The name may follow, as an address.
        licence = named or licence_of_text(passage) or "unknown"
        return Notice(licence, is_framing or licence_class(licence) != "open", sentence)
    if named and named.startswith(("CC", "GFDL")):
        return Notice(named, quote=sentence, is_doubt=not is_framing)
    if not is_framing or licence_class(named or "unknown") == "open":
        return None
    holders, rest = holders_in(sentence), _RESERVED.sub("", sentence)
    is_short = len(rest.split()) <= _LONGEST_OWNER_LINE
    if holders and is_short and not (named or _LEGAL.search(_OWNER.sub("", rest))):
        is_credit = not _OWNER.match(re.sub(r"^[^\w©(]*", "", sentence))
        return Notice("unknown", False, sentence, is_credit, holders)
    if named or (_LEGAL.search(rest) and not _HEADING.fullmatch(rest)):
        return Notice(named or "unknown", quote=sentence, is_doubt=True)
    return None
