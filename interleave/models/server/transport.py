"""One HTTP exchange through `openai`, with every outcome as a value."""

import asyncio
import logging
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

import aiohttp
import httpx2
import openai

from interleave.models.server.endpoint import Endpoint
from interleave.models.server.faults import Response

_CONNECT_SECONDS = 10
_STALL_SECONDS = 600
# Under uvicorn's five, so that no request goes out on a connection that vLLM is closing.
_KEEP_ALIVE_SECONDS = 4
_NEVER_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
_BROKEN = (httpx2.HTTPError, httpx2.InvalidURL, aiohttp.ClientError, OSError, UnicodeError)


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, Any]:
        """Without those that describe this machine. Each header costs CPU on every request."""
        return {"Content-Type": "application/json", "User-Agent": self.user_agent}


class Transport:
    def __init__(self, endpoint: Endpoint) -> None:
        # It logs each URL, and a URL may hold a key.
        logging.getLogger("httpx2").setLevel(logging.WARNING)
        self._endpoint = endpoint
        authorization, extra = endpoint.authorization(), endpoint.headers()
        self._http = openai.DefaultAioHttpClient(
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=0, keepalive_expiry=_KEEP_ALIVE_SECONDS),
            # The library withholds only Authorization from another host.
            follow_redirects=not extra,
        )
        self._client = _Client(
            base_url=endpoint.url,
            default_query=endpoint.query,
            # Without a value here, the library takes OPENAI_API_KEY for any host.
            api_key="unused",
            # The library would retry an exhausted quota and a wrong URL.
            max_retries=0,
            http_client=self._http,
        )
        self._headers: dict[str, str | openai.Omit] = {
            "Authorization": authorization or openai.omit,
            "x-stainless-retry-count": openai.omit,
        }
        if endpoint.key_variable == "OPENAI_API_KEY":
            self._headers["OpenAI-Organization"] = self._client.organization or openai.omit
            self._headers["OpenAI-Project"] = self._client.project or openai.omit
        replaced = {name.lower() for name in extra}
        self._headers = {k: v for k, v in self._headers.items() if k.lower() not in replaced}
        # Under another spelling, the library would add an Authorization of its own.
        self._headers |= {name.title(): value for name, value in extra.items()}

    async def send(
        self, path: str, body: bytes | None, seconds: float, query: dict[str, Any] | None = None
    ) -> Response:
        """A POST of JSON, or without a body a GET.

        It goes straight to the library's HTTP client, which saves a third of a request's CPU.
        """
        stated = {name: value for name, value in self._headers.items() if isinstance(value, str)}
        sending = self._http.request(
            "GET" if body is None else "POST",
            self._endpoint.url_of(path),
            content=body,
            params=self._endpoint.query | (query or {}) or None,
            headers=self._client.default_headers | stated,
        )
        return await _outcome(sending, seconds)

    async def upload(self, file: Path) -> Response:
        with file.open("rb") as lines:
            sending = self._client.post(
                "files",
                cast_to=httpx2.Response,
                body={"purpose": "batch"},
                files=[("file", (file.name, lines))],
                options={"headers": self._headers | {"Content-Type": "multipart/form-data"}},
            )
            return await _outcome(sending, _STALL_SECONDS + file.stat().st_size / 50_000)

    async def download(self, file_id: str, target: Path) -> Response:
        async def receive() -> httpx2.Response:
            files = self._client.files.with_streaming_response
            content = files.content(file_id, extra_headers=self._headers, timeout=_STALL_SECONDS)
            async with content as response:
                with target.open("wb") as file:
                    async for chunk in response.iter_bytes():
                        file.write(chunk)
            return httpx2.Response(200)

        return await _outcome(receive(), None)

    async def aclose(self) -> None:
        await self._client.close()


async def _outcome(sending: Awaitable[httpx2.Response], seconds: float | None) -> Response:
    try:
        # For the whole exchange: a limit on each read lets a dripping server hang for ever.
        async with asyncio.timeout(seconds):
            raw = await sending
    except openai.APIStatusError as error:
        raw = error.response
    except TimeoutError:
        return Response(None, {}, "it timed out", timed_out=True)
    except (openai.APIConnectionError, *_BROKEN) as error:
        cause = (isinstance(error, openai.APIConnectionError) and error.__cause__) or error
        sent = not isinstance(cause.__cause__, _NEVER_SENT)
        return Response(None, {}, str(cause) or "Connection error.", sent=sent)
    return Response(raw.status_code, raw.headers, raw.content.decode(errors="replace"))
