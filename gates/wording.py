"""The model's steps are whole, short, and say something that the chain has not said."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gates.text.pictures import ABOUT_SEEING, LABEL, POINTER
from gates.text.words import MATHS, copied_share, loops, stem, terms, words
from gates.verdicts import Fault, source_text, text_of, verdict
from schemas.chain import ANSWER_LEAD, Chain, Step, Verdict
from schemas.document import Document

_MIN_WORDS, _MAX_WORDS = 4, 130
_MAX_COPIED = 0.6
_MAX_ECHOED = 0.5
_ABOUT_THE_PLAN = re.compile(
    r"\b(?:keep_through|no_picture|(?:the|this) source text)\b"
    r"|\b(?:unit|sentence)s? \d|\[(?:TEXT|IMAGE|CODE|DECISION|\d+)\]|https?://|</?\w+>",
    re.IGNORECASE,
)
# These are off stage unless the source is about them: a book on a table, a format in JSON.
_PLAN_OR_SUBJECT = re.compile(r"\b(?:json|(?:the|this) (?:plan|book|textbook))\b", re.IGNORECASE)
# A reason not to draw may name the work that is left and say how little it is. A weak model's
# "reason" is a sentence of the solution, which seldom does both.
_WORK = re.compile(
    r"\b(?:algebra\w*|arithmetic\w*|formula|equation|inequalit(?:y|ie)|identity|rule|step|sum"
    r"|product|ratio|integral|derivative|limit|(?:calcul|multiplic|comput|oper)ation"
    r"|(?:substitu|subtrac|addi)tion|(?:divi|conver)sion)s?\b",
    re.IGNORECASE,
)
_LITTLE = re.compile(
    r"\b(?:is|are|takes?|into|by|to) (?:now |all )?(?:one(?! of)|a single|only|just|routine)\b"
    r"|\b(?:settle[sd]?|suffices?|enough|alone|(?:is|are) left|do(?:es)? the (?:job|rest))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Wording:
    prompt: str
    """Small models repeat the prompt's examples, whatever the problem is."""

    def __call__(self, chain: Chain, document: Document) -> Iterator[Verdict]:
        source = source_text(document)
        problem = text_of(step for step in chain.steps if step.part == "problem")
        for step in chain.steps:
            if step.author == "model" and step.text:
                fault = _garbled(step, source or problem) or _stray_pointer(step, chain, source)
                # Working repeats itself by nature, and its answer is checked.
                if not fault and not (chain.solved and step.tag == "TEXT"):
                    fault = (
                        self._echo(step, source)
                        or _repetition(step, chain, source)
                        or _empty_reason(step, chain)
                    )
                yield verdict("wording", fault, step)

    def _echo(self, step: Step, source: str) -> Fault | None:
        echoed = copied_share(step.text, self.prompt, 6) - copied_share(step.text, source, 6)
        # A rewrite has no use for the example's words; a reason or a drawing may share a phrase.
        limit = _MAX_ECHOED if step.original is None else 0
        return Fault("echo", "it repeats the prompt's example") if echoed > limit else None


def _garbled(step: Step, source: str) -> Fault | None:
    text, prose = step.text, MATHS.sub("", re.sub("`[^`]*`", "", step.text))
    is_working = step.tag == "TEXT" and bool(
        MATHS.search(text) or re.search(rf"\d|^{ANSWER_LEAD}", text)
    )
    if len(words(text)) > _MAX_WORDS or (len(words(text)) < _MIN_WORDS and not is_working):
        return Fault("length", f"a step takes {_MIN_WORDS} to {_MAX_WORDS} words")
    if re.search(r"(?<!\\)\$|\\[A-Za-z]|[{}]", prose) or text.count("{") != text.count("}"):
        return Fault("broken-maths", "its maths is not closed, or stands outside $ signs")
    named = {stem(words(phrase)[-1]) for phrase in _PLAN_OR_SUBJECT.findall(prose)}
    if _ABOUT_THE_PLAN.search(prose) or (named and not named <= terms(source)):
        return Fault("off-stage", "it speaks of the prompt, or holds markup")
    if loops(prose):
        return Fault("loop", "it repeats itself")
    return None


def _repetition(step: Step, chain: Chain, source: str) -> Fault | None:
    if step.tag == "IMAGE":
        return None
    others = text_of(other for other in chain.steps if other.id != step.id)
    if not chain.solved:
        others += "\n" + source.replace(step.original or "\0", "")
    copied = copied_share(step.text, others) - copied_share(step.text, step.original or "")
    return Fault("repeat", "it repeats another step") if copied > _MAX_COPIED else None


def _stray_pointer(step: Step, chain: Chain, source: str) -> Fault | None:
    if source and (invented := set(LABEL.findall(step.text)) - set(LABEL.findall(source))):
        return Fault("pointer", f"the source has no {min(invented)}")
    reads = step.tag == "TEXT" and POINTER.search(step.text)
    before, after = chain.around(step)
    if reads and not text_of([*before, *after[:2]], "IMAGE"):
        return Fault("pointer", "it reads a picture that has not been shown")
    return None


def _empty_reason(step: Step, chain: Chain) -> Fault | None:
    if step.tag != "DECISION":
        return None
    after = chain.around(step)[1]
    for_words = step.needs is None
    little_work = for_words and _WORK.search(step.text) and _LITTLE.search(step.text)
    if not (little_work or ABOUT_SEEING.search(step.text)):
        return Fault("no-reason", "it does not say why to draw, or why not")
    if not terms(step.text) & terms(text_of(chain.steps, "TEXT", "IMAGE")):
        return Fault("stock-reason", "it says nothing about this problem")
    if for_words and (not after or after[0].tag != "TEXT"):
        return Fault("idle-decision", "no text follows the decision that text is enough")
    if for_words and text_of(after[:2], "IMAGE"):
        return Fault("idle-decision", "the very next step leads to a picture all the same")
    return None
