"""The model's steps are whole, short, and say something that the chain has not said."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gates.text.pictures import ABOUT_SEEING, POINTER
from gates.text.words import MATHS, copied_share, ngrams, terms, words
from gates.verdicts import Fault, text_of, verdict
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document

_MIN_WORDS, _MAX_WORDS = 4, 130
_MAX_COPIED = 0.7
_MAX_ECHOED = 0.35
_ABOUT_THE_PLAN = re.compile(
    r"\b(?:keep_through|no_picture|json|(?:the|this) (?:plan|book|textbook|source text))\b"
    r"|\b(?:unit|sentence)s? \d|\[(?:TEXT|IMAGE|CODE|DECISION|\d+)\]|https?://|</?\w+>",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Wording:
    prompt: str
    """Small models repeat the prompt's examples, whatever the problem is."""

    def __call__(self, chain: Chain, document: Document) -> Iterator[Verdict]:
        for step in chain.steps:
            if step.author == "model" and step.text:
                fault = (
                    _garbled(step)
                    or self._echo(step)
                    or _repetition(step, chain)
                    or _stray_pointer(step, chain)
                    or _empty_reason(step, chain)
                )
                yield verdict("wording", fault, step)

    def _echo(self, step: Step) -> Fault | None:
        echoed = copied_share(step.text, self.prompt, 6) - copied_share(
            step.text, step.original or ""
        )
        return Fault("echo", "it repeats the prompt's example") if echoed > _MAX_ECHOED else None


def _garbled(step: Step) -> Fault | None:
    text, prose = step.text, MATHS.sub("", step.text)
    if not _MIN_WORDS <= len(words(text)) <= _MAX_WORDS:
        return Fault("length", f"a step takes {_MIN_WORDS} to {_MAX_WORDS} words")
    if re.search(r"(?<!\\)\$|\\[A-Za-z]|[{}]", prose) or text.count("{") != text.count("}"):
        return Fault("broken-maths", "its maths is not closed, or stands outside $ signs")
    if _ABOUT_THE_PLAN.search(prose):
        return Fault("off-stage", "it speaks of the prompt, or holds markup")
    grams = ngrams(prose, 4)
    if len(set(grams)) < 0.75 * len(grams):
        return Fault("loop", "it repeats itself")
    return None


def _repetition(step: Step, chain: Chain) -> Fault | None:
    if step.tag == "IMAGE":
        return None
    others = text_of(other for other in chain.steps if other.id != step.id)
    if copied_share(step.text, others) > _MAX_COPIED > copied_share(step.text, step.original or ""):
        return Fault("repeat", "it repeats another step")
    return None


def _stray_pointer(step: Step, chain: Chain) -> Fault | None:
    reads = step.tag == "TEXT" and POINTER.search(step.text)
    before, after = chain.around(step)
    if reads and not text_of([*before, *after[:2]], "IMAGE"):
        return Fault("pointer", "it reads a picture that has not been shown")
    return None


def _empty_reason(step: Step, chain: Chain) -> Fault | None:
    if step.tag != "DECISION":
        return None
    before, after = chain.around(step)
    if not ABOUT_SEEING.search(step.text):
        return Fault("no-reason", "it does not say why to draw, or why not")
    if not terms(step.text) & terms(text_of([*before, *after[:3]], "TEXT", "IMAGE")):
        return Fault("stock-reason", "it says nothing about this problem")
    if step.needs is None and (not after or after[0].tag != "TEXT"):
        return Fault("idle-decision", "no text follows the decision that text is enough")
    return None
