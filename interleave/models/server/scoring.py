"""How vLLM and SGLang are asked for the log-probabilities of their prompts' own tokens."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, FiniteFloat, TypeAdapter
from pydantic_core import from_json
from typing_extensions import TypedDict


class Prompt(NamedTuple):
    tokens: list[int]
    start: int
    """The place of the first token that is scored."""

    @property
    def scored(self) -> list[int]:
        return self.tokens[self.start :]


class Query(NamedTuple):
    path: str
    body: dict[str, Any]
    read: Callable[[str], list[list[float]]]
    """Gives each prompt's values for its scored tokens. Raises `ValueError` if any is lacking."""


class _Entry(TypedDict):
    logprob: FiniteFloat


class _Meta(BaseModel):
    input_token_logprobs: list[tuple[FiniteFloat | None, int, str | None]]


class _Generation(BaseModel):
    meta_info: _Meta


_PLACES = TypeAdapter(list[dict[int, _Entry]])
_GENERATIONS = TypeAdapter(list[_Generation])


def vllm(model: str, prompts: Sequence[Prompt]) -> Query:
    def read(text: str) -> list[list[float]]:
        match from_json(text):
            case {"choices": list(choices)}:
                return [_vllm_values(*pair) for pair in zip(choices, prompts, strict=True)]
        raise ValueError("no choices")

    tokens = [prompt.tokens for prompt in prompts]
    body = {"model": model, "prompt": tokens, "prompt_logprobs": 0, "max_tokens": 1}
    return Query("completions", body, read)


def _vllm_values(choice: object, prompt: Prompt) -> list[float]:
    match choice:
        case {"prompt_logprobs": list(places)}:
            # Checking the context's places too would take most of the scorer's time.
            scored = zip(
                _PLACES.validate_python(places[prompt.start :]), prompt.scored, strict=True
            )
            return _whole([at[token]["logprob"] for at, token in scored if token in at], prompt)
    raise ValueError("no prompt log-probabilities")


def sglang(model: str, prompts: Sequence[Prompt]) -> Query:
    """Only its native route reads the tokens before `start` from the prefix cache."""

    def read(text: str) -> list[list[float]]:
        pairs = zip(_GENERATIONS.validate_json(text), prompts, strict=True)
        return [_sglang_values(*pair) for pair in pairs]

    body = {
        "input_ids": [prompt.tokens for prompt in prompts],
        "sampling_params": {"max_new_tokens": 0},
        "return_logprob": True,
        # The first place that it reports has no value.
        "logprob_start_len": [prompt.start - 1 for prompt in prompts],
    }
    return Query("/generate", body, read)


def _sglang_values(generation: _Generation, prompt: Prompt) -> list[float]:
    places = generation.meta_info.input_token_logprobs[1:]
    values = [
        value
        for (value, token, _), sent in zip(places, prompt.scored, strict=True)
        # It reports the vocabulary's last token as 0.
        if value is not None and token in (sent, 0)
    ]
    return _whole(values, prompt)


def _whole(values: list[float], prompt: Prompt) -> list[float]:
    """By token id and count, so that a cut or shifted prompt cannot pass for a score."""
    if len(values) != len(prompt.scored):
        raise ValueError("the values are for other tokens")
    return values


QUERIES = {"vllm": vllm, "sglang": sglang}
