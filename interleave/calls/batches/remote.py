"""The Batch API's few calls, each waiting out a server's passing faults."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import count
from pathlib import Path
from time import monotonic
from typing import TypeVar
from urllib.parse import quote

from pydantic import BaseModel
from pydantic_core import to_json

from interleave.calls.batches.queue import Batch
from interleave.models.server.client import backoff
from interleave.models.server.endpoint import Endpoint
from interleave.models.server.faults import Fault, Response, cause, classify, retry_after
from interleave.models.settings import ModelSettings
from schemas.errors import InterleaveError

ROUTE = "/v1/chat/completions"
_PASSING = {Fault.RATE, Fault.BROKEN, Fault.SILENT, Fault.RUBBISH}
_CLOCK_SLACK_SECONDS = 2 * 86400

Shape = TypeVar("Shape", bound=BaseModel)


class _Named(BaseModel):
    id: str


class _Problem(BaseModel):
    code: str | None = None
    message: str | None = None


class _Problems(BaseModel):
    data: list[_Problem] | None = None


class _Counts(BaseModel):
    completed: int = 0
    failed: int = 0


class Job(_Named):
    status: str
    input_file_id: str
    created_at: float | None = None
    output_file_id: str | None = None
    error_file_id: str | None = None
    errors: _Problems | None = None
    request_counts: _Counts | None = None

    @property
    def has_ended(self) -> bool:
        return self.status in ("completed", "failed", "expired", "cancelled")

    @property
    def done(self) -> int:
        counts = self.request_counts or _Counts()
        return counts.completed + counts.failed

    @property
    def problem(self) -> _Problem:
        return self.errors.data[0] if self.errors and self.errors.data else _Problem()


class _Page(BaseModel):
    data: list[Job]
    has_more: bool = False


class GoneError(InterleaveError):
    """The server does not know what was asked for."""


class Remote:
    def __init__(self, settings: ModelSettings, base_url: str) -> None:
        self._settings = settings
        self.endpoint = Endpoint(base_url, settings.api_key_env, settings.extra_headers)
        self._was_reached = False

    async def upload(self, file: Path) -> str:
        return (await self._read(lambda: self.endpoint.transport.upload(file), _Named)).id

    async def create(self, batch: Batch) -> str:
        """A try with no clear answer may have made the batch, so the next one looks first."""
        body = {"input_file_id": batch.file_id, "endpoint": ROUTE, "completion_window": "24h"}
        tries = count()

        async def once() -> Response:
            if next(tries) and (made := await self.find(batch)):
                return Response(200, {}, to_json({"id": made}).decode())
            return await self.endpoint.transport.send(
                "batches", to_json(body), self._settings.timeout
            )

        return (await self._read(once, _Named)).id

    async def find(self, batch: Batch) -> str | None:
        """The id of the job that was made of this batch's file. The list has the newest first."""
        query: dict[str, object] = {"limit": 100}
        while True:
            page = await self._get("batches", _Page, query)
            for job in page.data:
                if job.input_file_id == batch.file_id:
                    return job.id
                if job.created_at and job.created_at < batch.created - _CLOCK_SLACK_SECONDS:
                    return None
            if not (page.has_more and page.data):
                return None
            query["after"] = page.data[-1].id

    async def job(self, batch_id: str) -> Job:
        return await self._get(f"batches/{quote(batch_id, safe='')}", Job, {})

    async def download(self, file_id: str, target: Path) -> None:
        await self._persist(
            lambda: self.endpoint.transport.download(file_id, target), lambda text: True
        )

    async def _get(self, path: str, shape: type[Shape], query: dict[str, object]) -> Shape:
        seconds = self._settings.timeout
        return await self._read(
            lambda: self.endpoint.transport.send(path, None, seconds, query), shape
        )

    async def _read(self, send: Callable[[], Awaitable[Response]], shape: type[Shape]) -> Shape:
        def fits(text: str) -> bool:
            try:
                return bool(shape.model_validate_json(text))
            except ValueError:
                return False

        return shape.model_validate_json(await self._persist(send, fits))

    async def _persist(
        self, send: Callable[[], Awaitable[Response]], fits: Callable[[str], bool]
    ) -> str:
        attempt, started = 0, monotonic()
        while True:
            response = await send()
            if response.status in (200, 201) and fits(response.text):
                self._was_reached = True
                return response.text
            fault = classify(response)
            passing = fault in _PASSING and (
                self._was_reached or response.status not in (None, 200)
            )
            wait = retry_after(response) or backoff(attempt)
            if not passing or monotonic() - started + wait > self._settings.waiting_seconds:
                why = cause(fault, response, self.endpoint)
                kind = GoneError if response.status == 404 else InterleaveError
                raise kind(self.endpoint.about(f"was asked about a batch, and {why}"))
            await asyncio.sleep(wait)
            attempt += 1
