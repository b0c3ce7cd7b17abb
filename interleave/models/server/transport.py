"""One HTTP exchange through `openai`, with every outcome as a value."""

import logging
from typing import Any

import httpx2
import openai

from interleave.models.server.endpoint import Endpoint
from interleave.models.server.faults import Response

_CONNECT_SECONDS = 10


class Transport:
    def __init__(self, endpoint: Endpoint, connections: int) -> None:
        # It logs each URL, and a URL may hold a key.
        logging.getLogger("httpx2").setLevel(logging.WARNING)
        self._headers: dict[str, str | openai.Omit] = {
            "Authorization": endpoint.authorization() or openai.omit
        }
        if endpoint.key_variable != "OPENAI_API_KEY":
            self._headers |= {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.url,
            default_query=endpoint.query,
            # Without a value here, the library takes OPENAI_API_KEY for any host.
            api_key="unused",
            # The library would retry an exhausted quota and a wrong URL.
            max_retries=0,
            http_client=openai.DefaultAioHttpClient(
                limits=httpx2.Limits(max_connections=connections)
            ),
        )

    async def send(self, path: str, body: dict[str, Any] | None, seconds: float) -> Response:
        """A POST, or without a body a GET."""
        options: openai.RequestOptions = {
            "headers": self._headers,
            "timeout": httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
        }
        try:
            if body is None:
                raw = await self._client.get(path, cast_to=httpx2.Response, options=options)
            else:
                raw = await self._client.post(
                    path, cast_to=httpx2.Response, body=body, options=options
                )
        except openai.APIStatusError as error:
            raw = error.response
        except openai.APIConnectionError as error:
            return Response(None, {}, str(error.__cause__ or "") or error.message)
        return Response(raw.status_code, raw.headers, raw.text)

    async def aclose(self) -> None:
        await self._client.close()
