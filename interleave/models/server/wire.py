"""A chat request as a server takes it, and its reply, whether it goes alone or in a batch."""

import json
from base64 import b64encode
from collections.abc import Callable, Mapping
from functools import lru_cache
from hashlib import sha256
from typing import Any, Literal, get_args

from interleave.models.server.endpoint import Endpoint
from interleave.models.server.faults import Fault
from interleave.models.settings import ModelSettings
from schemas.base import Frozen
from schemas.errors import PromptTooLongError
from schemas.models import ChatRequest, Message, Picture, Reply
from schemas.tagged import defused

FILTERED = Reply(text="", finish="refusal", prompt_tokens=0, completion_tokens=0)
# A server that counts less than this share of the fewest tokens possible has cut the prompt.
_UNCUT_SHARE = 0.8
_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_BOUNDS |= {"minItems", "maxItems", "minLength", "maxLength", "pattern"}
# JSON mode is refused unless the prompt has the word.
_SCHEMA_IN_WORDS = "\n\nReply with one JSON object, and nothing else, that follows this schema:\n"

Format = Literal["json_schema", "unbounded", "json_object", "text"]
"""How a reply's schema is asked for, from the strictest way down."""
_FORMATS: tuple[Format, ...] = get_args(Format)


class Dialect(Frozen):
    """What a server has been found to take."""

    is_proved: bool = False
    format: Format = "json_schema"
    takes_max_tokens: bool = True
    takes_temperature: bool = True


class Wire:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        # OpenAI has deprecated max_tokens, and learning that from a batch would take a day.
        is_openai = settings.base_url and Endpoint(settings.base_url, None).is_openai
        self.dialect = Dialect(takes_max_tokens=not is_openai)
        self.on_learning: Callable[[Dialect], None] = lambda dialect: None
        # No address: replies outlive a server that moves, and do not depend on which one answered.
        self.identity = f"{settings.name}, served"
        if settings.version:
            self.identity += f", version {settings.version}"
        if settings.reasoning_effort:
            self.identity += f", effort {settings.reasoning_effort}"
        self.identity += fields_label(settings.extra_body)

    def reply_limit(self, request: ChatRequest) -> int:
        return request.max_tokens + self._settings.reasoning_tokens

    def check_fit(self, request: ChatRequest, fewest: int) -> None:
        limit, context = self.reply_limit(request), self._settings.context_tokens
        if context and fewest + limit > context:
            raise PromptTooLongError(
                f"A prompt of at least {fewest} tokens and a reply of up to {limit} "
                f"do not fit the context of {context}"
            )

    def body(self, request: ChatRequest, way: Format | None = None) -> dict[str, Any]:
        way = way or self.dialect.format
        messages = list(request.messages)
        if request.json_schema and way in ("json_object", "text"):
            # In the first message, where a server's cache can serve it.
            told = _SCHEMA_IN_WORDS + json.dumps(request.json_schema, separators=(",", ":"))
            messages[0] = messages[0].model_copy(update={"content": messages[0].content + told})
        # Ollama ignores the newer name without a word, while those that need it say so.
        limit = "max_tokens" if self.dialect.takes_max_tokens else "max_completion_tokens"
        fields = {
            "model": self._settings.name,
            "messages": [_message(each, place) for place, each in enumerate(messages)],
            "tools": list(request.tools) or None,
            "response_format": _response_format(request.json_schema, way),
            limit: self.reply_limit(request),
            "temperature": request.temperature if self.dialect.takes_temperature else None,
            "reasoning_effort": self._settings.reasoning_effort,
        }
        given = {name: value for name, value in fields.items() if value is not None}
        return given | self._settings.extra_body

    def adapt(self, fault: Fault) -> bool:
        """Whether the fault names a field that later bodies go without."""
        field = {Fault.MAX_TOKENS: "takes_max_tokens", Fault.TEMPERATURE: "takes_temperature"}
        if fault in field:
            self.learn(**{field[fault]: False})
        return fault in field

    def loosen(self, way: Format) -> None:
        self.learn(format=max(way, self.dialect.format, key=_FORMATS.index))

    def learn(self, **found: object) -> None:
        if (dialect := self.dialect.model_copy(update=found)) != self.dialect:
            self.dialect = dialect
            self.on_learning(dialect)


def fields_label(fields: Mapping[str, object]) -> str:
    """What a recipe's extra fields add to a model's identity."""
    digest = sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()
    return f", fields {digest[:12]}" if fields else ""


def looser(way: Format) -> Format | None:
    return next(iter(_FORMATS[_FORMATS.index(way) + 1 :]), None)


def cut_prompt(reply: Reply, fewest: int) -> str | None:
    """What to tell the user, if the reply is to a part of the prompt only."""
    if reply.finish == "refusal" or reply.prompt_tokens >= fewest * _UNCUT_SHARE:
        return None
    return (
        f"The server cut the prompt: it read {reply.prompt_tokens} tokens of at least {fewest}. "
        "Enlarge its context (num_ctx in Ollama), and set context_tokens to the new size"
    )


@lru_cache(maxsize=16)
def _as_text(content: str) -> str:
    """Cached, since most of a prompt is an opening that all requests share."""
    return defused(content)


def _message(message: Message, place: int) -> dict[str, Any]:
    content = list(map(_part, message.parts())) if message.pictures else _as_text(message.content)
    fields: dict[str, Any] = {"role": message.role, "content": content}
    # Mistral's templates take no id but one of nine letters and digits.
    if message.call:
        function = {"name": message.call.name, "arguments": defused(message.call.arguments)}
        fields["tool_calls"] = [{"id": f"call{place:05}", "type": "function", "function": function}]
    if message.role == "tool":
        fields["tool_call_id"] = f"call{place - 1:05}"
    return fields


def _part(part: str | Picture) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": _as_text(part)}
    url = f"data:image/png;base64,{b64encode(part.png).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _response_format(schema: dict[str, Any], way: Format) -> dict[str, Any] | None:
    if not schema or way == "text":
        return None
    if way == "json_object":
        return {"type": way}
    shape = _unbounded(schema) if way == "unbounded" else schema
    return {
        "type": "json_schema",
        "json_schema": {"name": "reply", "strict": True, "schema": shape},
    }


def _unbounded(node: Any) -> Any:
    if isinstance(node, list):
        return list(map(_unbounded, node))
    if not isinstance(node, dict):
        return node
    # A property may have a bound's name, and then its value is a schema.
    kept = (pair for pair in node.items() if pair[0] not in _BOUNDS or isinstance(pair[1], dict))
    return {name: _unbounded(value) for name, value in kept}
