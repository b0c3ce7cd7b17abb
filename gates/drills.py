"""Caps families of exercises that differ only in their numbers, letters and signs."""

import re

from xxhash import xxh3_128_digest

from gates.duplicates import whole_problem
from gates.verdicts import Fault, verdict
from schemas.chain import Verdict
from schemas.document import Document
from schemas.maths import MATHS

_NUMBER = r"\d+(?:(?:[.,]|\{,\})\d+)*"
# In maths, words and commands stay, while each letter is a variable.
_IN_MATHS = re.compile(r"(\\(?:text|begin|end|operatorname)\{[^}]*\}|\\[A-Za-z]+)|[A-Za-zα-ω]")
_IN_PROSE = re.compile(rf"{_NUMBER}|(?<![A-Za-z\\])[A-Za-z](?![A-Za-z])")
_LAYOUT = re.compile(r"\\(?:left|right|q?quad|text)\b|\\[,;! ]|[\s$.,:{}]")
_TERM = re.compile(r"#+")
_LEADING_SIGN = re.compile(r"(?<![#)\]])[-−+](?=[#\\(])")


class Drills:
    def __init__(self, cap: int) -> None:
        self._cap = cap
        self._families: dict[bytes, tuple[str, int]] = {}

    def offer(self, name: str, form: str, family: bytes | None) -> Verdict:
        """The first `cap` exercises of a family pass, or one variant. Worked examples always do."""
        if not family:
            return verdict("drill", None)
        cap = self._cap if form == "exercise" else 1
        first, count = self._families.get(family, (name, 0))
        self._families[family] = first, count + 1
        if count < cap:
            return verdict("drill", None)
        reason = f"the family of {first} already has {cap} with other numbers"
        return verdict("drill", Fault("capped", reason))


def family_of(document: Document) -> bytes | None:
    if document.form not in ("exercise", "variant") or document.given_pixels:
        return None
    return xxh3_128_digest(shape(whole_problem(document)).encode(errors="replace"))


def shape(problem: str) -> str:
    """`Factor $x^2 - 5x + 6$` and `Factor $3a^2 + a - 2$` both give `factor#^#+#+#`."""
    text = MATHS.sub(lambda maths: _IN_MATHS.sub(lambda m: m[1] or "#", maths[0]), problem)
    # Braces go, but the two halves of a fraction must not merge into one term.
    text = _LAYOUT.sub("", _IN_PROSE.sub("#", text).replace("}{", "/"))
    return re.sub("[-−]", "+", _TERM.sub("#", _LEADING_SIGN.sub("", text))).lower()
