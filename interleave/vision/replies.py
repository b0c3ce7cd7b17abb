"""Which of a vision model's replies may stand in a document."""

import re
from collections import Counter

from schemas.document import Block
from schemas.maths import CHINESE, flatten
from schemas.models import Reply

_DECLINES = re.compile(
    r"(I['’]m |I am )?(sorry|unable)\b|I (can ?not|can['’]t|do not see|don['’]t see|apologi[sz]e)",
    re.IGNORECASE,
)
_FENCE = re.compile(r"\A```\w*\n|\n```\Z")
_DISPLAY_BRACKET = re.compile(r"(?<!\\)\\\[\s*|\s*(?<!\\)\\\]")
_INLINE_BRACKET = re.compile(r"(?<!\\)\\\(\s*|\s*(?<!\\)\\\)")
_MATHS = re.compile(r"\$\$(?:\\.|[^$\\])+\$\$|\$(?:\\.|[^$\\])+\$")
_MENTION = re.compile(r"\bFig(?:ure|\.)\s*\d+(?:[.-]\d+)*")
_UNMAPPED = "\ufffd"
_LOOP_WORDS, _LOOP_TIMES = 6, 3
_FEWEST_WORDS = 4
_STRAY_WORDS = 0.2
_UNPRINTED_COMMAND = re.compile(
    r"\\(?!(arc)?(sin|cos|tan|cot|sec|csc)|log|ln|exp|lim(?!its)"
    r"|max|min|sup(?!set)|inf(?!ty)|det|dim|gcd|ker|arg|deg|Pr|[bp]mod)[a-zA-Z]+"
)


class UnusableReplyError(Exception):
    """Says what is wrong with it."""


def description(reply: Reply) -> str:
    text = " ".join(_text(reply).split())
    words = text.casefold().split()
    runs = Counter(zip(*(words[start:] for start in range(_LOOP_WORDS)), strict=False))
    # Panels are often described alike, so the repeats must also be much of the whole.
    repeated = sum(count for count in runs.values() if count >= _LOOP_TIMES)
    if repeated * 2 > runs.total():
        raise UnusableReplyError("the reply repeats itself")
    # Chinese has no spaces, so each of its characters counts.
    if len(re.findall(rf"[{CHINESE}]|[^\W{CHINESE}]+", text)) < _FEWEST_WORDS:
        raise UnusableReplyError("the reply says next to nothing")
    return text


def transcript(reply: Reply, block: Block) -> str:
    """A PDF's text has the right digits and words even where their places are lost."""
    text = _INLINE_BRACKET.sub("$", _DISPLAY_BRACKET.sub("$$", _text(reply)))
    if block.kind == "formula" and "$" not in text and re.search(r"[\\^_]", text):
        text = f"${text}$"
    if block.kind == "table":
        text = "\n".join(line for line in text.splitlines() if line.strip("|-: "))
    elif block.kind != "code":
        text = " ".join(text.split())
    # The picture has the book's figure numbers, and the block has the document's.
    mentions = iter(_MENTION.findall(block.text))
    text = _MENTION.sub(lambda match: next(mentions, match[0]), text)
    prose = _MATHS.sub(" ", text.replace(r"\$", ""))
    braces = re.sub(r"\\.", "", text)
    if "$" in prose or re.search(r"\\[a-zA-Z]", prose) or braces.count("{") != braces.count("}"):
        raise UnusableReplyError("its LaTeX is not closed, or not between $ signs")
    if not (
        _MATHS.search(text) or _UNMAPPED in block.text or (block.kind == "table" and "|" in text)
    ):
        raise UnusableReplyError("the reply holds no LaTeX")
    read, printed = (Counter(re.findall(r"\d", each)) for each in (text, block.text))
    if printed - read or (read - printed).total() > block.text.count(_UNMAPPED):
        raise UnusableReplyError("its digits are not those on the page")
    words = _words(block.text)
    if (_words(prose) - words).total() > words.total() * _STRAY_WORDS + block.text.count(_UNMAPPED):
        raise UnusableReplyError("it adds words that are not on the page")
    if _letters(block.text) - _letters(text):
        raise UnusableReplyError("it lacks letters that are on the page")
    if _signs(block.text) - _signs(text):
        raise UnusableReplyError("it lacks signs or Greek letters that are on the page")
    if block.kind == "formula" and _MATHS.fullmatch(text):
        return f"$${text.strip('$')}$$"
    return text


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[a-z]{3,}", text.casefold()))


def _letters(text: str) -> Counter[str]:
    return Counter(re.findall(r"[a-zA-Z]", _UNPRINTED_COMMAND.sub("", text)))


def _signs(text: str) -> Counter[str]:
    """Not the pieces from which TeX builds an arrow."""
    plain = flatten(re.sub(r"\\var(?=[a-z])|[←⇐][−=]+|[−=]+[→⇒]", r"\\", text))
    return Counter(re.findall(r"[-+=α-ω]", plain))


def _text(reply: Reply) -> str:
    text = _FENCE.sub("", reply.text.strip()).strip()
    if reply.finish == "refusal" or _DECLINES.match(text):
        raise UnusableReplyError("the model refused")
    if reply.finish == "length":
        raise UnusableReplyError("the reply was cut off")
    if not text:
        raise UnusableReplyError("the reply is empty")
    return text
