"""Which language a text is in, by its ISO 639-1 code."""

import re
from functools import cache
from typing import Any

from schemas.maths import MATHS

_CODE = re.compile(r"`[^`]*`")
_KANA = re.compile("[\u3041-\u30ff]")
_UNSPACED = re.compile("[\u3041-\u30ff\u3400-\u9fff]")
_WORD = re.compile(r"[^\W\d_\u3041-\u30ff\u3400-\u9fff]{2,}")
_SAMPLE = 2000


def prose(text: str) -> str:
    """Maths and code belong to no language."""
    return MATHS.sub(" ", _CODE.sub(" ", text))


def word_counts(text: str) -> tuple[int, int]:
    """Its Chinese and Japanese characters, and its words in other scripts."""
    spoken = prose(text)
    return len(_UNSPACED.findall(spoken)), len(_WORD.findall(spoken))


def unspaced_language(text: str) -> str | None:
    """Chinese or Japanese, which the script tells however short the text or many its names."""
    characters, words = word_counts(text)
    if characters <= words:
        return None
    return "ja" if len(_KANA.findall(text)) * 10 > characters else "zh"


def language_of(text: str) -> str:
    return unspaced_language(text) or str(identifier().classify(prose(text)[:_SAMPLE])[0])


@cache
def identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
