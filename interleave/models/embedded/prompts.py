"""Messages to tokens, through the model's chat template."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from jinja2 import TemplateError

from schemas.errors import InterleaveError
from schemas.models import Message
from schemas.pretrained import control_tokens


class Prompt(NamedTuple):
    tokens: list[int]
    preamble: int
    """How many tokens precede the last message's text. Other requests probably share them."""


def encode_prompt(tokenizer: Any, messages: Sequence[Message]) -> Prompt:
    tokens = _encode(tokenizer, messages)
    blank = _encode(tokenizer, [*messages[:-1], Message(role=messages[-1].role, content="")])
    common = takewhile(lambda pair: pair[0] == pair[1], zip(tokens[:-1], blank, strict=False))
    return Prompt(tokens, len(list(common)))


def as_text(text: str, tokenizer: Any) -> str:
    """A space breaks each quoted control token, which would else end a turn or show a picture."""
    return _control_starts(tokenizer).sub(r"\g<0> ", text)


@lru_cache(2)
def _control_starts(tokenizer: Any) -> re.Pattern[str]:
    tokens = "|".join(map(re.escape, control_tokens(tokenizer).values())) or "$"
    return re.compile(f"(?={tokens}).")


def _encode(tokenizer: Any, messages: Sequence[Message]) -> list[int]:
    try:
        tokens: list[int] = tokenizer.apply_chat_template(
            [{"role": each.role, "content": as_text(each.content, tokenizer)} for each in messages],
            add_generation_prompt=True,
            # The schema leaves no room for thinking, so such a model must not expect to.
            enable_thinking=False,
            return_dict=False,
        )
    except TemplateError as error:
        raise InterleaveError(f"The model's chat template rejects the prompt: {error}") from error
    return tokens
