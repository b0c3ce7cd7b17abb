"""Text as hashed tokens and runs of tokens, in arrays, since whole corpora pass through here."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from schemas.maths import flatten

Hashes = npt.NDArray[np.uint64]
Shingles = npt.NDArray[np.uint32]

_GAP, _LETTER, _DIGIT, _SINGLE, _OPERATOR, _MINUS = range(6)
# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces, so each character is a token.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_PUNCTUATION = ".,;:?$&\"'‘’“”—\\、。「」"
_UPRIGHT = re.compile(r"\\(?:text|mathrm|operatorname)\{([^{}]*)\}")
_ODD = np.uint64(0x9E3779B97F4A7C15)
_WEIGHTS = np.cumprod(np.full(64, _ODD))


class Tokens(NamedTuple):
    hashes: Hashes
    is_maths: npt.NDArray[np.bool_]
    """Numbers, their signs, and operators."""


def fold(text: str) -> str:
    """One spelling, whatever the case and however the maths was typeset."""
    if text.isascii() and "\\" not in text and "{" not in text:
        return text.lower()
    # Past the cache of `flatten`, which would keep thousands of whole documents alive.
    return flatten.__wrapped__(_UPRIGHT.sub(r" \1 ", text)).lower()


def tokenise(text: str) -> Tokens:
    """Words, numbers and single symbols. Spacing and punctuation only separate them."""
    codes = np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _kinds().take(codes, mode="clip")
    starts = np.flatnonzero((kinds[1:] != kinds[:-1]) | (kinds[1:] >= _SINGLE)) + 1
    lengths = starts[1:] - starts[:-1]
    if not len(lengths):
        return Tokens(np.empty(0, np.uint64), np.empty(0, np.bool_))
    offsets = np.arange(starts[0], starts[-1]) - starts[:-1].repeat(lengths)
    terms = _WEIGHTS.take(offsets & (len(_WEIGHTS) - 1)) * codes[starts[0] : starts[-1]]
    kept = np.flatnonzero(kinds[starts[:-1]])
    hashes = np.add.reduceat(terms, starts[:-1] - starts[0])[kept]
    kinds = kinds[starts[kept]]
    is_maths = (kinds == _DIGIT) | (kinds == _OPERATOR)
    # Before anything but a number, a minus may be a hyphen.
    is_maths[:-1] |= (kinds[:-1] == _MINUS) & (kinds[1:] == _DIGIT)
    return Tokens((hashes ^ (hashes >> np.uint64(29))) * _ODD, is_maths)


def words(text: str) -> tuple[int, ...]:
    """A hash for each word, without the numbers and operators."""
    hashes, is_maths = tokenise(fold(text))
    return tuple(hashes[~is_maths].tolist())


def runs(hashes: Hashes, size: int) -> Hashes:
    """A hash for each run of `size` tokens, in order. A shorter text is one run."""
    if not len(hashes):
        return np.zeros(1, np.uint64)
    return np.asarray(np.correlate(hashes, _WEIGHTS[: min(size, len(hashes))][::-1]), np.uint64)


def shingles(hashes: Hashes, size: int) -> Shingles:
    """The distinct runs, sorted."""
    found = (runs(hashes, size) >> 32).astype(np.uint32)
    found.sort()
    return found[np.concatenate(([True], found[1:] != found[:-1]))]


def jaccard(first: Shingles, second: Shingles) -> float:
    both = np.concatenate((first, second))
    both.sort()
    shared = int(np.count_nonzero(both[1:] == both[:-1]))
    return shared / (len(both) - shared)


@cache
def _kinds() -> npt.NDArray[np.uint8]:
    """By code point. The last entry stands for all later ones too."""
    return np.array([_kind(chr(code)) for code in range(0x10000)], np.uint8)


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace() or character in _PUNCTUATION or category in ("Cc", "Cf"):
        return _GAP
    if category == "Nd":
        return _DIGIT
    if category[0] in "LM" and not _UNSPACED.match(character):
        return _LETTER
    if character == "-":
        return _MINUS
    return _OPERATOR if character in "+*/^=<>≤≥≠±" else _SINGLE
