"""One new image: the model writes a spec, and hears of its faults a bounded number of times."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from interleave.drawing import Earlier, Scene, SpecError, parse_spec
from interleave.drawing.specs import Overlay, Spec
from interleave.rendering import asking, jobs
from interleave.rendering.context import RenderContext
from interleave.rendering.faults import Fault, ImageError, asked
from interleave.rendering.scenes import is_illustrative, scene_request
from interleave.rendering.store import Origin, Paid
from schemas.chain import Chain, Step
from schemas.models import Chat, ChatRequest, Reply
from schemas.outcome import WAITING


class Draft(NamedTuple):
    """A first try that came with those of the chain's other images."""

    reply: Reply
    seen: frozenset[int]
    """The numbers of the images whose pictures its writer was shown."""


@dataclass
class NewImage:
    context: RenderContext
    chain: Chain
    step: Step
    before: Mapping[int, Earlier]
    """The chain's earlier images, in order, by their steps' ids."""
    markup: str
    paid: Paid = field(default_factory=Paid)
    spec: str | None = None
    origin: Origin = "spec"

    async def made(self, draft: Draft | None = None) -> bytes:
        """Raises `ImageError`."""
        context, writer, seen = self.context, self.context.writer(), 0
        specs = {step: image.spec for step, image in self.before.items()}
        plain = context.prompts.spec(self.chain, self.step, specs, self.markup, self._is_scene)
        first = request = plain

        async def show(number: int) -> bool:
            """Only a model that sees a figure can say where on it a mark belongs."""
            nonlocal writer, seen, first, request
            if seen or not number or not (viewer := await context.viewer()):
                return False
            writer, seen = viewer, number
            first = request = asking.showing(plain, {number: self._earlier[number - 1].png})
            return True

        await show(self._unseen_base())
        for attempt in range(context.settings.attempts):
            if draft and not attempt:
                self.paid = self.paid.plus(reply := draft.reply)
                spec, viewed = self._read(reply), draft.seen
            else:
                reply = await self._spec(writer, request, attempt)
                spec, viewed = self._read(reply), frozenset([seen])
            if (marked := self._marked_by_eye(spec)) not in viewed and await show(marked):
                reply = await self._spec(writer, request, attempt)
                spec, viewed = self._read(reply), frozenset([seen])
            result = spec if isinstance(spec, Fault) else await self._drawn(spec, viewed)
            if isinstance(result, Fault):
                fault = result
            elif objection := await self.objection(result):
                fault = objection
            else:
                return result
            request = asking.again(first, reply, fault, attempt)
        raise ImageError(*fault)

    async def objection(self, png: bytes) -> Fault | None:
        if not (judge := self.context.judge):
            return None
        request = self.context.prompts.judgement(self.step.text, png)
        return asking.objection(await self._ask(judge, request))

    @property
    def _earlier(self) -> Sequence[Earlier]:
        return list(self.before.values())

    @property
    def _is_scene(self) -> bool:
        return may_be_scene(self.context, self.step)

    async def _ask(self, chat: Chat, request: ChatRequest) -> Reply:
        with asked():
            reply = await chat.complete(request)
        self.paid = self.paid.plus(reply)
        return reply

    async def _spec(self, chat: Chat, request: ChatRequest, attempt: int) -> Reply:
        reply = await self._ask(chat, request)
        if reply.finish == "stop" and "{" not in reply.text:
            is_last = attempt + 1 == self.context.settings.attempts
            self.context.useless(chat, request, why := "the reply holds no spec", keep=not is_last)
            if is_last:
                raise ImageError(f"{WAITING}request", why)
        return reply

    def _read(self, reply: Reply) -> Spec | Fault:
        self.spec = reply.text
        if reply.finish == "refusal":
            raise ImageError("spec/refusal", f"the model refused: {reply.text[:200]}")
        if reply.finish == "length":
            limit = f"{self.context.settings.max_tokens} tokens (render.max_tokens)"
            return Fault("spec/truncated", f"it was cut off at {limit}, and must be shorter")
        try:
            spec = parse_spec(reply.text)
        except SpecError as error:
            return Fault("spec/invalid", str(error))
        self.spec = asking.compact(json.loads(reply.text.removeprefix("\ufeff"), strict=False))
        return spec

    def _unseen_base(self) -> int:
        """The number of the image that this one adds to, if it takes sight to do so; or 0."""
        number = asking.number_of(self.chain, self.step.builds_on)
        return number if self._ground(number) in ("figure", "scene") else 0

    def _marked_by_eye(self, spec: Spec | Fault) -> int:
        """The number of the image that an overlay marks, if it has no coordinates; or 0."""
        number = spec.on if isinstance(spec, Overlay) else 0
        return number if self._ground(number) in ("figure", "scene", "graph") else 0

    def _ground(self, number: int) -> str | None:
        """The kind of picture that lies under an earlier image's overlays."""
        if not 0 < number <= len(self.before):
            return None
        if not (written := self._earlier[number - 1].spec):
            return "figure"
        spec = parse_spec(written)
        return self._ground(spec.on) if isinstance(spec, Overlay) else spec.kind

    async def _drawn(self, spec: Spec, viewed: frozenset[int]) -> bytes | Fault:
        self.origin = "scene" if isinstance(spec, Scene) else "spec"
        if isinstance(spec, Scene):
            return await self._scene(spec.prompt)
        if (number := self._marked_by_eye(spec)) and number not in viewed:
            way = "extend it if it is a graph, or else draw a new picture"
            return Fault("spec/unseen", f"marks on image {number} need a model that sees: {way}")
        assert self.spec, "it was read"
        known = asking.known_so_far(self.chain, self.step, self.markup)
        return await self.context.work(jobs.from_spec, self.spec, known, self._earlier)

    async def _scene(self, prompt: str) -> bytes | Fault:
        if not (self.context.scenes and self._is_scene and is_illustrative(prompt)):
            return Fault("spec/invalid", "a scene cannot show labels, numbers or geometry")
        reply = await self._ask(self.context.scenes, scene_request(prompt))
        if reply.finish == "refusal" and reply.text:
            raise ImageError("spec/scene", reply.text)
        if reply.finish == "refusal":
            raise ImageError("spec/refusal", "the image model refused the scene")
        if isinstance(png := await self.context.work(jobs.from_scene, reply.text), Fault):
            raise ImageError(*png)
        return png


def may_be_scene(context: RenderContext, step: Step) -> bool:
    is_new = step.figure is None and step.builds_on is None and step.role == "reasoning"
    return bool(context.scenes) and is_new and is_illustrative(step.text)
