"""What a response that is no reply means, across servers that each word it differently."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum
from typing import Any, NamedTuple

from interleave.models.server.endpoint import Endpoint


class Response(NamedTuple):
    status: int | None
    """None if no response came, and then `text` says why."""
    headers: Mapping[str, str]
    text: str
    sent: bool = True
    timed_out: bool = False


class Fault(Enum):
    """Each value completes "The server at URL ..."."""

    KEY = "rejected the key"
    FORBIDDEN = "denied access"
    QUOTA = "says that the quota or credit is used up"
    MODEL = "does not have the model"
    ROUTE = "has no such route; base_url usually ends in /v1"
    BLIND = "has a model that takes no pictures"
    SETTING = "rejected a setting"
    SCHEMA = "rejected the reply's schema"
    MAX_TOKENS = "rejected max_tokens"
    TEMPERATURE = "rejected the temperature"
    TOO_LONG = "says that the prompt does not fit the model's context"
    TOO_LARGE = "allows fewer tokens a minute than this one request takes"
    FILTERED = "filtered the prompt"
    INVALID = "rejected the request"
    RATE = "is limiting the rate of requests"
    BROKEN = "failed"
    SILENT = "did not answer"
    RUBBISH = "sent something other than what was asked for"


class Failure(NamedTuple):
    fault: Fault
    response: Response
    endpoint: Endpoint

    @property
    def message(self) -> str:
        return self.endpoint.about(cause(*self))


FATAL = {Fault.KEY, Fault.QUOTA}
FATAL_UNTIL_IT_WORKS = {Fault.FORBIDDEN, Fault.MODEL, Fault.ROUTE, Fault.SETTING, Fault.BLIND}
# The request is at fault, so it would fail again, and the server is well.
ABOUT_THE_REQUEST = {
    Fault.INVALID,
    Fault.BLIND,
    Fault.SETTING,
    Fault.SCHEMA,
    Fault.MAX_TOKENS,
    Fault.TEMPERATURE,
    Fault.TOO_LONG,
    Fault.TOO_LARGE,
    Fault.FILTERED,
}

_QUOTA = (
    r"insufficient_quota|credit_balance_exhausted|(usage|spend)_limit_exceeded"
    r"|credit balance is too low|billing_hard_limit_reached"
)
_TOO_LONG = (
    r"context_length_exceeded|exceed_context_size|maximum (context|model) length"
    r"|(exceeds?|longer than|greater than) .{0,40}(context|maximum allowed length)"
    r"|(prompt|input) is too long|greater than max_model_len"
)
_BLIND = (
    r"image.{0,30}(not|only) supported|not (a multimodal model|support (image|vision|multimodal))"
    r"|(support|required for) image input|unknown variant .image_url"
)
_UNSUPPORTED = r"(?=.*(unsupported|not support|deprecated))"

# The first match wins: vLLM's words for a long prompt also name max_completion_tokens.
_BY_WORDS = {
    Fault.TOO_LONG: _TOO_LONG,
    Fault.FILTERED: r"content_filter|content_policy|invalid_prompt",
    Fault.KEY: r"(invalid|incorrect|valid).api.key",
    Fault.MAX_TOKENS: rf"^{_UNSUPPORTED}.*max_completion_tokens",
    Fault.TEMPERATURE: rf"invalid temperature|^{_UNSUPPORTED}.*temperature",
    Fault.SCHEMA: r"response.format|json.object|schema|structured.output|requested parameters",
    Fault.SETTING: r"reasoning.effort|max_(completion_)?tokens",
    Fault.MODEL: r"model_not_found|deploymentnotfound|(invalid|unknown) model"
    r"|model.{0,200}(not found|not exist)",
}
_BY_STATUS = {
    401: Fault.KEY,
    402: Fault.QUOTA,
    403: Fault.FORBIDDEN,
    408: Fault.BROKEN,
    409: Fault.BROKEN,
    413: Fault.TOO_LONG,
}


def classify(response: Response) -> Fault:
    status = response.status
    if status is None:
        return Fault.SILENT
    error = _error(response)
    if status < 300:
        if not error:
            return Fault.RUBBISH
        # Gateways send 200 at once, and the upstream's status in the body.
        status = error["code"] if isinstance(error.get("code"), int) else 500
    words = json.dumps(error).lower()
    if re.search(_QUOTA, words):
        return Fault.QUOTA
    # Before the status, as llama-server calls it a fault of its own.
    if re.search(_BLIND, words):
        return Fault.BLIND
    # It alone is over the limit on tokens a minute, so waiting is of no use.
    is_throttled = status == 429 or (status == 413 and "rate_limit" in words)
    if is_throttled:
        return Fault.TOO_LARGE if "request too large" in words else Fault.RATE
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    if status >= 500:
        return Fault.TOO_LONG if re.search(_TOO_LONG, words) else Fault.BROKEN
    for fault, pattern in _BY_WORDS.items():
        if re.search(pattern, words):
            return fault
    return Fault.ROUTE if status < 400 or status in (404, 405) else Fault.INVALID


def may_be_billed(response: Response) -> bool:
    """Unless the server itself turned the request down, a model may have worked on it."""
    if response.status is None:
        return response.sent
    refused = 300 <= response.status < 500 and response.status != 408
    return not (refused or response.status in (503, 529))


def cause(fault: Fault, response: Response, endpoint: Endpoint) -> str:
    if fault is not Fault.KEY:
        return f"{fault.value}: {detail(response)}"
    # Its own words are left out, as they often quote a part of the key.
    if variable := endpoint.key_variable:
        return f"{fault.value} in {variable}"
    if endpoint.extra_headers:
        return f"{fault.value} in extra_headers, or wants one in api_key_env"
    return "wants a key: set api_key_env to the variable that holds it"


def detail(response: Response) -> str:
    if response.status is None:
        return response.text
    if response.text.lstrip().startswith("<"):
        return f"HTTP {response.status}, a web page"
    message = _error(response).get("message") or response.text or "empty"
    return f"HTTP {response.status}, {message}"


def retry_after(response: Response) -> float:
    """The seconds that the server asks for, or zero."""
    return seconds if (seconds := _retry_after(response)) > 0 else 0


def _retry_after(response: Response) -> float:
    with suppress(KeyError, ValueError):
        return float(response.headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(response.headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(response.headers["retry-after"]).timestamp() - time.time()
    return 0


def _error(response: Response) -> dict[str, Any]:
    try:
        body = json.loads(response.text)
    except (ValueError, RecursionError):
        return {}
    match body:
        case {"error": dict(error)} | [{"error": dict(error)}]:
            return error
        case {"error": str(message)} | {"detail": str(message)}:
            return {"message": message}
        case {"message": str()}:
            return dict(body)
    return {}
