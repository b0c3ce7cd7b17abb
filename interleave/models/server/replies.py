"""Reads a chat completion, whichever optional parts the server left out."""

import json

from pydantic import BaseModel, Field, JsonValue, NonNegativeInt

from interleave.models.reading import is_json, without_reasoning
from interleave.models.server.sizes import fewest_tokens
from schemas.models import Reply, ToolCall

_OUT_OF_TOKENS = "max_tokens or model output limit was reached"


class _Part(BaseModel):
    text: str = ""


class _Function(BaseModel):
    name: str = ""
    arguments: JsonValue = ""

    def call(self) -> ToolCall:
        """Some servers give the arguments parsed."""
        given = self.arguments
        return ToolCall(
            name=self.name, arguments=given if isinstance(given, str) else json.dumps(given)
        )


class _Call(BaseModel):
    function: _Function = Field(default_factory=_Function)


class _Message(BaseModel):
    tool_calls: list[_Call] | None = None
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(BaseModel):
    message: _Message = Field(default_factory=_Message)
    finish_reason: str | None = None


class _Cache(BaseModel):
    cached_tokens: NonNegativeInt | None = None
    cache_write_tokens: NonNegativeInt | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _Cache | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    # Odd counts are no reason to pay for the reply again.
    usage: _Usage | object = Field(default=None, union_mode="left_to_right")


_NO_CACHE = _Cache()


def read_reply(body: str, fewest_prompt_tokens: int) -> Reply | None:
    """None if the body is no finished completion."""
    try:
        completion = _Completion.model_validate_json(body)
    except ValueError:
        if _OUT_OF_TOKENS not in body:
            return None
        # OpenAI sometimes makes an error of reasoning that fills the limit, and gives no counts.
        return Reply(
            text="",
            finish="length",
            prompt_tokens=fewest_prompt_tokens,
            completion_tokens=0,
            estimated=True,
        )
    choice = completion.choices[0]
    usage = completion.usage if isinstance(completion.usage, _Usage) else _Usage()
    reason, message = choice.finish_reason, choice.message
    refused = message.refusal or reason in ("content_filter", "refusal")
    if not refused and (reason in ("error", "abort") or not message.model_fields_set):
        return None
    text = message.refusal or _answer(message)
    prompt = usage.prompt_tokens or fewest_prompt_tokens
    # Some servers count hidden reasoning in the total only.
    written = max(usage.completion_tokens or 0, (usage.total_tokens or 0) - prompt)
    cache = usage.prompt_tokens_details or _NO_CACHE
    cached = min(cache.cached_tokens or 0, prompt)
    return Reply(
        text=text,
        call=message.tool_calls[0].function.call() if message.tool_calls else None,
        finish="refusal" if refused else "length" if reason == "length" else "stop",
        prompt_tokens=prompt,
        completion_tokens=written or fewest_tokens(text),
        cached_tokens=cached,
        cache_write_tokens=min(cache.cache_write_tokens or 0, prompt - cached),
        estimated=not usage.prompt_tokens or (not written and bool(text)),
    )


def _answer(message: _Message) -> str:
    content = message.content or ""
    if isinstance(content, list):
        content = "".join(part.text for part in content)
    if content.strip():
        return without_reasoning(content)
    # A schema keeps the model from closing its thinking, so the answer can be filed as reasoning.
    reasoning = message.reasoning or message.reasoning_content or ""
    return reasoning if is_json(reasoning) else ""
