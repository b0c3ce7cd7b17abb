"""Mends the spacing where prose meets maths, and joins what was marked up in fragments."""

import re

from sources.openstax.cnxml import single_spaced
from sources.openstax.fragments import joined
from sources.textbook.piece import CLOSE, OPEN

_SCRIPTED_BASE = re.compile(rf"(?<![\w.,\\])(\d+(?:[.,]\d+)*){OPEN}(?=\^)(?!\^\S*{CLOSE}[A-Z])")
_COEFFICIENT = re.compile(rf"(?<![\w.,/\\$])(\d+(?:\.\d+)?){OPEN}(?=[A-Za-z]\b)")
_POWER_OF_TEN = re.compile(
    rf"(?<![\w.,])(\d+(?:\.\d+)?) ?(?:(?:×|{OPEN}\\times{CLOSE}) ?{OPEN})(?=10\^)"
)
# These start with a literal and look behind it, which lets the search skip ahead.
_ATTACHED = re.compile(rf"{OPEN}(?<=\S{OPEN})")
_HYPHEN_IN_MATHS = re.compile(rf"\\text\{{-\}}{CLOSE}(?: (?!and |or |to )(?=[A-Za-z]))?")
_CRAMPED = re.compile(
    rf"{OPEN}(?:(?<=[a-z]{{3}}.)|(?<= (?:is|to|of|no|at|by|if|or|as).)"
    rf"|(?<=[a-z]:.)|(?<=[a-z]{{2}},.)|(?<={CLOSE},.)|(?<= \([a-h]\).))(?![_^])"
)
_CRAMPED_PART = re.compile(r"\)(?=[A-Z][a-z]+ )(?<=(?<!\S)\([a-h]\))")
_TOUCHING = re.compile(rf"{CLOSE}{OPEN}(.)")
_SPACE_BEFORE_STOP = re.compile(rf"([{CLOSE}\x04)]) (?=[.,;:?)](?!\d|\.))")
_SPACE_AFTER_BRACKET = re.compile(rf"\( (?=[{OPEN}\x03])")
# `x- and y-axes` keeps its space.
_LOOSE_HYPHEN = re.compile(rf"{CLOSE}(?: -|- (?!and |or |to ))(?=[a-z]{{3}})")
_CRAMPED_AFTER = re.compile(
    rf"{CLOSE}(?:(?=(?:and|or|when|where|with|is|in|for|The) )|,(?=[a-z]{{2}})|\.(?=[A-Z][a-z]))"
)
_FAULT_AFTER = re.compile(rf"{CLOSE}(?: -|- |[.,]?[A-Za-z])")
_SENTENCE_BRACKET = re.compile(
    rf"({OPEN}[^([{CLOSE}]*(?:\([^(){CLOSE}]*\)[^([{CLOSE}]*)*)\.\){CLOSE}"
)
_DOUBLED_STOP = re.compile(r"(?<![.\\\d])\.\.(?= |$)|(?<!\\),,")


def tidy(text: str) -> str:
    text = single_spaced(text)
    if OPEN in text:
        text = _around_maths(text)
    if ".." in text or ",," in text:
        text = _DOUBLED_STOP.sub(lambda stops: stops[0][0], text)
    if ")" in text:
        text = _CRAMPED_PART.sub(") ", text)
    if _SPACE_BEFORE_STOP.search(text):
        text = _SPACE_BEFORE_STOP.sub(r"\1", text)
    return _SPACE_AFTER_BRACKET.sub("(", text) if "( " in text else text


def _around_maths(text: str) -> str:
    if "-}" in text:
        text = _HYPHEN_IN_MATHS.sub(f"{CLOSE}-", text).replace(OPEN + CLOSE, "")
    if _ATTACHED.search(text):
        # Touching formulas would read as `$$`.
        text = _TOUCHING.sub(lambda match: match[1] if match[1] in "^_" else " " + match[1], text)
        text = _SCRIPTED_BASE.sub(lambda match: OPEN + match[1].replace(",", "{,}"), text)
        text = _CRAMPED.sub(f" {OPEN}", text)
        text = _COEFFICIENT.sub(rf"{OPEN}\1", text)
    if f"{OPEN}10^" in text:
        text = _POWER_OF_TEN.sub(rf"{OPEN}\1 \\times ", text)
    if f".){CLOSE}" in text:
        text = _SENTENCE_BRACKET.sub(rf"\1{CLOSE}.)", text)
    text = joined(text)
    if _FAULT_AFTER.search(text):
        text = _CRAMPED_AFTER.sub(r"\g<0> ", _LOOSE_HYPHEN.sub(f"{CLOSE}-", text))
    return text
