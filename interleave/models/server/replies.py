"""Reads a chat completion, whichever optional parts the server left out."""

import json
import re

from pydantic import BaseModel, Field

from schemas.models import ChatRequest, Reply

# Common tokenizers split at least this finely, so the count is close to a lower bound.
_PIECE = re.compile(r"[^\s\w]?[^\W\d_]+|\d{1,3}|[^\s\w]+")
_THINKING = re.compile(r"\A\s*<think>.*?(</think>\s*|\Z)", re.DOTALL)


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def fewest_prompt_tokens(request: ChatRequest) -> int:
    return sum(_fewest_tokens(message.content) for message in request.messages)


def read_reply(body: str, fewest_prompt_tokens: int) -> Reply | None:
    """None if the body is no finished completion."""
    try:
        completion = _Completion.model_validate_json(body)
    except ValueError:
        return None
    choice, usage = completion.choices[0], completion.usage or _Usage()
    reason, message = choice.finish_reason, choice.message
    refused = message.refusal or reason in ("content_filter", "refusal")
    if not refused and (reason in ("error", "abort") or not message.model_fields_set):
        return None
    text = message.refusal or _answer(message)
    return Reply(
        text=text,
        finish="refusal" if refused else "length" if reason == "length" else "stop",
        prompt_tokens=usage.prompt_tokens or fewest_prompt_tokens,
        completion_tokens=usage.completion_tokens or _fewest_tokens(text),
    )


def _answer(message: _Message) -> str:
    content = message.content or ""
    if isinstance(content, list):
        content = "".join(part.text for part in content)
    if content.strip():
        return _THINKING.sub("", content)
    # A schema keeps the model from closing its thinking, so the answer can be filed as reasoning.
    reasoning = message.reasoning or message.reasoning_content or ""
    try:
        return reasoning if isinstance(json.loads(reasoning), dict) else ""
    except ValueError:
        return ""


def _fewest_tokens(text: str) -> int:
    return len(_PIECE.findall(text))
