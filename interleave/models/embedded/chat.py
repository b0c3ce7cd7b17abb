"""The embedded `Chat`: hands requests to the engine on the worker thread."""

import asyncio
import hashlib
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from interleave.models.embedded import worker
from interleave.models.settings import ModelSettings
from schemas.errors import InterleaveError
from schemas.models import ChatRequest, Reply

if TYPE_CHECKING:
    from interleave.models.embedded.engine import Engine


class EmbeddedChat:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self.concurrency = settings.concurrency
        self._unanswered: set[Future[Reply]] = set()
        # Only the worker thread touches these.
        self._engine: Engine | None = None
        self._load_error: InterleaveError | None = None
        self._stepping = False

    @cached_property
    def identity(self) -> str:
        return identify(self._settings)

    async def complete(self, request: ChatRequest) -> Reply:
        reply: Future[Reply] = Future()
        self._unanswered.add(reply)
        try:
            await asyncio.wrap_future(worker.submit(lambda: self._admit(request, reply)))
            return await asyncio.wrap_future(reply)
        finally:
            reply.cancel()
            self._unanswered.discard(reply)

    async def aclose(self) -> None:
        for reply in self._unanswered:
            reply.cancel()

    def _admit(self, request: ChatRequest, reply: Future[Reply]) -> None:
        engine = self._loaded()
        engine.add(request, reply)
        if not self._stepping:
            self._stepping = True
            worker.submit(lambda: self._step(engine))

    def _step(self, engine: "Engine") -> None:
        """A job for each step lets new requests and the scorer in between them."""
        self._stepping = engine.step()
        if self._stepping:
            worker.submit(lambda: self._step(engine))

    def _loaded(self) -> "Engine":
        from interleave.models.embedded.engine import Engine

        if self._load_error:
            raise self._load_error
        if self._engine is None:
            try:
                self._engine = Engine(self._settings)
            except InterleaveError as error:
                self._load_error = error
                raise
        return self._engine


def identify(settings: ModelSettings) -> str:
    name = _fingerprint(Path(settings.name)) if Path(settings.name).is_dir() else settings.name
    return name if settings.dtype == "auto" else f"{name} {settings.dtype}"


def _fingerprint(folder: Path) -> str:
    """Changes when a model is trained again into the same folder."""
    files = [
        (path.name, path.stat().st_size, int(path.stat().st_mtime))
        for path in sorted(folder.iterdir())
        if path.is_file()
    ]
    return f"{folder.resolve().name}@{hashlib.sha256(repr(files).encode()).hexdigest()[:12]}"
