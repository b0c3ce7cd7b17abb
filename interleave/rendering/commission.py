"""One new image: the model writes a spec, and hears of its faults a bounded number of times."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from interleave.drawing import Earlier, Scene, SpecError, parse_spec
from interleave.drawing.specs import Overlay, Spec
from interleave.rendering import asking, jobs
from interleave.rendering.faults import Fault, ImageError
from interleave.rendering.scenes import is_illustrative, scene_request
from interleave.rendering.store import Origin, Paid
from interleave.rendering.studio import Studio
from schemas.chain import Chain, Step
from schemas.errors import PostponedError, PromptTooLongError, RequestError
from schemas.models import Chat, ChatRequest, Reply
from schemas.outcome import WAITING


@dataclass
class Commission:
    studio: Studio
    chain: Chain
    step: Step
    earlier: Sequence[Earlier]
    markup: str
    paid: Paid = field(default_factory=Paid)
    spec: str | None = None
    origin: Origin = "spec"

    async def made(self) -> bytes:
        """Raises `ImageError`."""
        studio, writer, seen = self.studio, self.studio.writer, 0
        plain = studio.prompts.spec(
            self.chain, self.step, self.earlier, self.markup, self._is_scene
        )
        first = request = plain
        for attempt in range(studio.settings.attempts):
            reply = await self._ask(writer, request)
            spec = self._read(reply)
            if studio.vision and not seen and (seen := self._unseen(spec)):
                # Only a model that sees a figure can say where on it a mark belongs.
                writer = studio.vision
                first = asking.showing(plain, seen, self.earlier[seen - 1].png)
                spec = self._read(reply := await self._ask(writer, first))
            result = spec if isinstance(spec, Fault) else await self._drawn(spec, seen)
            if isinstance(result, Fault):
                fault = result
            elif objection := await self.objection(result):
                fault = objection
            else:
                return result
            request = asking.again(first, reply, fault, attempt)
        raise ImageError(*fault)

    async def objection(self, png: bytes) -> Fault | None:
        if not (judge := self.studio.judge):
            return None
        request = self.studio.prompts.judgement(self.step.text, png)
        return asking.objection(await self._ask(judge, request))

    @property
    def _is_scene(self) -> bool:
        is_new = self.step.figure is None and self.step.role == "reasoning"
        return bool(self.studio.scenes) and is_new and is_illustrative(self.step.text)

    async def _ask(self, chat: Chat, request: ChatRequest) -> Reply:
        try:
            reply = await chat.complete(request)
        except PostponedError as error:
            raise ImageError(f"{WAITING}{error.code}", str(error)) from None
        except PromptTooLongError as error:
            raise ImageError("model/too-long", str(error)) from None
        except RequestError as error:
            raise ImageError(f"{WAITING}request", str(error)) from None
        self.paid = self.paid.plus(reply)
        return reply

    def _read(self, reply: Reply) -> Spec | Fault:
        self.spec = reply.text
        if reply.finish == "refusal":
            raise ImageError("spec/refusal", f"the model refused: {reply.text[:200]}")
        if reply.finish == "length":
            limit = f"{self.studio.settings.max_tokens} tokens (render.max_tokens)"
            return Fault("spec/truncated", f"it was cut off at {limit}, and must be shorter")
        try:
            spec = parse_spec(reply.text)
        except SpecError as error:
            return Fault("spec/invalid", str(error))
        # As written, less the white space, which later requests would pay for.
        written = json.loads(reply.text.removeprefix("\ufeff"), strict=False)
        self.spec = json.dumps(written, separators=(",", ":"), ensure_ascii=False)
        return spec

    def _unseen(self, spec: Spec | Fault) -> int:
        """The number of the image that an overlay marks by eye, having no coordinates; or 0."""
        if not isinstance(spec, Overlay) or spec.on > len(self.earlier):
            return 0
        base: Spec | None = spec
        while isinstance(base, Overlay):
            written = self.earlier[base.on - 1].spec
            base = parse_spec(written) if written else None
        return spec.on if base is None or base.kind in ("graph", "scene") else 0

    async def _drawn(self, spec: Spec, seen: int) -> bytes | Fault:
        self.origin = "scene" if isinstance(spec, Scene) else "spec"
        if isinstance(spec, Scene):
            return await self._scene(spec.prompt)
        if (number := self._unseen(spec)) and number != seen:
            way = "extend it if it is a graph, or else draw a new picture"
            return Fault("spec/unseen", f"marks on image {number} need a [vision] model: {way}")
        assert self.spec, "it was read"
        known = asking.known_so_far(self.chain, self.step, self.markup)
        return await self.studio.work(jobs.from_spec, self.spec, known, self.earlier)

    async def _scene(self, prompt: str) -> bytes | Fault:
        if not (self.studio.scenes and self._is_scene and is_illustrative(prompt)):
            return Fault("spec/invalid", "a scene cannot show labels, numbers or geometry")
        reply = await self._ask(self.studio.scenes, scene_request(prompt))
        if reply.finish == "refusal":
            raise ImageError("spec/refusal", "the image model refused the scene")
        if isinstance(png := await self.studio.work(jobs.from_scene, reply.text), Fault):
            raise ImageError(*png)
        return png
