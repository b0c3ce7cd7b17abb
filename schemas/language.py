"""Which language a text is in, by its ISO 639-1 code."""

import re
from functools import cache
from typing import Any, Literal

from schemas.maths import CHINESE, MATHS

_CODE = re.compile(r"`[^`]*`")
_KANA = "\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d"
_UNSPACED = re.compile(f"[{_KANA}ー{CHINESE}]")
_WORD = re.compile(rf"[^\W\d_{_KANA}ー{CHINESE}]{{2,}}")
_SAMPLE = 600
# A few words say little, so a text counts as English unless that is this unlikely.
_LEAST_ENGLISH = 0.02


def prose(text: str) -> str:
    """Maths and code belong to no language."""
    return MATHS.sub(" ", _CODE.sub(" ", text))


def word_counts(text: str) -> tuple[int, int]:
    """Its Chinese and Japanese characters, and its words in other scripts."""
    spoken = prose(text)
    return len(_UNSPACED.findall(spoken)), len(_WORD.findall(spoken))


def unspaced_language(text: str) -> Literal["zh", "ja"] | None:
    """Chinese or Japanese, which the script tells however short the text or many its names."""
    characters, words = word_counts(text)
    if characters <= words:
        return None
    return "ja" if len(re.findall(f"[{_KANA}]", text)) * 10 > characters else "zh"


def language_of(text: str) -> str:
    return unspaced_language(text) or str(_identifier().classify(prose(text)[:_SAMPLE])[0])


def caption_language(text: str) -> Literal["en", "zh", "ja"] | None:
    """For a text that may be too short to identify. None for any other language."""
    if unspaced := unspaced_language(text):
        return unspaced
    is_wordless = not any(map(str.isalpha, text))
    return "en" if is_wordless or dict(_identifier().rank(text))["en"] > _LEAST_ENGLISH else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
