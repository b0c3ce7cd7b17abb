"""Writes queued requests to files, each within the Batch API's limits."""

from typing import Any, BinaryIO

from pydantic_core import to_json

from interleave.calls.batches.queue import Batch, Queue, Queued
from interleave.calls.batches.remote import ROUTE

MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000


class Drafts:
    def __init__(self, queue: Queue, model: str) -> None:
        self._queue = queue
        self._model = model
        self._batches: list[Batch] = []
        self._file: BinaryIO | None = None
        self._lines = self._bytes = 0

    def add(self, item: Queued, body: dict[str, Any]) -> Batch:
        row = {"custom_id": item.keys.cut_off.hex(), "method": "POST", "url": ROUTE, "body": body}
        line = to_json(row) + b"\n"
        if not self._file or self._lines == MOST_REQUESTS or self._bytes + len(line) > MOST_BYTES:
            self._close_file()
            self._batches.append(self._queue.new_draft(self._model))
            self._file = self._queue.requests_file(self._batches[-1]).open("wb")
        self._file.write(line)
        self._lines += 1
        self._bytes += len(line)
        self._queue.add(self._batches[-1], item)
        return self._batches[-1]

    def take(self) -> list[Batch]:
        self._close_file()
        taken, self._batches = self._batches, []
        return taken

    def _close_file(self) -> None:
        file, self._file, self._lines, self._bytes = self._file, None, 0, 0
        if file:
            file.close()
