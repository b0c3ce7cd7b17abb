"""A loopback stand-in for an OpenAI-compatible server, for faults that real ones rarely show."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from interleave.calls import probing

Answer = tuple[int, dict[str, str], Any]
"""Status, headers and JSON. Bytes are sent as they are, and status 0 drops the connection."""
Handler = Callable[[dict[str, Any]], Answer]

MODEL = "mock"


@dataclass
class MockServer:
    base_url: str
    model: str = MODEL
    requests: list[dict[str, Any]] = field(default_factory=list)
    """The body of each chat request."""
    probes: list[dict[str, Any]] = field(default_factory=list)
    """The test requests, which the server answers itself."""
    heads: list[tuple[str, dict[str, str]]] = field(default_factory=list)
    """The path and lower-case headers of every request, listings included."""


def completion(
    content: Any, finish: str = "stop", usage: tuple[int, int] | None = None, **message: Any
) -> Answer:
    """A prompt count in `usage` that is far under the prompt's size reads as a cut prompt."""
    choice = {"message": {"role": "assistant", "content": content, **message}}
    body: dict[str, Any] = {"choices": [choice | {"finish_reason": finish}]}
    if usage:
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return 200, {}, body


def failure(status: int, message: str, **fields: Any) -> Answer:
    return status, {}, {"error": {"message": message, **fields}}


def answer_to_probe(body: dict[str, Any], sees: bool = True) -> Answer | None:
    """None if the request is no probe."""
    asked = json.dumps(body["messages"][0])
    if probing.GREETING in asked:
        return completion('{"lamps":1}', usage=(20, 5))
    if probing.COLOUR_QUESTION in asked:
        seen = completion(probing.COLOUR, usage=(20, 1))
        return seen if sees else failure(400, "mock is not a multimodal model")
    return None


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def mock_server(
    handler: Handler,
    models: Sequence[str] | None = (MODEL,),
    sees: bool = True,
    probed: bool = False,
) -> Iterator[MockServer]:
    """Calls `handler`, from several threads, for each chat request. `models=None` lists none.

    The handler gets the probes too only if `probed`.
    """

    class Routes(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def route(self) -> None:
            mock.heads.append((self.path, {k.lower(): v for k, v in self.headers.items()}))
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path = self.path.partition("?")[0]
            if path == "/v1/chat/completions":
                body = json.loads(sent)
                own = None if probed else answer_to_probe(body, sees)
                (mock.probes if own else mock.requests).append(body)
                self.answer(*(own or handler(body)))
            elif path == "/v1/models" and models is not None:
                self.answer(200, {}, {"data": [{"id": name} for name in models]})
            else:
                self.answer(404, {}, b"404 page not found")

        do_GET = do_POST = route

        def answer(self, status: int, headers: dict[str, str], body: Any) -> None:
            if not status:
                self.close_connection = True
                return
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            standard = {"Content-Type": "application/json", "Content-Length": str(len(data))}
            for name, value in (standard | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        def handle(self) -> None:
            with suppress(ConnectionError):
                super().handle()

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with _Server(("127.0.0.1", 0), Routes) as server:
        mock = MockServer(f"http://127.0.0.1:{server.server_port}/v1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield mock
        finally:
            server.shutdown()
