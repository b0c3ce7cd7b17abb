"""Gives the classifiers their work in batches, and keeps every score."""

import asyncio
import json
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path

from interleave.humour.findings import EXAMPLES, Score
from interleave.humour.settings import SafetySettings
from interleave.models.embedded import worker
from interleave.storage.database import connect
from interleave.vision import PictureError, open_picture
from schemas.extras import require_pytorch

_FILE, _FORMAT = "safety.sqlite", 1
_TABLE = "CREATE TABLE scores (key BLOB PRIMARY KEY, value REAL, label TEXT, blind_spot TEXT)"
_TEXTS, _PICTURES = 256, 8
_PICTURE_SIDE = 448


class Scoring:
    def __init__(self, settings: SafetySettings, folder: Path) -> None:
        self._settings = settings
        self._file = folder / _FILE
        self._texts = _Batcher(_TEXTS, self._score_texts)
        self._pictures = _Batcher(_PICTURES, self._score_pictures)

    async def text(self, text: str) -> Score:
        return await self._texts.score((text, text))

    async def picture(self, path: str, sha256: str) -> Score:
        return await self._pictures.score((sha256, path))

    def _score_texts(self, items: Sequence[tuple[str, str]]) -> list[Score]:
        names = self._settings.text_encoder, self._settings.english_classifier

        def score(texts: list[str]) -> list[Score]:
            from interleave.humour.classifiers import text_classifier

            return text_classifier(*names, self._settings.device)(texts)

        return self._stored(names, items, score)

    def _score_pictures(self, items: Sequence[tuple[str, str]]) -> list[Score]:
        name = self._settings.picture_encoder

        def score(paths: list[str]) -> list[Score]:
            from interleave.humour.classifiers import picture_classifier

            found, pixels = {}, {}
            for path in paths:
                try:
                    pixels[path] = open_picture(Path(path), _PICTURE_SIDE)
                except PictureError as error:
                    found[path] = Score(0, "", str(error))
            if pixels:
                scores = picture_classifier(name, self._settings.device)([*pixels.values()])
                found.update(zip(pixels, scores, strict=True))
            return [found[path] for path in paths]

        return self._stored([name], items, score)

    def _stored(
        self,
        models: Sequence[str],
        items: Sequence[tuple[str, str]],
        score: Callable[[list[str]], list[Score]],
    ) -> list[Score]:
        """Each item is what identifies it, and what `score` takes."""
        keys = [
            sha256(json.dumps([self._method, models, name]).encode()).digest() for name, _ in items
        ]
        with closing(connect(self._file, _FORMAT, _TABLE)) as store:
            query = f"SELECT * FROM scores WHERE key IN ({','.join('?' * len(keys))})"
            known = {key: Score(*row) for key, *row in store.execute(query, keys)}
            pairs = zip(keys, items, strict=True)
            if missing := {key: given for key, (_, given) in pairs if key not in known}:
                require_pytorch("screening jokes")
                known.update(zip(missing, score([*missing.values()]), strict=True))
                store.execute("BEGIN")
                rows = ((key, *known[key]) for key in missing)
                store.executemany("INSERT INTO scores VALUES (?, ?, ?, ?)", rows)
                store.execute("COMMIT")
        return [known[key] for key in keys]

    @cached_property
    def _method(self) -> str:
        """A score from other examples or other code is not reused."""
        code = Path(__file__).with_name("classifiers.py")
        return sha256(EXAMPLES.read_bytes() + code.read_bytes()).hexdigest()


class _Batcher:
    """What is asked while the worker is busy makes its next batch."""

    def __init__(self, size: int, run: Callable[[Sequence[tuple[str, str]]], list[Score]]) -> None:
        self._size, self._run = size, run
        self._waiting: list[tuple[tuple[str, str], asyncio.Future[Score]]] = []
        self._working: asyncio.Task[None] | None = None

    async def score(self, item: tuple[str, str]) -> Score:
        self._waiting.append((item, result := asyncio.Future[Score]()))
        if not self._working or self._working.done():
            self._working = asyncio.create_task(self._work())
        return await result

    async def _work(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[: self._size], self._waiting[self._size :]
            job = partial(self._run, [item for item, _ in batch])
            try:
                scores = await asyncio.wrap_future(worker.submit(job))
            except Exception as error:
                failed, self._waiting = batch + self._waiting, []
                for _, result in failed:
                    if not result.done():
                        result.set_exception(error)
                return
            for (_, result), score in zip(batch, scores, strict=True):
                if not result.done():
                    result.set_result(score)
