"""The direct test: the serving model finishes the problem with an image, and without it."""

import re
from collections.abc import Sequence

from pydantic_core import from_json

from gates.completeness import has_working
from gates.equivalence import compare, is_checkable
from gates.text.numbers import NUMBER, numbers
from gates.text.relations import relations
from gates.text.words import COMMON_WORDS, MATHS, flatten
from gates.verdicts import Fault, problem_text, verdict
from interleave.prompts import load_prompt
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document
from schemas.models import Ask, ChatRequest, Message
from schemas.replies import TEXT, json_object, tidy
from schemas.tagged import to_tagged

_TEMPERATURE = 0.7
_QUANTITY = re.compile(
    rf"(?<![\w^_{{])(-?(?:{NUMBER})(?: ?\* ?10\^\{{?-?\d+\}}?)?)(?![\w/^(])"
    r"(°|%| ?\\text\{[^{}]*\}(?:\^\d)?| [A-Za-z/]{1,3}\b)?"
)


async def direct_test(chain: Chain, document: Document, ask: Ask, samples: int) -> list[Verdict]:
    """Prunes only on evidence: the model never failed without the image."""
    if not (expected := final_result(document)):
        return []

    async def solved_share(steps: Sequence[Step]) -> float:
        answers = [await _answer(steps, sample, ask) for sample in range(samples)]
        results = [compare(expected, given, problem_text(document)) for given in answers]
        return results.count("equal") / samples

    verdicts = []
    for image in chain.steps:
        if image.role == "reasoning":
            before = [step for step in chain.around(image)[0] if step.needs != image.id]
            without = await solved_share(before)
            helped = await solved_share([*before, image])
            reason = f"the model solved the problem {samples} times of {samples} without it"
            fault = Fault("adds-nothing", reason) if without == 1 else None
            verdicts.append(verdict("direct", fault, image, with_image=helped, without=without))
    return verdicts


def final_result(document: Document) -> str | None:
    """A worked example ends in a sentence or a chain of equations. This takes its one result."""
    answer = document.answer or ""
    result = _result_of(answer, problem_text(document)) if has_working(document) else answer
    return result if result and is_checkable(result) else None


def _result_of(ending: str, problem: str) -> str | None:
    if relations(ending):
        *earlier, last = MATHS.findall(ending) or [""]
        stated = relations(last)
        ends_so = stated and ending.rstrip(".").endswith(last) and not relations(" ".join(earlier))
        return f"${stated[-1].sides[-1]}$" if ends_so and stated[-1].signs[-1] in "=≈" else None
    quantities = _QUANTITY.findall(flatten(ending).replace("$", ""))
    if len(quantities) != 1 or not numbers(ending) - numbers(problem):
        return None
    number, unit = quantities[0]
    return str(number if unit.strip() in COMMON_WORDS else number + unit)


async def _answer(steps: Sequence[Step], sample: int, ask: Ask) -> str:
    request = ChatRequest(
        messages=_messages("direct_test", steps),
        json_schema=json_object({"working": TEXT, "answer": TEXT}),
        max_tokens=800,
        # A step too small to matter makes each sample its own request in the ledger.
        temperature=_TEMPERATURE + sample / 10_000,
    )
    return _field((await ask(request)).text, "answer")


async def why_words_suffice(before: Sequence[Step], ask: Ask) -> str:
    """A reason for the decision that takes the place of an image which added nothing."""
    request = ChatRequest(
        messages=_messages("no_picture", before),
        json_schema=json_object({"no_picture": TEXT}),
        max_tokens=120,
    )
    return _field((await ask(request)).text, "no_picture")


def _messages(prompt: str, steps: Sequence[Step]) -> tuple[Message, ...]:
    return *load_prompt(prompt), Message(role="user", content=to_tagged(steps))


def _field(reply: str, name: str) -> str:
    try:
        return tidy(str(from_json(reply)[name]))
    except (ValueError, LookupError, TypeError):
        return ""
