"""A model or an adapter in this process. It answers in batches, and its ledger resumes it."""

import asyncio
import re
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from numpy.random import default_rng

from clot.example import Shown, Turn
from clot.model import LeapModel
from clot.model.sample import Tokens
from clot.model.start import identity
from interleave.solving.settings import IN_WORDS, SolveSettings
from interleave.storage.ledger import Ledger, entry
from schemas.files import write_cached
from schemas.models import ChatRequest, Message, Picture, Reply

# A description may be replaced before the model reads on, and a document has no turn to end.
_PAUSE = re.compile(r"\[IMAGE\] <(?s:.*)>\n|(?:Answer:|答案：).*\S.*\n")
_DECISIVE = {"dtype", "image_splitting", "picture_side", "seed", "style"}


def saved(picture: Picture, folder: Path) -> Path:
    if not (file := folder / "images" / f"{picture.sha256}.png").exists():
        write_cached(file, picture.png)
    return file


class LocalModel:
    """It continues a last turn that is the assistant's, and reads one alone as a document."""

    def __init__(self, settings: SolveSettings, ledger: Ledger, folder: Path) -> None:
        self._settings, self._ledger, self._folder = settings, ledger, folder
        self._salt = identity(settings.model.name) + settings.model_dump_json(include=_DECISIVE)
        self._waiting: dict[bytes, Tokens] = {}
        self._batch: asyncio.Task[None] | None = None

    async def complete(self, request: ChatRequest) -> Reply:
        key = sha256(f"{self._salt}{request.model_dump_json()}".encode()).digest()
        while not (stored := self._ledger.get(key)):
            self._waiting[key] = self._prompt(request)
            if not self._batch or self._batch.done():
                self._batch = asyncio.create_task(self._answer())
            await self._batch
        return Reply.model_validate_json(stored)

    @cached_property
    def _model(self) -> LeapModel:
        return LeapModel(self._settings.model.name, self._settings)

    async def _answer(self) -> None:
        """Callers run until they wait, so all that are ready have joined before this starts."""
        settings, keys, prompts = self._settings, [*self._waiting], [*self._waiting.values()]
        self._waiting = {}
        for written in self._model.continuations(
            prompts,
            [default_rng(list(key)) for key in keys],
            settings.max_tokens,
            settings.heat,
            until=_PAUSE if settings.style in IN_WORDS else None,
        ):
            reply = Reply(
                text=written.text,
                finish="length" if written.is_cut else "stop",
                prompt_tokens=len(prompts[written.number]),
                completion_tokens=written.tokens,
            )
            self._ledger.write([entry(keys[written.number], reply.model_dump_json())])
            await asyncio.sleep(0)  # For Ctrl-C.

    def _prompt(self, request: ChatRequest) -> Tokens:
        messages = list(request.messages)
        begun = messages.pop().content if messages[-1].role == "assistant" else ""
        return self._model.prompt(tuple(map(self._turn, messages)), begun)

    def _turn(self, message: Message) -> Turn:
        parts = (
            part if isinstance(part, str) else Shown(picture=str(saved(part, self._folder)))
            for part in message.parts()
        )
        return Turn(role="assistant" if message.role == "assistant" else "user", parts=tuple(parts))
