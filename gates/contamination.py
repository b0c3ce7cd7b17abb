"""Keeps benchmark questions out of the corpus, also when reformatted or lightly edited."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from gates.shingles import Hashes, Tokens, fold, runs, tokenise
from gates.verdicts import Fault, verdict
from schemas.chain import Verdict

_RUN = 3
# The distinct words and numbers that a question needs, common ones aside, to be recognised when
# edited, and when copied. With fewer it could stand in any book.
_EDITED, _COPIED = 8, 6
# The share of a question's runs that makes it worth aligning with the text.
_SHARED_RUNS = 0.35
# The shares of its tokens, and of its numbers and operators, that must then stand there in order.
_SHARED_TOKENS = 0.8
_SHARED_MATHS = 0.65

# What LaTeX and plain text write differently: commands, brackets, fraction bars and products.
_NOTATION = re.compile(
    r"\\[a-z]+|sqrt|(?<=\d)[,.](?=\d)|(?<=[a-z]{2})-(?=[a-z]{2})|[^\w\s+=<>≤≥-]|_"
)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_SPELLINGS = {"<=": "≤", ">=": "≥", "π": " pi ", "θ": " theta ", "α": " alpha ", "β": " beta "}
_STOP_WORDS = """
a about above after again all also an and another any are as at be because been before
being below both but by can could did do does each either first for from get give given gives go
had has have here how however i if in into is it its just let like may me more most much must my
need next no not now of on once one only or other our out own s same see shall should since so
some such than that the their them then there therefore these they this those thus to too two us
use used using very want was we were what when where whether which while who why will with would
you your figure image picture diagram show shown shows"""
_COMMON = tokenise(f"{_STOP_WORDS} + - = < > ≤ ≥").hashes
_NUMBER = re.compile(r"\d+")


class _Question(NamedTuple):
    name: str
    tokens: Tokens
    share: float


class Contamination:
    def __init__(self, questions: Iterable[tuple[str, str]]) -> None:
        self.too_short: list[str] = []
        """The names of the questions that are too generic to look for."""
        self._questions: list[_Question] = []
        found: list[Hashes] = []
        for name, text in questions:
            plain = _plain(text)
            tokens = tokenise(plain)
            if share := _share_needed(plain, tokens):
                self._questions.append(_Question(name, tokens, share))
                found.append(np.unique(runs(tokens.hashes, _RUN)))
            else:
                self.too_short.append(name)
        self._sizes = np.array([len(each) for each in found], np.int64)
        all_runs = np.concatenate([np.empty(0, np.uint64), *found])
        order = all_runs.argsort()
        self._runs = all_runs[order]
        self._owners = np.arange(len(found), dtype=np.int32).repeat(self._sizes)[order]

    def check(self, text: str) -> Verdict:
        if not self._questions:
            return verdict("contamination", None)
        hashes = tokenise(_plain(text)).hashes
        own_runs = runs(hashes, _RUN)
        for question in self._candidates(np.unique(own_runs)):
            if share := _share_found(question, hashes, own_runs):
                fault = Fault("benchmark", f"holds the question at {question.name}")
                return verdict("contamination", fault, share=share)
        return verdict("contamination", None)

    def _candidates(self, own_runs: Hashes) -> list[_Question]:
        """The questions that share enough runs with the text, likeliest first."""
        starts = self._runs.searchsorted(own_runs)
        counts = self._runs.searchsorted(own_runs, "right") - starts
        places = np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)
        shares = np.bincount(self._owners[places], minlength=len(self._sizes)) / self._sizes
        likely = np.flatnonzero(shares >= _SHARED_RUNS)
        return [self._questions[each] for each in likely[np.argsort(-shares[likely], stable=True)]]


def _plain(text: str) -> str:
    text = _THOUSANDS.sub("", fold(text))
    for spelling, usual in _SPELLINGS.items():
        text = text.replace(spelling, usual)
    return _NOTATION.sub(" ", text)


def _share_needed(plain: str, tokens: Tokens) -> float | None:
    content = len(np.setdiff1d(tokens.hashes, _COMMON))
    if content >= _EDITED:
        return _SHARED_TOKENS
    # A number tells more than a word, so it counts twice.
    return 1.0 if content + len(set(_NUMBER.findall(plain))) >= _COPIED else None


def _share_found(question: _Question, hashes: Hashes, own_runs: Hashes) -> float | None:
    wanted, is_maths = question.tokens
    if question.share == 1:
        size = len(wanted)
        return 1.0 if runs(wanted, size)[0] in runs(hashes, size) else None
    # Only the densest stretch counts: a long text holds most short phrases somewhere.
    hits = np.flatnonzero(np.isin(own_runs, runs(wanted, _RUN)))
    reach = len(wanted) * 3 // 2
    start = hits[(hits.searchsorted(hits + reach) - np.arange(len(hits))).argmax()]
    stretch = hashes[max(0, start - len(wanted) // 2) : start + reach + len(wanted)]
    matched = np.isin(wanted, stretch)
    if not _is_enough(matched, is_maths):
        return None
    matched[:] = False
    matcher = SequenceMatcher(None, wanted.tolist(), stretch.tolist(), autojunk=False)
    for first, _, size in matcher.get_matching_blocks():
        matched[first : first + size] = size > 1
    return float(matched.mean()) if _is_enough(matched, is_maths) else None


def _is_enough(matched: np.ndarray, is_maths: np.ndarray) -> bool:
    """A drill shares its instruction with many others, so its maths must be there too."""
    missed = np.count_nonzero(is_maths & ~matched)
    return bool(matched.mean() >= _SHARED_TOKENS and missed <= is_maths.sum() * (1 - _SHARED_MATHS))
