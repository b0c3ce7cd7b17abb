"""How vLLM and SGLang are asked for the log-probabilities of a prompt's own tokens."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import BaseModel, FiniteFloat, TypeAdapter
from pydantic_core import from_json
from typing_extensions import TypedDict


class Query(NamedTuple):
    path: str
    body: dict[str, Any]
    read: Callable[[str], list[float]]
    """Gives a value for each token from `start` on. Raises `ValueError` if any is lacking."""


class _Entry(TypedDict):
    logprob: FiniteFloat


_PLACES = TypeAdapter(list[dict[int, _Entry]])


class _Meta(BaseModel):
    input_token_logprobs: list[tuple[FiniteFloat | None, int, str | None]]


class _Generation(BaseModel):
    meta_info: _Meta


def vllm(model: str, tokens: list[int], start: int) -> Query:
    def read(text: str) -> list[float]:
        match from_json(text):
            # Checking the context's places too would take most of the scorer's time.
            case {"choices": [{"prompt_logprobs": list(places)}]}:
                scored = zip(_PLACES.validate_python(places[start:]), tokens[start:], strict=True)
                values = [place[token]["logprob"] for place, token in scored if token in place]
                return _whole(values, tokens[start:])
        raise ValueError("no prompt log-probabilities")

    body = {"model": model, "prompt": tokens, "prompt_logprobs": 0, "max_tokens": 1}
    return Query("completions", body, read)


def sglang(model: str, tokens: list[int], start: int) -> Query:
    """Only its native route reads the tokens before `start` from the prefix cache."""

    def read(text: str) -> list[float]:
        places = _Generation.model_validate_json(text).meta_info.input_token_logprobs[1:]
        values = [
            value
            for (value, token, _), sent in zip(places, tokens[start:], strict=True)
            # It reports the vocabulary's last token as 0.
            if value is not None and token in (sent, 0)
        ]
        return _whole(values, tokens[start:])

    body = {
        "input_ids": tokens,
        "sampling_params": {"max_new_tokens": 0},
        "return_logprob": True,
        # The first place that it reports has no value.
        "logprob_start_len": start - 1,
    }
    return Query("/generate", body, read)


def _whole(values: list[float], tokens: list[int]) -> list[float]:
    """By token id and count, so that a cut or shifted prompt cannot pass for a score."""
    if len(values) != len(tokens):
        raise ValueError("the values are for other tokens")
    return values


QUERIES = {"vllm": vllm, "sglang": sglang}
