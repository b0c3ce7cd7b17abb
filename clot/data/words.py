"""Nouns and verbs in English, Chinese and Japanese, by part-of-speech taggers."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Any, Literal, NamedTuple

from schemas.extras import require
from schemas.humour import Language

Part = Literal["noun", "verb", "other"]


class Word(NamedTuple):
    start: int
    end: int
    part: Part


def nouns(text: str, language: Language) -> list[str]:
    """Each once, in order, as the text spells it."""
    found = (text[start:end] for start, end, part in _words(text, language) if part == "noun")
    return list(dict.fromkeys(found))


def phrases(text: str, language: Language) -> list[tuple[int, int]]:
    """Where runs of nouns and runs of verbs lie, unless the run is all that the text says."""
    runs = [(part, list(run)) for part, run in groupby(_words(text, language), lambda w: w.part)]
    spans = [(run[0].start, run[-1].end) for part, run in runs if part != "other"]
    return [(start, end) for start, end in spans if re.search(r"\w", text[:start] + text[end:])]


def _words(text: str, language: Language) -> Iterator[Word]:
    require("train", "HanTa", "rjieba", "janome")
    end = 0
    for word, part in _TAGGERS[language](text):
        if word.strip() and (start := text.find(word, end)) >= 0:
            end = start + len(word)
            yield Word(start, end, part if any(map(str.isalpha, word)) else "other")


# The British National Corpus, which the English tagger learnt from, splits "don't" and "it's".
_ENGLISH_WORD = re.compile(r"\w+(?=n['’]t\b)|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b|\w+(?:-\w+)*|\S")
_LONGEST_ENGLISH_WORD = 30


def _english(text: str) -> Iterator[tuple[str, Part]]:
    words = _ENGLISH_WORD.findall(text)
    # The tagger tries every way to split an unknown word, which takes long for a long one.
    plain = [word.replace("’", "'")[:_LONGEST_ENGLISH_WORD] for word in words]
    tags = _hanover().tag_sent(plain, taglevel=0) if words else []
    for word, tag in zip(words, tags, strict=True):
        noun = tag.startswith(("NN", "NP")) and len(word) > 1
        yield word, "noun" if noun else "verb" if tag.startswith("VV") else "other"


def _chinese(text: str) -> Iterator[tuple[str, Part]]:
    import rjieba

    for word, tag in rjieba.tag(text):
        yield word, "noun" if tag.startswith("n") else "verb" if tag == "v" else "other"


def _japanese(text: str) -> Iterator[tuple[str, Part]]:
    for token in _janome().tokenize(text):
        kind, detail = token.part_of_speech.split(",")[:2]
        # Pronouns, numbers, suffixes and formal nouns such as こと name no thing.
        noun = kind == "名詞" and detail in ("一般", "固有名詞", "サ変接続")
        verb = (kind, detail) == ("動詞", "自立")
        yield token.surface, "noun" if noun else "verb" if verb else "other"


@cache
def _hanover() -> Any:
    from HanTa.HanoverTagger import HanoverTagger  # type: ignore[import-untyped]

    # Given a bare name, it would unpickle a file of that name in the working folder.
    return HanoverTagger(str(files("HanTa") / "morphmodel_en.pgz"))


@cache
def _janome() -> Any:
    from janome.tokenizer import Tokenizer

    return Tokenizer()


_TAGGERS: dict[Language, Callable[[str], Iterator[tuple[str, Part]]]] = {
    "en": _english,
    "zh": _chinese,
    "ja": _japanese,
}
