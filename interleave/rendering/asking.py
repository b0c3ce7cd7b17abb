"""The requests for a spec and for a judgement, and what the judge's reply means."""

import re
from collections.abc import Sequence
from hashlib import sha256

from interleave.drawing import Earlier, spec_prompt, spec_schema
from interleave.prompts import load_prompt
from interleave.rendering.faults import Fault, ImageError
from schemas.chain import Chain, Step
from schemas.models import ChatRequest, Message, Picture, Reply
from schemas.tagged import to_tagged

_RETRY_TEMPERATURE = 0.7
_JUDGEMENT_TOKENS = 150
_ANSWER = re.compile(r"\W*(?:answer\W+)?(yes|no)\b\W*(.*)", re.IGNORECASE | re.DOTALL)


class Prompts:
    def __init__(self, max_tokens: int) -> None:
        self._max_tokens = max_tokens
        self._openings = {scenes: spec_prompt(scenes) for scenes in (False, True)}
        self._schemas = {scenes: spec_schema(scenes) for scenes in (False, True)}
        self._judge = load_prompt("judge_image")

    def spec(
        self, chain: Chain, step: Step, earlier: Sequence[Earlier], markup: str, scenes: bool
    ) -> ChatRequest:
        """The model sees one step past the image, which tells what the picture is read for."""
        before, after = chain.around(step)
        lines, images = [], enumerate(earlier, 1)
        for each in before:
            if each.tag == "IMAGE":
                number, image = next(images)
                lines.append(f"Image {number}: {image.spec or f'a source figure. {each.text}'}")
            else:
                lines.append(to_tagged([each]))
        if after and after[0].tag == "TEXT":
            lines.append(f"The step after the image, for context only: {after[0].text}")
        if markup:
            lines.append(f"The source's text for this diagram, to be redrawn faithfully:\n{markup}")
        task = Message(role="user", content="\n".join([*lines, f"Draw: {step.text}"]))
        return ChatRequest(
            messages=(*self._openings[scenes], task),
            json_schema=self._schemas[scenes],
            max_tokens=self._max_tokens,
        )

    def judgement(self, description: str, png: bytes) -> ChatRequest:
        *opening, task = self._judge
        asked = f"Description: {description}\n{task.content}"
        last = Message(role="user", content=asked, pictures=(_picture(png),))
        return ChatRequest(
            messages=(*opening, last), json_schema={}, max_tokens=_JUDGEMENT_TOKENS, temperature=0
        )


def known_so_far(chain: Chain, step: Step, markup: str) -> str:
    """What an image's numbers are checked against. A later result in it would be a leak."""
    return f"{to_tagged([*chain.around(step)[0], step])}\n{markup}"


def showing(request: ChatRequest, number: int, png: bytes) -> ChatRequest:
    *opening, task = request.messages
    content = f"The picture is image {number}.\n{task.content}"
    last = Message(role="user", content=content, pictures=(_picture(png),))
    return request.model_copy(update={"messages": (*opening, last)})


def again(first: ChatRequest, reply: Reply, fault: Fault, attempt: int) -> ChatRequest:
    """Only the latest try is quoted, so that the prompt does not grow."""
    quoted = reply.text[:200] if reply.finish == "length" else reply.text
    mend = f"That spec fails: {fault.reason}. Write the whole spec again."
    turns = Message(role="assistant", content=quoted), Message(role="user", content=mend)
    # A rising temperature also makes each attempt its own request in the ledger.
    temperature = round(_RETRY_TEMPERATURE + attempt / 1000, 3)
    changes = {"messages": (*first.messages, *turns), "temperature": temperature}
    return first.model_copy(update=changes)


def objection(reply: Reply) -> Fault | None:
    answer = _ANSWER.match(reply.text)
    if not answer or reply.finish == "refusal":
        raise ImageError("judge/unusable", f"the judge said neither yes nor no: {reply.text[:120]}")
    if answer[1].lower() == "yes":
        return None
    why = " ".join(answer[2].split()).rstrip(".") or "no reason given"
    return Fault("judge/mismatch", f"a viewer finds the picture unlike its description ({why})")


def _picture(png: bytes) -> Picture:
    return Picture(sha256=sha256(png).hexdigest(), png=png)
