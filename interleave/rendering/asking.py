"""The requests for specs and for a judgement, and what their replies mean."""

import json
import re
from collections.abc import Mapping
from hashlib import sha256

from interleave.drawing import spec_prompt, spec_schema
from interleave.models.reading import is_json
from interleave.prompts import load_prompt
from interleave.rendering.faults import Fault, ImageError
from interleave.writing.asking import retried
from schemas.chain import Chain, Step
from schemas.models import ChatRequest, Message, Picture, Reply
from schemas.replies import json_object
from schemas.tagged import to_tagged

_JUDGEMENT_TOKENS = 150
# Most specs take a fraction of their limit, and some servers refuse a very high one.
_MOST_LIMITS_TOGETHER = 5
_ANSWER = re.compile(r"\W*(?:answer\W+)?(yes|no)\b\W*(.*)", re.IGNORECASE | re.DOTALL)
_MARKUP = "The source's text for this diagram, to be redrawn faithfully:\n"
_TOGETHER = (
    'Reply with {"images":[{"spec":...},...]}: one spec for each image to draw, in order. '
    "Each holds only what the chain has said up to that image."
)


class Prompts:
    def __init__(self, max_tokens: int) -> None:
        self._max_tokens = max_tokens
        self._openings = {scenes: spec_prompt(scenes) for scenes in (False, True)}
        self._schemas = {scenes: spec_schema(scenes) for scenes in (False, True)}
        self._judge = load_prompt("judge_image")

    def spec(
        self, chain: Chain, step: Step, specs: Mapping[int, str | None], markup: str, scenes: bool
    ) -> ChatRequest:
        """The model sees one step past the image, which tells what the picture is read for.

        `specs` has each earlier image by its step's id.
        """
        before, after = chain.around(step)
        lines = [_line(chain, each, specs) for each in before]
        if after and after[0].tag == "TEXT":
            lines.append(f"The step after the image, for context only: {after[0].text}")
        lines += [*_hints(chain, step, markup), f"Draw: {step.text}"]
        return ChatRequest(
            messages=(*self._openings[scenes], Message(role="user", content="\n".join(lines))),
            json_schema=self._schemas[scenes],
            max_tokens=self._max_tokens,
        )

    def specs(
        self, chain: Chain, wanted: Mapping[int, str], specs: Mapping[int, str | None], scenes: bool
    ) -> ChatRequest:
        """For several images at once. `wanted` has the markup of each, by its step's id."""
        end = max(place for place, step in enumerate(chain.steps) if step.id in wanted)
        lines = []
        for step in chain.steps[: end + 2]:
            if step.id in wanted:
                drawing = f"Draw image {number_of(chain, step.id)}: {step.text}"
                lines += [*_hints(chain, step, wanted[step.id]), drawing]
            else:
                lines.append(_line(chain, step, specs))
        one = dict(self._schemas[scenes])
        shapes = {"$defs": one.pop("$defs")}
        task = Message(role="user", content="\n".join([*lines, _TOGETHER]))
        return ChatRequest(
            messages=(*self._openings[scenes], task),
            json_schema=json_object({"images": {"type": "array", "items": one}}) | shapes,
            max_tokens=self._max_tokens * min(len(wanted), _MOST_LIMITS_TOGETHER),
        )

    def judgement(self, description: str, png: bytes) -> ChatRequest:
        *opening, task = self._judge
        asked = f"Description: {description}\n{task.content}"
        last = Message(role="user", content=asked, pictures=(_picture(png),))
        return ChatRequest(
            messages=(*opening, last), json_schema={}, max_tokens=_JUDGEMENT_TOKENS, temperature=0
        )


def number_of(chain: Chain, step: int | None) -> int:
    """Specs count a chain's images from 1. Any other step gives 0."""
    images = [each.id for each in chain.steps if each.tag == "IMAGE"]
    return images.index(step) + 1 if step in images else 0


def _line(chain: Chain, step: Step, specs: Mapping[int, str | None]) -> str:
    if step.tag != "IMAGE":
        return to_tagged([step])
    return f"Image {number_of(chain, step.id)}: {specs[step.id] or f'a source figure. {step.text}'}"


def _hints(chain: Chain, step: Step, markup: str) -> list[str]:
    hints = [_MARKUP + markup] if markup else []
    if base := number_of(chain, step.builds_on):
        hints.append(
            f"The image to draw adds to image {base}. Extend that if it is a graph, and else use "
            "an overlay on it. Draw it anew only if the additions cannot fit, or if it is a source "
            "figure whose picture you are not shown."
        )
    return hints


def specs_in(reply: Reply, count: int) -> list[str] | None:
    """Each as the reply to a request for it alone. None unless all are there."""
    images = json.loads(reply.text).get("images") if is_json(reply.text) else None
    if not isinstance(images, list) or len(images) != count:
        return None
    return list(map(compact, images))


def compact(written: object) -> str:
    """Without white space, which later requests would pay for."""
    return json.dumps(written, separators=(",", ":"), ensure_ascii=False)


def known_so_far(chain: Chain, step: Step, markup: str) -> str:
    """What an image's numbers are checked against. A later result in it would be a leak."""
    return f"{to_tagged([*chain.around(step)[0], step])}\n{markup}"


def showing(request: ChatRequest, pngs: Mapping[int, bytes]) -> ChatRequest:
    """`pngs` are by the images' numbers."""
    *opening, task = request.messages
    subject = "pictures are images" if len(pngs) > 1 else "picture is image"
    content = f"The {subject} {', '.join(map(str, pngs))}.\n{task.content}"
    last = Message(role="user", content=content, pictures=tuple(map(_picture, pngs.values())))
    return request.model_copy(update={"messages": (*opening, last)})


def again(first: ChatRequest, reply: Reply, fault: Fault, attempt: int) -> ChatRequest:
    """Only the latest try is quoted, so that the prompt does not grow."""
    quoted = reply.text[:200] if reply.finish == "length" else reply.text
    mend = f"That spec fails: {fault.reason}. Write the whole spec again."
    turns = Message(role="assistant", content=quoted), Message(role="user", content=mend)
    return retried(first, (*first.messages, *turns), attempt)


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
