"""Illustrative scenes. Each image model acts as a chat that replies with a picture in base64, so
that the ledger and the budget cover it."""

import asyncio
import json
import re
from base64 import b64encode
from functools import cached_property
from logging import ERROR, getLogger
from typing import Any
from urllib.parse import urlsplit
from zlib import crc32

from interleave.calls import Calls
from interleave.config.toml_files import validated
from interleave.models.embedded import worker
from interleave.models.server.chat import MeteredChat
from interleave.models.server.client import Client, Failure, Meter, backoff
from interleave.models.server.faults import ABOUT_THE_REQUEST, Fault
from interleave.models.server.wire import FILTERED, fields_label
from interleave.models.settings import ModelSettings
from interleave.recipes.render import SceneSettings
from schemas.errors import RequestError
from schemas.extras import require
from schemas.models import Chat, ChatRequest, Message, Reply
from schemas.pictures import to_png
from schemas.pretrained import choose_device, has_bfloat16, loading

_MOST_TOKENS = 8000
"""Held against the budget for a picture, and charged if the server counts none."""
_MOST_BYTES = 50 << 20
_MOST_FETCH_RETRIES = 3
_EXACT = re.compile(
    r"[\d$°=→\"“]|\b(label\w*|marked|marks|caption\w*|text|words?|letters?|reads|written|signs?"
    r"|ax[ie]s|arrows?|angles?|degrees?|vectors?|forces?|diagrams?|graphs?|plots?|charts?|tables?"
    r"|curves?|lines?|points?|dots?|dashed|shaded|segments?|circles?|\w*angles?|squares?|\w+gons?"
    r"|radius|parallel\w*|perpendicular|horizontal\w*|vertical\w*|circuits?|nodes?|edges?|box(es)?"
    r"|rays?|grids?|regions?|scale|equations?)\b|\b[B-HJ-Z]\b|[^\x00-\u024f\u2010-\u2027]",
    re.IGNORECASE,
)

_log = getLogger(__name__)


def is_illustrative(description: str) -> bool:
    """False for any hint of writing, numbers or geometry, and for scripts that it cannot vet."""
    return not _EXACT.search(re.sub(r"['’]\w\b", "", description))


def scene_request(prompt: str) -> ChatRequest:
    message = Message(role="user", content=prompt)
    return ChatRequest(messages=(message,), json_schema={}, max_tokens=_MOST_TOKENS)


def open_scenes(settings: SceneSettings, calls: Calls) -> Chat:
    model = _Served(settings, settings.base_url) if settings.base_url else _Diffusion(settings)
    prices = settings.model_dump(include={"name", "input_price", "output_price"})
    # The version keeps it apart from a chat of the same name.
    return calls.paid(model, validated(prices | {"version": "images"}, ModelSettings, "scenes"))


class _Served(MeteredChat):
    def __init__(self, settings: SceneSettings, base_url: str) -> None:
        self._settings = settings
        self._client = Client(settings, base_url, settings.name)
        # OpenAI refuses the second, while others reply with a URL without it.
        self._optional = {"output_format": "png"}
        if not self._client.endpoint.is_openai:
            self._optional["response_format"] = "b64_json"
        self.identity = f"{settings.name}, served, pictures of size {settings.size}"
        self.identity += fields_label(settings.extra_body)
        self.concurrency = settings.concurrency

    async def complete(self, request: ChatRequest, meter: Meter | None = None) -> Reply:
        async with self._client.slot():
            reply = await self._order(request.messages[-1].content, meter)
        return await self._fetched(reply) if ":" in reply.text else reply

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _order(self, prompt: str, meter: Meter | None) -> Reply:
        settings = self._settings
        size = {"size": settings.size} if settings.size else {}
        while True:
            optional = dict(self._optional)
            body = {"model": settings.name, "prompt": prompt, **size, **optional}
            # A success that holds no picture was paid for, so it is not tried again.
            reply = await self._client.ask(
                "images/generations", body | settings.extra_body, _read, patient=False, meter=meter
            )
            if not isinstance(reply, Failure):
                return reply
            if reply.fault is Fault.FILTERED or "moderation_blocked" in reply.response.text:
                return FILTERED
            refused = [name for name in optional if name in reply.response.text]
            if not refused or reply.fault not in ABOUT_THE_REQUEST:
                raise self._client.error(reply)
            self._optional.pop(refused[0], None)

    async def _fetched(self, reply: Reply) -> Reply:
        """At once, as such URLs soon expire. They get no key, and are shown to nobody."""
        if reply.text.startswith("data:"):
            return reply.model_copy(update={"text": reply.text.partition(",")[2]})
        if not _may_fetch(reply.text, self._client.endpoint.host):
            why = "the image server gave a URL that is neither its own nor https"
            return reply.model_copy(update={"text": why, "finish": "refusal"})
        for attempt in range(min(self._settings.retries, _MOST_FETCH_RETRIES) + 1):
            await asyncio.sleep(backoff(attempt - 1) if attempt else 0)
            if picture := await _download(reply.text, self._settings.timeout):
                return reply.model_copy(update={"text": b64encode(picture).decode()})
        _log.warning("%s", self._client.endpoint.about("gave a URL that brought no picture."))
        return reply.model_copy(update={"text": ""})


