"""What a short text is about, in English, Chinese or Japanese, with no tagger."""

import re

from gates.text.words import UNSPACED, copied_share, flatten, terms, words

_UNSPACED = re.compile(f"[{UNSPACED}]")
_KATAKANA = re.compile("[\u30a1-\u30fc]{2,}")
_KANA = re.compile("[\u3040-\u30ff]")
_FILLERS = terms(
    "he she him her his hers them t d m ll re ve don didn isn yes oh well really very thing "
    "something someone think thought remind make made mind maybe might never always even still "
    "say said look take leap choose idea joke funny unexpected surprise surprising obvious caption "
    "off up down am "
    "的了是在我你他她它们这那个一不也就都很和与或但而把被让给着过吗呢吧啊有没么什为到得地上下里"
    "可以想起像会要来去说看出人能还更比最之其中图片张只再又从对所因选联意外"
    "私僕何思連事方画像面白選言"
)
_RUN_OF_WORDS, _RUN_OF_CHARACTERS = 4, 5


def ideas(text: str) -> frozenset[str]:
    """Stems, Han characters and katakana words. Hiragana is mostly grammar."""
    found = frozenset(term for term in terms(text) if not _KANA.match(term)) - _FILLERS
    return found | frozenset(_KATAKANA.findall(flatten(text)))


def size(text: str) -> float:
    """In words, of which a Chinese or Japanese character is half."""
    return len(words(text)) - len(_UNSPACED.findall(text)) / 2


def quoted_share(text: str, other: str) -> float:
    """How much of the text stands word for word in `other`."""
    if not words(text):
        return float(text in other)
    run = _RUN_OF_CHARACTERS if _UNSPACED.search(text) else _RUN_OF_WORDS
    return copied_share(text, other, run)


def script_language(text: str) -> str:
    unspaced = len(_UNSPACED.findall(text))
    if unspaced * 2 <= len(words(text)):
        return "en"
    return "ja" if len(_KANA.findall(text)) * 10 > unspaced else "zh"
