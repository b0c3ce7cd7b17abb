"""Where a server is and how to reach it, with the secrets kept apart from what may be shown."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from interleave.models.settings import MASK, VARIABLE
from schemas.errors import InterleaveError

if TYPE_CHECKING:
    from interleave.models.server.transport import Transport

# Some gateways take the key as a part of the path.
_KEY_LIKE_SEGMENT = re.compile(r"[^/]{20,}")
# Masking a shorter value, such as the 1 of ?v=1, would garble every message.
_SHORTEST_SECRET = 4
_LONGEST_MESSAGE = 400


class Endpoint:
    def __init__(
        self, base_url: str, api_key_env: str | None, extra_headers: Mapping[str, str] | None = None
    ) -> None:
        try:
            parts = urlsplit(base_url.strip())
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or not base_url.isprintable() or " " in parts.netloc:
            raise InterleaveError("base_url must be a URL such as http://localhost:8000/v1")
        self.host = parts.hostname or ""
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
        self.query = dict(parse_qsl(parts.query))
        self.is_openai = parts.scheme == "https" and f".{self.host}".endswith(".api.openai.com")
        self.key_variable = api_key_env or ("OPENAI_API_KEY" if self.is_openai else None)
        key = os.environ.get(self.key_variable, "").strip() if self.key_variable else ""
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        self._login = b64encode(f"{user}:{password}".encode()).decode() if user or password else ""
        self.extra_headers = extra_headers or {}
        secrets = [key, self._login, password or user, *self.query.values()]
        secrets += _KEY_LIKE_SEGMENT.findall(path)
        for value in self.extra_headers.values():
            filled = VARIABLE.sub(lambda name: os.environ.get(name[1], "").strip(), value)
            # A server may quote the key without the word before it.
            secrets += [filled.strip(), *filled.split()[-1:]]
        spellings = {form for each in secrets for form in (each, quote(each, safe=""))}
        self._secrets = sorted(spellings, key=len, reverse=True)

    @cached_property
    def transport(self) -> "Transport":
        """Opened at the first request, as importing `openai` takes a second."""
        from interleave.models.server.transport import Transport

        return Transport(self)

    async def aclose(self) -> None:
        if "transport" in vars(self):
            await self.transport.aclose()

    def authorization(self) -> str | None:
        if not self.key_variable:
            return f"Basic {self._login}" if self._login else None
        return f"Bearer {_key_in(self.key_variable)}"

    def headers(self) -> dict[str, str]:
        """The recipe's own."""
        for name, value in self.extra_headers.items():
            if value == MASK:
                raise InterleaveError(
                    f"the run did not store the header {name}, which may hold a key: "
                    "give its table again with --recipe"
                )
            if not (value.isascii() and value.isprintable()):
                raise InterleaveError(f"the header {name} holds characters that no header has")
        return {
            name: VARIABLE.sub(lambda variable: _key_in(variable[1]), value).strip()
            for name, value in self.extra_headers.items()
        }

    def url_of(self, path: str) -> str:
        """A path that starts with a slash lies beside /v1."""
        return self.url.removesuffix("/v1") + path if path[0] == "/" else f"{self.url}/{path}"

    def about(self, predicate: str) -> str:
        return one_line(self.redact(f"The server at {self.url} {predicate}"))

    def redact(self, text: str) -> str:
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, MASK)
        return text


def _key_in(variable: str) -> str:
    if not (key := os.environ.get(variable, "").strip()):
        raise InterleaveError(f"No API key: {variable} is not set")
    if not (key.isascii() and key.isprintable()):
        raise InterleaveError(f"{variable} holds characters that no API key has")
    return key


def one_line(message: str) -> str:
    """Safe to print, though it quotes a server."""
    printable = "".join(each if each.isprintable() else " " for each in message[:10_000])
    return " ".join(printable.split())[:_LONGEST_MESSAGE]
