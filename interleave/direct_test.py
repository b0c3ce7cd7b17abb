"""The direct test: the serving model finishes the problem with an image, and without it."""

import json
from collections.abc import Sequence

from gates.equivalence import compare, is_checkable
from gates.verdicts import Fault, problem_text, verdict
from interleave.prompts import load_prompt
from interleave.restructure.plan import TEXT, json_object, tidy
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document
from schemas.models import Ask, ChatRequest, Message
from schemas.tagged import to_tagged

_TEMPERATURE = 0.7


async def direct_test(chain: Chain, document: Document, ask: Ask, samples: int) -> list[Verdict]:
    """Prunes only on evidence: the model never failed without the image."""
    if not (document.answer and is_checkable(document.answer)):
        return []
    verdicts = []
    for image in chain.steps:
        if image.role == "reasoning":
            before = [step for step in chain.around(image)[0] if step.needs != image.id]
            without = await _solved_share(before, document, ask, samples)
            helped = await _solved_share([*before, image], document, ask, samples)
            reason = f"the model solved the problem {samples} times of {samples} without it"
            fault = Fault("adds-nothing", reason) if without == 1 else None
            verdicts.append(verdict("direct", fault, image, with_image=helped, without=without))
    return verdicts


async def _solved_share(steps: Sequence[Step], document: Document, ask: Ask, samples: int) -> float:
    solved = 0
    for sample in range(samples):
        request = ChatRequest(
            messages=_messages("direct_test", steps),
            json_schema=json_object({"working": TEXT, "answer": TEXT}),
            max_tokens=800,
            # A step too small to matter makes each sample its own request in the ledger.
            temperature=_TEMPERATURE + sample / 10_000,
        )
        given = _field((await ask(request)).text, "answer")
        solved += compare(document.answer or "", given, problem_text(document)) == "equal"
    return solved / samples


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
        return tidy(str(json.loads(reply)[name]))
    except (ValueError, LookupError, TypeError):
        return ""
