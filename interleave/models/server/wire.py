"""A chat request as a server takes it, and its reply, whether it goes alone or in a batch."""

from base64 import b64encode
from typing import Any

from interleave.models.server.endpoint import Endpoint
from interleave.models.server.faults import Fault
from interleave.models.settings import ModelSettings
from schemas.errors import PromptTooLongError
from schemas.models import ChatRequest, Message, Reply

FILTERED = Reply(text="", finish="refusal", prompt_tokens=0, completion_tokens=0)
# A server that counts less than this share of the fewest tokens possible has cut the prompt.
_UNCUT_SHARE = 0.8


class Wire:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self.rejected: set[Fault] = set()
        # OpenAI has deprecated max_tokens, and learning that from a batch would take a day.
        if settings.base_url and Endpoint(settings.base_url, None).is_openai:
            self.rejected.add(Fault.MAX_TOKENS)
        # No address: replies outlive a server that moves, and do not depend on which one answered.
        self.identity = f"{settings.name}, served"
        if settings.version:
            self.identity += f", version {settings.version}"
        if settings.reasoning_effort:
            self.identity += f", effort {settings.reasoning_effort}"

    def reply_limit(self, request: ChatRequest) -> int:
        return request.max_tokens + self._settings.reasoning_tokens

    def check_fit(self, request: ChatRequest, fewest: int) -> None:
        limit, context = self.reply_limit(request), self._settings.context_tokens
        if context and fewest + limit > context:
            raise PromptTooLongError(
                f"A prompt of at least {fewest} tokens and a reply of up to {limit} "
                f"do not fit the context of {context}"
            )

    def body(self, request: ChatRequest) -> dict[str, Any]:
        # Ollama ignores the newer name without a word, while those that need it say so.
        limit = "max_completion_tokens" if Fault.MAX_TOKENS in self.rejected else "max_tokens"
        schema = {"name": "reply", "strict": True, "schema": request.json_schema}
        shape = {"type": "json_schema", "json_schema": schema}
        fields = {
            "model": self._settings.name,
            "messages": [_message(message) for message in request.messages],
            "response_format": shape if request.json_schema else None,
            limit: self.reply_limit(request),
            "temperature": None if Fault.TEMPERATURE in self.rejected else request.temperature,
            "reasoning_effort": self._settings.reasoning_effort,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def adapt(self, fault: Fault) -> bool:
        """Whether the fault names a field that later bodies go without."""
        if adaptable := fault in (Fault.MAX_TOKENS, Fault.TEMPERATURE):
            self.rejected.add(fault)
        return adaptable


def cut_prompt(reply: Reply, fewest: int) -> str | None:
    """Completes "The server ...", if the reply is to a part of the prompt only."""
    if reply.finish == "refusal" or reply.prompt_tokens >= fewest * _UNCUT_SHARE:
        return None
    return (
        f"cut the prompt: it read {reply.prompt_tokens} tokens of at least {fewest}. "
        "Enlarge its context (num_ctx in Ollama)"
    )


def _message(message: Message) -> dict[str, Any]:
    if not message.pictures:
        return {"role": message.role, "content": message.content}
    urls = (f"data:image/png;base64,{b64encode(each.png).decode()}" for each in message.pictures)
    parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"role": message.role, "content": [*parts, {"type": "text", "text": message.content}]}
