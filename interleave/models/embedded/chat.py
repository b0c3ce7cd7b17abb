"""The embedded `Chat`: gathers requests into batches for the worker thread."""

import asyncio
import hashlib
import json
from collections import deque
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from interleave.models.embedded import worker
from interleave.models.settings import ModelSettings
from interleave.models.tokens import model_file
from schemas.errors import InterleaveError
from schemas.extras import require_pytorch
from schemas.models import ChatRequest, Reply
from schemas.pretrained import loading

if TYPE_CHECKING:
    from interleave.models.embedded.generation import Generator

# Long enough for the callers of one batch to send their next requests together.
_GATHERING_SECONDS = 0.05

Asked = tuple[ChatRequest, Future[Reply]]


class EmbeddedChat:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self.concurrency = settings.concurrency
        self._waiting: deque[Asked] = deque()
        self._unanswered: set[Future[Reply]] = set()

    @cached_property
    def identity(self) -> str:
        name, dtype = self._settings.name, self._settings.dtype
        name = _fingerprint(Path(name)) if Path(name).is_dir() else name
        return name if dtype == "auto" else f"{name} {dtype}"

    async def complete(self, request: ChatRequest) -> Reply:
        reply: Future[Reply] = Future()
        self._unanswered.add(reply)
        self._waiting.append((request, reply))
        try:
            await asyncio.sleep(_GATHERING_SECONDS)
            worker.submit(self._answer_a_batch)
            return await asyncio.wrap_future(reply)
        finally:
            reply.cancel()
            self._unanswered.discard(reply)

    async def aclose(self) -> None:
        for reply in self._unanswered:
            reply.cancel()

    def _answer_a_batch(self) -> None:
        batch: list[Asked] = []
        while self._waiting and len(batch) < self.concurrency:
            if not (asked := self._waiting.popleft())[1].done():
                batch.append(asked)
        if not batch:
            return
        try:
            if isinstance(self._generator, InterleaveError):
                raise self._generator
            self._generator.answer(batch)
        except Exception as error:
            for _, reply in batch:
                worker.resolve(reply, error)

    @cached_property
    def _generator(self) -> "Generator | InterleaveError":
        """A failure is kept too, so that each waiting batch does not load the model again."""
        require_pytorch("a model without --base-url")
        from interleave.models.embedded.generation import Generator

        try:
            return Generator(self._settings, has_vision(self._settings.name))
        except InterleaveError as error:
            return error


def has_vision(name: str) -> bool:
    """It reads the model's configuration only, and needs no torch."""
    with loading(name):
        return "vision_config" in json.loads(model_file(name, "config.json").read_bytes())


def _fingerprint(folder: Path) -> str:
    """Changes when a model is trained again into the same folder."""
    files = [
        (path.name, path.stat().st_size, int(path.stat().st_mtime))
        for path in sorted(folder.iterdir())
        if path.is_file()
    ]
    return f"{folder.resolve().name}@{hashlib.sha256(repr(files).encode()).hexdigest()[:12]}"
