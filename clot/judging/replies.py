"""Reads the letters that a model wrote. It guesses nothing."""

import re

from clot.data.quiz import Quiz
from schemas.humour import plain

_PREAMBLE = re.compile(r"^.*\b(?:answers?|ranking|order)\b(?: (?:is|are)\b:?|:)", re.I | re.S)
_NOISE = re.compile(r"[*_`(\[]|\b(?:[Oo]ptions?|[Cc]hoices?)\b")
# In "A cat sits" the A is a word, so a letter must be followed by a mark, a letter or the end.
_RUN = re.compile(r"[A-Z](?:(?:[\s,;>)\]、，]|\band\b)+[A-Z]\b)*(?=\s*$|[.:,)\]。]| -)")
_NUMBER = re.compile(r"^\s*(?:\d+[.)]|-)?\s*")


def read_order(reply: str, quiz: Quiz) -> tuple[int, ...] | None:
    """None unless it names just as many options as were asked for. The rest follow them."""
    copied = [at for at, option in enumerate(quiz.options) if plain(option) == plain(reply)]
    for text in reply, _PREAMBLE.sub("", _NOISE.sub("", reply)):
        letters = [letter for line in text.splitlines() for letter in _opening(line)]
        named = copied or [ord(letter) - ord("A") for letter in dict.fromkeys(letters)]
        if len(named) == quiz.picks and max(named) < len(quiz.options):
            return (*named, *(at for at in range(len(quiz.options)) if at not in named))
    return None


def _opening(line: str) -> list[str]:
    run = _RUN.match(_NUMBER.sub("", _NOISE.sub("", line)))
    return re.findall(r"[A-Z]", run[0]) if run else []
