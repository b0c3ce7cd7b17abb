"""A loopback server with 128 slots and uneven latencies, which measures how busy it is kept."""

import asyncio
import json
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from bench.calling.job import MODEL

SLOTS = 128
_REPLY = {
    "id": "1",
    "object": "chat.completion",
    "created": 0,
    "model": MODEL,
    "choices": [
        {
            "index": 0,
            "message": {"role": "assistant", "content": "word " * 100},
            "finish_reason": "stop",
        }
    ],
    "usage": {"prompt_tokens": 750, "completion_tokens": 100, "total_tokens": 850},
}


class Load:
    def __init__(self, mean_seconds: float) -> None:
        self.mean_seconds = mean_seconds
        self.slots = asyncio.Semaphore(SLOTS)
        self.random = random.Random(0)
        self.spans: list[tuple[float, float]] = []

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                length = head.partition(b"content-length:")[2].partition(b"\r")[0]
                await reader.readexactly(int(length or 0))
                body = json.dumps(await self._answer(head)).encode()
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"
                    b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
                )
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def _answer(self, head: bytes) -> dict:
        if head.startswith(b"get"):
            return {"data": [{"id": MODEL}]}
        async with self.slots:
            start = time.monotonic()
            # Log-normal: the slowest tenth take over seven times as long as the fastest.
            await asyncio.sleep(self.mean_seconds * self.random.lognormvariate(-0.32, 0.8))
            self.spans.append((start, time.monotonic()))
        return _REPLY

    def busy_share(self, last_requests: int) -> float:
        """From the first request's arrival to the last one's, after which no work is left."""
        spans = sorted(self.spans)[-last_requests:]
        first, last = spans[0][0], spans[-1][0]
        return sum(min(end, last) - start for start, end in spans) / SLOTS / (last - first)


@contextmanager
def loaded(mean_seconds: float) -> Iterator[tuple[str, Load]]:
    """Yields the base URL. Clients run in other processes, so that they share no lock with it."""
    load, loop = Load(mean_seconds), asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(load.serve, "127.0.0.1", 0, backlog=512))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", load
    finally:
        loop.call_soon_threadsafe(server.close)
