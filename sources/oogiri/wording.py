"""What a text is: its language, its plain spelling, and whether a translator wrote it."""

import re
import unicodedata

from schemas.game import Language
from schemas.language import identifier

_NAMES: dict[str, Language] = {
    **dict.fromkeys(["en", "eng", "english"], "en"),
    **dict.fromkeys(["zh", "cn", "zho", "chinese", "中文"], "zh"),
    **dict.fromkeys(["ja", "jp", "jpn", "japanese", "日本語"], "ja"),
}
_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d]")
_HAN = re.compile("[\u3400-\u9fff]")
_LATIN = re.compile("[A-Za-z]")
# A few words say little, so a text counts as English unless that is this unlikely.
_LEAST_ENGLISH = 0.02
_UNSPOKEN = re.compile(r"[\W_]+")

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


def plain(text: str) -> str:
    """The same whatever the case, spacing, width and punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _UNSPOKEN.sub("", folded) or folded


def named_language(name: str) -> Language | None:
    return _NAMES.get(re.split("[-_]", name.casefold())[0])


def script_of(text: str) -> str:
    """`latin`, `kana` or `han`, or nothing for a text with none of their letters."""
    kana, han, latin = (len(script.findall(text)) for script in (_KANA, _HAN, _LATIN))
    if (kana + han) * 3 <= latin:
        return "latin" if latin else ""
    return "kana" if kana * 10 > han else "han"


def in_commonest_script(texts: list[str]) -> list[str]:
    """Each text has one vote, so that one long caption cannot outweigh the rest."""
    scripts = [script_of(text) for text in texts]
    latin, kana, han = map(scripts.count, ("latin", "kana", "han"))
    # Some Japanese captions have no kana.
    strays = ("kana", "han") if latin >= kana + han else ("latin", "kana" * (kana * 2 < han))
    return [
        text
        for text, script in zip(texts, scripts, strict=True)
        if not script or script not in strays
    ]


def written_language(text: str) -> Language | None:
    """None for any other language."""
    kana, han, latin = (len(script.findall(text)) for script in (_KANA, _HAN, _LATIN))
    if (kana + han + latin) * 2 < sum(map(str.isalpha, text)):
        return None
    # A character says about as much as three letters.
    if (kana + han) * 3 <= latin:
        return "en" if not latin or dict(identifier().rank(text))["en"] > _LEAST_ENGLISH else None
    return "ja" if kana * 10 > han else "zh"
