"""How vLLM and SGLang are asked for the log-probabilities of a prompt's own tokens."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import BaseModel, FiniteFloat
from typing_extensions import TypedDict


class Query(NamedTuple):
    path: str
    body: dict[str, Any]
    read: Callable[[str], list[float]]
    """Gives a value for each token from `start` on. Raises `ValueError` if any is lacking."""


# Plain dictionaries, as a model for each token would take most of the scorer's time.
class _Entry(TypedDict):
    logprob: FiniteFloat


class _Choice(BaseModel):
    prompt_logprobs: list[dict[int, _Entry] | None]


class _Completion(BaseModel):
    choices: tuple[_Choice]


class _Meta(BaseModel):
    input_token_logprobs: list[tuple[FiniteFloat | None, int, str | None]]


class _Generation(BaseModel):
    meta_info: _Meta


def vllm(model: str, tokens: list[int], start: int) -> Query:
    def read(text: str) -> list[float]:
        places = _Completion.model_validate_json(text).choices[0].prompt_logprobs[start:]
        tables = [{token: e["logprob"] for token, e in (place or {}).items()} for place in places]
        return _pick(tables, tokens[start:])

    body = {"model": model, "prompt": tokens, "prompt_logprobs": 0, "max_tokens": 1}
    return Query("completions", body, read)


def sglang(model: str, tokens: list[int], start: int) -> Query:
    """Only its native route reads the tokens before `start` from the prefix cache."""

    def read(text: str) -> list[float]:
        places = _Generation.model_validate_json(text).meta_info.input_token_logprobs[1:]
        # It reports the vocabulary's last token as 0.
        tables = [
            {} if value is None else {token or sent: value}
            for (value, token, _), sent in zip(places, tokens[start:], strict=True)
        ]
        return _pick(tables, tokens[start:])

    body = {
        "input_ids": tokens,
        "sampling_params": {"max_new_tokens": 0},
        "return_logprob": True,
        # The first place that it reports has no value.
        "logprob_start_len": start - 1,
    }
    return Query("/generate", body, read)


def _pick(tables: list[dict[int, float]], tokens: list[int]) -> list[float]:
    """By token id and count, so that a cut or shifted prompt cannot pass for a score."""
    if not all(token in table for table, token in zip(tables, tokens, strict=True)):
        raise ValueError("the values are for other tokens")
    return [table[token] for table, token in zip(tables, tokens, strict=True)]


QUERIES = {"vllm": vllm, "sglang": sglang}
