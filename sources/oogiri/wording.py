"""What a text is: its language, and whether a translator wrote it."""

import re
from collections import Counter
from unicodedata import normalize

from schemas.game import Language
from schemas.language import unspaced_language

_NAMES: dict[str, Language] = {
    **dict.fromkeys(["en", "eng", "english"], "en"),
    **dict.fromkeys(["zh", "cn", "zho", "chinese", "中文"], "zh"),
    **dict.fromkeys(["ja", "jp", "jpn", "japanese", "日本語"], "ja"),
}

# "Sorry, I can't come" is a caption. A model declines in set phrases, or speaks of translating.
_TRANSLATOR = re.compile(
    r"^(?:i['’]m |i am |i )?(?:sorry|apologi[sz]e)[,.]? (?:but )?"
    r"i(?: can['’]?t| cannot|(?:['’]m| am) (?:unable|not able) to)"
    r" (?:(?:assist|help|comply)(?: you)? with (?:that|this)(?: request)?\.?$"
    r"|(?:provide|generate|fulfill?) .{0,40}(?:translation|request|content|response|information))"
    r"|\bas an ai(?: language model| model| assistant)?, i\b"
    r"|\bi(?: can['’]?t| cannot|(?:['’]m| am) (?:unable|not able) to)"
    r" (?:translate (?:that|this|the (?:text|sentence))|provide an? (?:\w+ )?translation)"
    r"|\b(?:this|the following|the given|the) (?:japanese|chinese) (?:sentence|text|phrase)\b"
    r"|^(?:sure[,!.] )?(?:here(?:['’]s| is) )?(?:the |an? )?(?:english )?translation"
    r"(?: is| would be| of [^:]{1,60})?:"
    r"|\bprovide (?:the|a) (?:text|sentence) .{0,30}translat"
    r"|(?:抱歉|对不起).{0,6}(?:无法|不能).{0,8}(?:翻译|协助|该请求|这个请求)|作为一个?(?:ai|人工智能)语言模型"
    r"|申し訳.{0,20}(?:翻訳|リクエスト).{0,12}(?:できません|かねます)"
)


def is_translators(text: str) -> bool:
    """A translating model's refusal or preamble, which Oogiri-GO has in place of some texts."""
    return bool(_TRANSLATOR.search(text.casefold()))


def named_language(name: str) -> Language | None:
    return _NAMES.get(re.split("[-_.]", normalize("NFKC", name).casefold())[0])


def in_commonest_script(texts: list[str]) -> list[str]:
    """Each text has one vote, so that one long caption cannot outweigh the rest."""
    worded = [(text, unspaced_language(text)) for text in texts if any(map(str.isalpha, text))]
    votes = Counter(language for _, language in worded)
    kept: tuple[str | None, ...]
    if votes[None] >= votes["ja"] + votes["zh"]:
        kept = (None,)
    else:  # Some Japanese captions have no kana.
        kept = ("zh",) if votes["ja"] * 2 < votes["zh"] else ("zh", "ja")
    return [text for text, language in worded if language in kept]
