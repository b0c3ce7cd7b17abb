"""Prunes weak associations, then asks whether a leap to the person's answer is left.

`interleaved` does not apply. A joke's picture is always given and a question has none, so it
could only be met by a drawing made for the gate's sake. The [DECISION] on a leap takes its place.
"""

import re
from collections.abc import Sequence

from gates.humour.admission import admission
from gates.humour.ideas import ideas, quoted_share, script_language, size
from gates.pruning import prune
from gates.text.words import loops
from gates.verdicts import Fault, text_of, verdict
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document
from schemas.game import LANGUAGE_NAMES

_FEWEST_WORDS, _MOST_WORDS = 5, 70
_MOST_QUOTED = 0.6
_NEW_IDEAS = 2
# An answer with fewer ideas of its own cannot share one without being given away.
_LONG_ANSWER = 3
_MOST_TOLD = 0.75
_OFF_STAGE = re.compile(
    r"\b(?:the|this|that) (?:given|player['’]s|person['’]s|provided|winning) (?:answer|caption)"
    r"|\bthe (?:player|answer is|caption is)\b|\bjson\b"
    r"|\b(?:association|option|choice|leap|number) #?(?:\d|one\b|two\b|three\b|four\b)"
    r"|\b(?:first|second|third|fourth|last) (?:association|option|choice|leap|one)\b"
    r"|\[(?:TEXT|IMAGE|CODE|DECISION)\]|https?://|</?\w+>|[{}]"
    r"|给定的?(?:答案|回答)|第[一二三四1-4][个条种](?:联想|选项)|与えられた(?:答え|回答)|[1-4一二三四](?:番|つ)目の(?:連想|案)",
    re.IGNORECASE,
)


def judge_joke(draft: Chain, document: Document, examples: str) -> tuple[Chain, list[Verdict]]:
    prompt = text_of(step for step in draft.steps if step.part == "problem")
    answer = document.answer or ""
    kept: list[Step] = []
    verdicts = []
    for step in (step for step in draft.steps if step.author == "model"):
        faults = {
            "wording": _wording(step.text, document, examples),
            "leak": _leak(step.text, prompt, answer),
            "leap": _association(step, prompt, kept)
            if step.tag == "TEXT"
            else _decision(step, prompt, kept),
        }
        gate = next((name for name, fault in faults.items() if fault), "leap")
        verdicts.append(verdict(gate, faults[gate], step))
        if not faults[gate]:
            kept.append(step)
    if not text_of(draft.steps, "DECISION"):
        verdicts.append(verdict("leap", Fault("senseless", "the model sees no way to the answer")))
    chain = prune(draft, {each.step for each in verdicts if not each.passed})
    whole = verdict("answer", _answer(chain, prompt, answer)), verdict("leap", _leap(chain, prompt))
    return chain, [*verdicts, admission(document), *whole]


def _wording(text: str, document: Document, examples: str) -> Fault | None:
    assert document.game, "a joke has one"
    if not _FEWEST_WORDS <= size(text) <= _MOST_WORDS:
        return Fault("length", f"a thought takes {_FEWEST_WORDS} to {_MOST_WORDS} words")
    if script_language(text) != document.game.language:
        return Fault("language", f"it is not in {LANGUAGE_NAMES[document.game.language]}")
    if _OFF_STAGE.search(text):
        return Fault("off-stage", "it speaks of the plan or of a known answer, or holds markup")
    if loops(text):
        return Fault("loop", "it repeats itself")
    if quoted_share(text, examples) > _MOST_QUOTED:
        return Fault("echo", "it repeats the prompt's example")
    return None


def _leak(text: str, prompt: str, answer: str) -> Fault | None:
    if quoted_share(answer, text) > _MOST_QUOTED >= quoted_share(answer, prompt):
        return Fault("copy", "it quotes the answer")
    own = ideas(answer) - ideas(prompt)
    if len(own) >= _LONG_ANSWER and len(own & ideas(text)) > _MOST_TOLD * len(own):
        return Fault("paraphrase", "it says all that the answer says")
    return None


def _association(step: Step, prompt: str, earlier: Sequence[Step]) -> Fault | None:
    own = ideas(step.text)
    if not own & ideas(prompt):
        return Fault("untied", "it starts from nothing in the prompt")
    if len(own - ideas(prompt)) < _NEW_IDEAS or quoted_share(step.text, prompt) > _MOST_QUOTED:
        return Fault("near", "it only restates the prompt")
    if len(own - ideas(f"{prompt}\n{text_of(earlier)}")) < _NEW_IDEAS:
        return Fault("repeat", "it goes where an earlier association went")
    return None


def _decision(step: Step, prompt: str, associations: Sequence[Step]) -> Fault | None:
    chosen = text_of(each for each in associations if each.id == step.needs)
    if not chosen:
        return Fault("lost-choice", "the association that it takes was pruned")
    if not ideas(step.text) & (ideas(chosen) - ideas(prompt)):
        return Fault("stock-reason", "it does not name the leap that it takes")
    if quoted_share(step.text, f"{prompt}\n{text_of(associations)}") > _MOST_QUOTED:
        return Fault("repeat", "it repeats an earlier step, and gives no reason")
    return None


def _answer(chain: Chain, prompt: str, answer: str) -> Fault | None:
    if (last := chain.steps[-1]).text != answer or last.author != "source":
        return Fault("not-verbatim", "the chain does not end on the person's answer")
    if size(answer) >= _FEWEST_WORDS and quoted_share(answer, prompt) == 1:
        return Fault("in-prompt", "the picture or question holds the whole answer")
    return None


def _leap(chain: Chain, prompt: str) -> Fault | None:
    thoughts = [step for step in chain.steps if step.author == "model"]
    decision = next((step for step in thoughts if step.tag == "DECISION"), None)
    if not decision:
        return Fault("no-decision", "no decision on a leap is left")
    if len(thoughts) < 3:
        return Fault("no-choice", "only one association is left, so there is nothing to decide")
    path = text_of(step for step in thoughts if step.id in (decision.id, decision.needs))
    own = ideas(chain.steps[-1].text) - ideas(prompt)
    if len(own) >= _LONG_ANSWER and not own & ideas(path):
        return Fault("unconnected", "the leap that it takes has no word in common with the answer")
    for other in (step for step in thoughts if step.id not in (decision.id, decision.needs)):
        if size(shared := " ".join(sorted(own & ideas(path) & ideas(other.text)))) >= 1:
            return Fault(
                "hindsight", f"a leap that it does not take knows the answer too: {shared}"
            )
    return None
