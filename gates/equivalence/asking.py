"""What a problem asks of its answer: a form, a precision, a unit, an order."""

import re
from contextlib import suppress
from functools import cached_property

from gates.equivalence import units, vocabulary
from gates.equivalence.clauses import SIGN
from gates.text.numbers import spelled_numbers
from gates.text.words import MATHS
from schemas.formula import Node, Unreadable, parse
from schemas.notation import normalise

_MAX_LENGTH = 6000
_PLACES = {"whole": 0, "integer": 0, "degree": 0, "dollar": 0, "tenth": 1, "hundredth": 2}
_PLACES |= {"cent": 2, "penny": 2, "thousandth": 3, "ten-thousandth": 4, "one": 1, "two": 2}
_PRECISION = re.compile(r"nearest ([\w-]+)|(\w+) decimal (?:place|digit)")
# A change of coordinates is a calculation, and says nothing of how a number is written.
_CONVERT = r"convert(?![^\n]*(?:polar|coordinates))"
_CUES = {
    # A gas that "expands" and a "combination" of lenses set no drill.
    "drill": r"\b(?:simplif|expand(?!s)|evaluat|multipl[yi]|divid|add\b|subtract|combin(?:e|ing)\b"
    r"|reduc(?!es|tion)|condense\b|rationaliz|distribut(?:e\b|ive)|perform\b|exact value"
    r"|lowest terms|single logarithm|square each"
    r"|find (?:the|each) (?:sum|difference|product|quotient))",
    "calculus": r"\\int|\\lim|\\sum|derivative|integra|differentiat",
    "factor": r"\bfactor\b(?! of| theorem)|\bfactori[sz]|factored form|product of primes",
    "expand": r"\bexpand|sum(?:,| or| and) difference",
    "form": r"\bform\b|\btranslate|\brewrite|\bcomplet\w+ the square|binomial square"
    r"|\bdecompos|standard unit vectors"
    r"|partial fraction|\bas an? (?:product|sum|power)|(?:exponential|words to \w+) notation",
    "radicals": r"\bradical|rational exponent",
    "style": r"(?:\bas|\bto|\bin|\binto) (?:an? |the )?(?:simplified |equivalent )?"
    r"(?:decimal(?! place)|fraction|percent|mixed number|improper|scientific|standard notation)"
    rf"|\b{_CONVERT}|\bwhat percent",
    "rounding": r"\bround|\bnearest|approximat|\bestimat|decimal place|calculator|significant",
    "rounding drill": r"(?:^|, )round\b(?! (?:your |the |all )?(?:answer|result|to))"
    r"|^round to|, round to|\bround (?:each|\$?\d)",
    "exact": rf"\b(?:exact|solve|{_CONVERT}|mean|median)\b",
    "exact value": r"\bexact",
    "solve": r"\bsolve|\bisolat",
    "equation": r"\b(?:find|write|give|determine|is)\b[^.?]{0,30}\bequations?\b"
    r"|asymptote|axis of symmetry|directrix",
    "any order": r"\b(?:solve|solutions|zeros|roots|intercepts|asymptotes|critical|factors)\b"
    r"|\bfind (?:the|all|both) (?:two |three )?(?:numbers|integers|values|points)",
    "all of a kind": r"\bof each (?:side|angle)|\b(?:all|the) three (?:angles|sides)",
    "several": r"\bfind (?:the|both) (?:two |three )?(?:numbers|integers)",
    "measurements": r"\d\.\d",
    "in order": r"\b(?:sequence|terms|order|respectively|system|triangle)\b",
    "interval notation": r"interval notation",
    "range": r"\brange\b",
    "region": r"inequalit|interval|domain|range|[<>≤≥]|\\[lg]e|converge|increasing|continuous",
}


class Problem:
    def __init__(self, text: str) -> None:
        # Both ends stay, because the instruction may come before a long table or after it.
        half = _MAX_LENGTH // 2
        self.text = text if len(text) <= _MAX_LENGTH else f"{text[:half]}\n{text[-half:]}"
        self._cues: dict[str, bool] = {}

    def asks(self, cue: str) -> bool:
        if cue not in self._cues:
            self._cues[cue] = bool(re.search(_CUES[cue], self.text, re.IGNORECASE))
        return self._cues[cue]

    @cached_property
    def places(self) -> int | None:
        """The decimal places asked for. The finest, if the problem names several."""
        found: list[int] = []
        for match in _PRECISION.finditer(self.text.lower()):
            word = match[1] or match[2]
            if word in _PLACES:
                found.append(_PLACES[word])
            elif match[2]:
                found += (
                    [int(word)] if re.fullmatch("[0-9]", word) else map(int, spelled_numbers(word))
                )
        return max(found, default=None)

    @cached_property
    def words(self) -> frozenset[str]:
        return vocabulary.content(re.findall(r"[A-Za-z][A-Za-z'-]*", self._plain))

    @cached_property
    def formulas(self) -> list[Node]:
        spans = MATHS.findall(self.text) or re.split(r"[A-Za-z]{4,}|[:?]", self.text)
        found = []
        for span in spans:
            for side in SIGN.split(normalise(span))[::2]:
                with suppress(Unreadable):
                    found.append(parse(side.strip(" .,;")))
        return found

    @cached_property
    def units_named(self) -> frozenset[units.Unit]:
        written = units.NAMED.findall(self._plain)
        named = frozenset(map(units.unit, written))
        # A speed in mph speaks of miles and hours, unless the problem names another length or time.
        kinds = {unit.dimension for unit in named}
        implied = (unit for each in written for unit in units.of_rate(each))
        return named | {unit for unit in implied if unit.dimension not in kinds}

    @cached_property
    def units_asked(self) -> frozenset[units.Unit]:
        return frozenset(
            units.unit(match[1])
            for match in units.NAMED.finditer(self._plain)
            if self._plain.endswith((" in ", " to ", " into ", " many ", "(in "), 0, match.start())
        )

    @cached_property
    def _plain(self) -> str:
        return units.respell(normalise(self.text))
