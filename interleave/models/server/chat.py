"""The server `Chat`: decides what to retry, what costs one document and what stops the run."""

import asyncio
import random
from typing import TYPE_CHECKING, Any

from interleave.models.server.endpoint import Endpoint
from interleave.models.server.faults import Fault, Response, classify, detail, retry_after
from interleave.models.server.names import listed_names, same_model
from interleave.models.server.replies import fewest_prompt_tokens, read_reply
from interleave.models.settings import ModelSettings
from schemas.errors import InterleaveError, PromptTooLongError, RequestError
from schemas.models import ChatRequest, Reply

if TYPE_CHECKING:
    from interleave.models.server.transport import Transport

FIRST_WAIT_SECONDS = 1.0
_LONGEST_BACKOFF_SECONDS = 60
_LISTING_SECONDS = 30
_LONGEST_MESSAGE = 400
# A server that counts less than this share of the fewest tokens possible has cut the prompt.
_UNCUT_SHARE = 0.8

_FATAL = {Fault.KEY, Fault.QUOTA}
_FATAL_UNTIL_IT_WORKS = {Fault.FORBIDDEN, Fault.MODEL, Fault.ROUTE, Fault.SETTING}
_NOT_WORTH_RETRYING = {Fault.INVALID, Fault.SETTING, Fault.MAX_TOKENS, Fault.TEMPERATURE}


class ServerChat:
    def __init__(self, settings: ModelSettings, base_url: str) -> None:
        self._settings = settings
        self._endpoint = Endpoint(base_url, settings.api_key_env)
        self.concurrency = settings.concurrency
        # Without the port, so that a server restarted on another one keeps its stored replies.
        self.identity = f"{settings.name} at {self._endpoint.host}"
        if settings.reasoning_effort:
            self.identity += f", effort {settings.reasoning_effort}"
        if settings.reasoning_tokens:
            self.identity += f", {settings.reasoning_tokens} reasoning tokens"
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._connecting = asyncio.Lock()
        self._transport: Transport | None = None
        self._rejected: set[Fault] = set()
        self._lists_models = False
        self._has_replied = False
        self._fatal: InterleaveError | None = None

    async def complete(self, request: ChatRequest) -> Reply:
        fewest = fewest_prompt_tokens(request)
        limit, context = self._reply_limit(request), self._settings.context_tokens
        if context and fewest + limit > context:
            raise PromptTooLongError(
                f"A prompt of at least {fewest} tokens and a reply of up to {limit} "
                f"do not fit the context of {context}"
            )
        # A request keeps its slot while it waits, which slows the whole run under a rate limit.
        async with self._slots:
            try:
                reply = await self._ask(request, fewest)
            except InterleaveError as error:
                # Spares the server the requests that are queued behind this one.
                self._fatal = error
                raise
        if reply.finish != "refusal" and reply.prompt_tokens < fewest * _UNCUT_SHARE:
            raise PromptTooLongError(
                self._about_server(
                    f"cut the prompt: it read {reply.prompt_tokens} tokens of at least {fewest}. "
                    "Enlarge its context (num_ctx in Ollama)"
                )
            )
        return reply

    async def aclose(self) -> None:
        if self._transport:
            await self._transport.aclose()

    async def _ask(self, request: ChatRequest, fewest: int) -> Reply:
        attempt = 0
        while True:
            transport = await self._connect()
            avoided = frozenset(self._rejected)
            body = self._body(request)
            response = await transport.send("chat/completions", body, self._settings.timeout)
            if response.status == 200 and (reply := read_reply(response.text, fewest)):
                self._has_replied = True
                return reply
            fault = classify(response)
            if fault is Fault.FILTERED:
                return Reply(text="", finish="refusal", prompt_tokens=0, completion_tokens=0)
            if fault in {Fault.MAX_TOKENS, Fault.TEMPERATURE} - avoided:
                self._rejected.add(fault)
                continue
            message = self._explain(fault, response)
            if self._is_fatal(fault):
                raise InterleaveError(message)
            if fault is Fault.TOO_LONG:
                raise PromptTooLongError(message)
            if fault in _NOT_WORTH_RETRYING or not await self._wait_to_retry(attempt, response):
                raise RequestError(message)
            attempt += 1

    def _body(self, request: ChatRequest) -> dict[str, Any]:
        # Ollama ignores the newer name without a word, while those that need it say so.
        limit = "max_completion_tokens" if Fault.MAX_TOKENS in self._rejected else "max_tokens"
        fields = {
            "model": self._settings.name,
            "messages": [message.model_dump() for message in request.messages],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": request.json_schema},
            },
            limit: self._reply_limit(request),
            "temperature": None if Fault.TEMPERATURE in self._rejected else request.temperature,
            "reasoning_effort": self._settings.reasoning_effort,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def _reply_limit(self, request: ChatRequest) -> int:
        return request.max_tokens + self._settings.reasoning_tokens

    async def _connect(self) -> "Transport":
        async with self._connecting:
            if self._fatal:
                raise self._fatal
            if self._transport is None:
                from interleave.models.server.transport import Transport

                transport = Transport(self._endpoint, self.concurrency)
                try:
                    await self._check_listing(transport)
                except BaseException:
                    await transport.aclose()
                    raise
                self._transport = transport
            return self._transport

    async def _check_listing(self, transport: "Transport") -> None:
        """Any refusal is left for the first request to explain: a key may be for chat only."""
        for attempt in range(self._settings.retries + 1):
            response = await transport.send("models", None, _LISTING_SECONDS)
            # llama-server sends 503 while it loads.
            if response.status != 503 or not await self._wait_to_retry(attempt, response):
                break
        if response.status is None:
            raise InterleaveError(self._explain(Fault.SILENT, response))
        name, names = self._settings.name, listed_names(response.text)
        self._lists_models = bool(names)
        if self._settings.check_name and names and not any(same_model(name, n) for n in names):
            raise InterleaveError(
                self._about_server(
                    f"does not have the model {name!r} (check_name = false sends it anyway). "
                    f"It has: {', '.join(names)}"
                )
            )

    async def _wait_to_retry(self, attempt: int, response: Response) -> bool:
        asked = retry_after(response)
        if attempt >= self._settings.retries or asked > self._settings.timeout:
            return False
        backoff = min(FIRST_WAIT_SECONDS * 2**attempt, _LONGEST_BACKOFF_SECONDS)
        await asyncio.sleep((asked if asked > 0 else backoff) * random.uniform(1, 1.25))
        return True

    def _is_fatal(self, fault: Fault) -> bool:
        if fault is Fault.RUBBISH:
            return not (self._has_replied or self._lists_models)
        return fault in _FATAL or (fault in _FATAL_UNTIL_IT_WORKS and not self._has_replied)

    def _explain(self, fault: Fault, response: Response) -> str:
        if fault is not Fault.KEY:
            return self._about_server(f"{fault.value}: {detail(response)}")
        # Its own words are left out, as they often quote a part of the key.
        if variable := self._endpoint.key_variable:
            return self._about_server(f"{fault.value} in {variable}")
        return self._about_server("wants a key: set api_key_env to the variable that holds it")

    def _about_server(self, predicate: str) -> str:
        message = self._endpoint.redact(f"The server at {self._endpoint.url} {predicate}")
        printable = "".join(each if each.isprintable() else " " for each in message)
        return " ".join(printable.split())[:_LONGEST_MESSAGE]
