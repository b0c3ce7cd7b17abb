"""Which of a vision model's replies may stand in a document."""

import re
from collections import Counter

from schemas.document import Block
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
_WORDS_KEPT = 0.8


class UnusableReplyError(Exception):
    """Says what is wrong with it."""


def description(reply: Reply) -> str:
    text = _text(reply)
    words = text.casefold().split()
    runs = Counter(zip(*(words[start:] for start in range(_LOOP_WORDS)), strict=False))
    # Panels are often described alike, so the repeats must also be much of the whole.
    repeated = sum(count for count in runs.values() if count >= _LOOP_TIMES)
    if repeated * 2 > runs.total():
        raise UnusableReplyError("the reply repeats itself")
    # Chinese has no spaces, so each of its characters counts.
    if len(re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+", text)) < _FEWEST_WORDS:
        raise UnusableReplyError("the reply says next to nothing")
    return text


def transcript(reply: Reply, block: Block) -> str:
    """A PDF's text has the right digits and words even where their places are lost."""
    text = _INLINE_BRACKET.sub("$", _DISPLAY_BRACKET.sub("$$", _text(reply)))
    # The picture has the book's figure numbers, and the block has the document's.
    mentions = iter(_MENTION.findall(block.text))
    text = _MENTION.sub(lambda match: next(mentions, match[0]), text)
    prose = _MATHS.sub(" ", text.replace(r"\$", ""))
    braces = re.sub(r"\\.", "", text)
    if "$" in prose or re.search(r"\\[a-zA-Z]", prose) or braces.count("{") != braces.count("}"):
        raise UnusableReplyError("its LaTeX is not closed, or not between $ signs")
    if not _MATHS.search(text) and _UNMAPPED not in block.text:
        raise UnusableReplyError("the reply holds no LaTeX")
    read, printed = (Counter(re.findall(r"\d", each)) for each in (text, block.text))
    if printed - read or (read - printed).total() > block.text.count(_UNMAPPED):
        raise UnusableReplyError("its digits are not those on the page")
    # Commands count as words, since `sin` on the page is `\sin` in the reply.
    expected = _words(_MATHS.sub(" ", block.text))
    surplus = (_words(prose) - _words(block.text)).total()
    lost = (expected - _words(text)).total()
    if max(lost, surplus - block.text.count(_UNMAPPED)) > expected.total() * (1 - _WORDS_KEPT):
        raise UnusableReplyError("its words are not those on the page")
    if _letters(block.text) - _letters(text, commands=True):
        raise UnusableReplyError("it lacks letters that are on the page")
    if block.kind == "formula" and _MATHS.fullmatch(text):
        return f"$${text.strip('$')}$$"
    return text


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[a-z]{3,}", text.casefold()))


def _letters(text: str, commands: bool = False) -> Counter[str]:
    return Counter(re.findall(r"[a-zA-Z]", text if commands else re.sub(r"\\[a-zA-Z]+", "", text)))


def _text(reply: Reply) -> str:
    text = " ".join(_FENCE.sub("", reply.text.strip()).split())
    if reply.finish == "refusal" or _DECLINES.match(text):
        raise UnusableReplyError("the model refused")
    if reply.finish == "length":
        raise UnusableReplyError("the reply was cut off")
    if not text:
        raise UnusableReplyError("the reply is empty")
    return text
