"""The web server: a table of routes behind the checks that keep other sites and hosts out."""

import json
import secrets
import socket
import sqlite3
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from socketserver import TCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from interleave.audit import pictures
from interleave.audit.audited import ChangedError
from interleave.audit.views import Page
from interleave.vision import PictureError
from schemas.errors import InterleaveError

Fields = Mapping[str, Any]
Routes = Mapping[str, Callable[[Fields], object]]
"""By `METHOD /path`. A route returns a page, a picture's bytes, or anything that is JSON."""

_MAX_BODY = 64 << 10
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server(ThreadingHTTPServer):
    # On Windows it would let a second server take a port that is in use.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, routes: Routes, host: str, port: int) -> None:
        self.routes = routes
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except (OSError, OverflowError) as error:
            cause = getattr(error, "strerror", error)
            raise InterleaveError(
                f"cannot listen on {host}, port {port}: {cause}; choose another with --port"
            ) from None
        bound = ip_address(self.socket.getsockname()[0])
        self.token = None if bound.is_loopback else secrets.token_urlsafe(18)
        self.names = {"localhost", "127.0.0.1", "::1", host.lower()}
        if bound.is_unspecified:
            self.names.add(host := socket.gethostname().lower())
        address = f"http://{f'[{host}]' if ':' in host else host}:{self.server_address[1]}/"
        self.url = f"{address}?token={self.token}" if self.token else address

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's would ask DNS for the host's name.


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query, keep_blank_values=True))
        if refusal := self._refusal(address.path, query):
            return self._fail(HTTPStatus.FORBIDDEN, refusal)
        if not (route := self.server.routes.get(f"{self.command} {address.path}")):
            return self._fail(HTTPStatus.NOT_FOUND, "no such page")
        try:
            result = route(self._body() if self.command == "POST" else query)
        except (ChangedError, PictureError) as error:
            return self._fail(HTTPStatus.NOT_FOUND, str(error))
        except InterleaveError as error:
            return self._fail(HTTPStatus.CONFLICT, str(error))
        except (KeyError, TypeError, ValueError, RecursionError):
            return self._fail(HTTPStatus.BAD_REQUEST, "the request is malformed")
        except (OSError, sqlite3.Error) as error:
            return self._fail(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
        if isinstance(result, Page):
            return self._send(HTTPStatus.OK, "text/html", result.html.encode(), result.policy)
        if isinstance(result, bytes):
            return self._send(HTTPStatus.OK, pictures.MEDIA_TYPE, result)
        return self._send(HTTPStatus.OK, "application/json", json.dumps(result).encode())

    do_POST = do_GET

    def _refusal(self, path: str, query: Fields) -> str | None:
        # Any port will do, so that the page works through an SSH tunnel.
        host = self.headers.get("Host", "").lower()
        name = (host if host.endswith("]") else host.rsplit(":", 1)[0]).strip("[]")
        if name not in self.server.names and name != self.connection.getsockname()[0]:
            return "foreign Host"
        if self.headers.get("Origin", f"http://{host}").lower() != f"http://{host}":
            return "foreign Origin"
        if path != "/" and self.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            return "request from another site"
        if token := self.server.token:
            given = query.get("token") or self._cookie()
            if not secrets.compare_digest(given.encode(), token.encode()):
                return "open the address that `interleave review` printed, with its token"
        return None

    @property
    def _cookie_name(self) -> str:
        return f"interleave-{self.server.server_address[1]}"

    def _cookie(self) -> str:
        # Not SimpleCookie, which gives up at any odd cookie that another local service has set.
        pairs = (each.strip().partition("=") for each in self.headers.get("Cookie", "").split(";"))
        return next((value for name, _, value in pairs if name == self._cookie_name), "")

    def _body(self) -> Fields:
        length = int(self.headers.get("Content-Length", ""))
        if self.headers.get_content_type() != "application/json" or not 0 <= length <= _MAX_BODY:
            raise ValueError
        return dict(json.loads(self.rfile.read(length)))

    def _fail(self, status: HTTPStatus, reason: str) -> None:
        self.close_connection = True  # A body may be left unread.
        self._send(status, "application/json", json.dumps({"error": reason}).encode())

    def _send(
        self, status: HTTPStatus, kind: str, body: bytes, policy: str = "default-src 'none'"
    ) -> None:
        headers = _HEADERS | {
            "Content-Type": kind,
            "Content-Length": str(len(body)),
            "Content-Security-Policy": f"{policy}; frame-ancestors 'none'",
            "Connection": "close" if self.close_connection else "keep-alive",
        }
        if self.server.token and kind == "text/html":
            cookie = f"{self._cookie_name}={self.server.token}"
            headers["Set-Cookie"] = f"{cookie}; HttpOnly; SameSite=Strict; Path=/"
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A request's line may hold the token."""