def _may_fetch(url: str, own_host: str) -> bool:
    """A certificate keeps a server from pointing us at a plain service on our own network."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme == "https" or (parts.scheme, parts.hostname) == ("http", own_host)


async def _download(url: str, seconds: float) -> bytes | None:
    import aiohttp

    picture = bytearray()
    try:
        async with (
            asyncio.timeout(seconds),
            aiohttp.ClientSession(trust_env=True) as session,
            session.get(url, allow_redirects=False) as response,
        ):
            async for chunk in response.content.iter_any():
                picture += chunk
                if len(picture) > _MOST_BYTES:
                    return None
    except (aiohttp.ClientError, TimeoutError):
        return None
    return bytes(picture) if response.status == 200 else None


def _read(body: str) -> Reply | None:
    """Its text is the picture in base64, or a URL."""
    try:
        answer = json.loads(body)
        usage, [picture, *_] = answer.get("usage") or {}, answer["data"]
        return Reply(
            text=picture.get("b64_json") or picture.get("url") or "",
            finish="stop",
            prompt_tokens=usage.get("input_tokens", 0),
            completion_tokens=usage.get("output_tokens", 0),
            estimated="output_tokens" not in usage,
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


class _Diffusion:
    concurrency = 1

    def __init__(self, settings: SceneSettings) -> None:
        require("diffusion", "diffusers", "accelerate")
        self._settings = settings
        self.identity = f"{settings.name}, diffused at size {settings.size} in {settings.steps}"

    async def complete(self, request: ChatRequest) -> Reply:
        prompt = request.messages[-1].content
        return await asyncio.wrap_future(worker.submit(lambda: self._generate(prompt)))

    async def aclose(self) -> None:
        """Nothing is open: a waiting request is dropped when its task is cancelled."""

    @cached_property
    def _pipeline(self) -> Any:
        import torch
        from diffusers.pipelines.auto_pipeline import AutoPipelineForText2Image
        from diffusers.utils import logging

        settings = self._settings
        with loading(settings.name):
            device = choose_device(settings.device)
            fastest = "bfloat16" if has_bfloat16(device) else "float32"
            dtype = getattr(torch, fastest if settings.dtype == "auto" else settings.dtype)
            logging.set_verbosity(ERROR)
            logging.disable_progress_bar()
            pipeline = AutoPipelineForText2Image.from_pretrained(  # type: ignore[no-untyped-call]
                settings.name, dtype=dtype, use_safetensors=True
            )
            pipeline.set_progress_bar_config(disable=True)
            return pipeline.to(device)

    def _generate(self, prompt: str) -> Reply:
        import torch

        pipeline, size = self._pipeline, self._settings.size
        options = (
            dict(zip(("width", "height"), map(int, size.split("x")), strict=True)) if size else {}
        )
        if self._settings.steps:
            options["num_inference_steps"] = self._settings.steps
        seeded = torch.Generator().manual_seed(crc32(prompt.encode()))
        try:
            image = pipeline(prompt=prompt, generator=seeded, **options).images[0]
        except (RuntimeError, ValueError) as error:
            raise RequestError(f"{self._settings.name} made no picture: {error}") from error
        encoded = b64encode(to_png(image)).decode()
        return Reply(text=encoded, finish="stop", prompt_tokens=0, completion_tokens=0)
