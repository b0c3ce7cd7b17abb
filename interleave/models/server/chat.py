"""The server `Chat`."""

from base64 import b64encode
from functools import partial
from typing import Any

from interleave.models.server.client import Client, Failure
from interleave.models.server.faults import Fault
from interleave.models.server.replies import fewest_prompt_tokens, read_reply
from interleave.models.settings import ModelSettings
from schemas.errors import PromptTooLongError
from schemas.models import ChatRequest, Message, Reply

# A server that counts less than this share of the fewest tokens possible has cut the prompt.
_UNCUT_SHARE = 0.8


class ServerChat:
    def __init__(self, settings: ModelSettings, base_url: str) -> None:
        self._settings = settings
        self._client = Client(settings, base_url, settings.name)
        self.concurrency = settings.concurrency
        # Without the port, so that a server restarted on another one keeps its stored replies.
        self.identity = f"{settings.name} at {self._client.endpoint.host}"
        if settings.reasoning_effort:
            self.identity += f", effort {settings.reasoning_effort}"
        if settings.reasoning_tokens:
            self.identity += f", {settings.reasoning_tokens} reasoning tokens"
        self._rejected: set[Fault] = set()

    async def complete(self, request: ChatRequest) -> Reply:
        fewest = fewest_prompt_tokens(request)
        limit, context = self._reply_limit(request), self._settings.context_tokens
        if context and fewest + limit > context:
            raise PromptTooLongError(
                f"A prompt of at least {fewest} tokens and a reply of up to {limit} "
                f"do not fit the context of {context}"
            )
        async with self._client.slot():
            reply = await self._ask(request, fewest)
        if reply.finish != "refusal" and reply.prompt_tokens < fewest * _UNCUT_SHARE:
            raise PromptTooLongError(
                self._client.about_server(
                    f"cut the prompt: it read {reply.prompt_tokens} tokens of at least {fewest}. "
                    "Enlarge its context (num_ctx in Ollama)"
                )
            )
        return reply

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _ask(self, request: ChatRequest, fewest: int) -> Reply:
        read = partial(read_reply, fewest_prompt_tokens=fewest)
        while True:
            avoided = frozenset(self._rejected)
            reply = await self._client.ask("chat/completions", self._body(request), read)
            if not isinstance(reply, Failure):
                return reply
            if reply.fault is Fault.FILTERED:
                return Reply(text="", finish="refusal", prompt_tokens=0, completion_tokens=0)
            if reply.fault not in {Fault.MAX_TOKENS, Fault.TEMPERATURE} - avoided:
                raise self._client.error(reply)
            self._rejected.add(reply.fault)

    def _body(self, request: ChatRequest) -> dict[str, Any]:
        # Ollama ignores the newer name without a word, while those that need it say so.
        limit = "max_completion_tokens" if Fault.MAX_TOKENS in self._rejected else "max_tokens"
        schema = {"name": "reply", "strict": True, "schema": request.json_schema}
        shape = {"type": "json_schema", "json_schema": schema}
        fields = {
            "model": self._settings.name,
            "messages": [_message(message) for message in request.messages],
            "response_format": shape if request.json_schema else None,
            limit: self._reply_limit(request),
            "temperature": None if Fault.TEMPERATURE in self._rejected else request.temperature,
            "reasoning_effort": self._settings.reasoning_effort,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def _reply_limit(self, request: ChatRequest) -> int:
        return request.max_tokens + self._settings.reasoning_tokens


def _message(message: Message) -> dict[str, Any]:
    if message.picture is None:
        return message.model_dump()
    url = f"data:image/png;base64,{b64encode(message.picture.png).decode()}"
    parts = [
        {"type": "image_url", "image_url": {"url": url}},
        {"type": "text", "text": message.content},
    ]
    return {"role": message.role, "content": parts}
