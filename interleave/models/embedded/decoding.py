"""Chooses the tokens of one reply within its JSON schema."""

import hashlib
from typing import Any

import llguidance.hf
import numpy as np
from llguidance import LLMatcher
from numpy.typing import NDArray

from schemas.errors import RequestError
from schemas.models import ChatRequest

# Long enough to spare the zeros of a large number and the repeated terms of a formula.
_LOOP_TOKENS = 24


class Vocabulary:
    def __init__(self, tokenizer: Any, size: int) -> None:
        self.tokenizer = llguidance.hf.from_tokenizer(tokenizer, n_vocab=size)
        pieces = [self.tokenizer.decode_bytes([token]) for token in range(size)]
        self.has_quote = np.array([b'"' in piece for piece in pieces])


def compile_grammar(schema: dict[str, Any]) -> str:
    return LLMatcher.grammar_from_json_schema(
        schema,
        # With no other escape, LaTeX such as \theta cannot turn into a control character, and a
        # quote always ends its string, which is how a loop is broken.
        overrides={"whitespace_flexible": False, "json_allowed_escapes": "\\"},
    )


class Decoder:
    def __init__(self, vocabulary: Vocabulary, request: ChatRequest) -> None:
        self._vocabulary = vocabulary
        self._request = request
        grammar = compile_grammar(request.json_schema)
        self._matcher = LLMatcher(vocabulary.tokenizer, grammar, log_level=0)
        digest = hashlib.sha256(request.model_dump_json().encode()).digest()
        self._random = np.random.default_rng(list(digest))
        self._since_quote: list[int] = []
        self.tokens: list[int] = []
        self._take_forced()

    @property
    def complete(self) -> bool:
        return self._matcher.is_accepting()

    @property
    def finished(self) -> bool:
        return self.complete or len(self.tokens) >= self._request.max_tokens

    @property
    def text(self) -> str:
        return self._vocabulary.tokenizer.decode_str(self.tokens)

    def advance(self, logits: NDArray[np.float32]) -> list[int]:
        """Takes the chosen token and those that the grammar then forces, and returns them."""
        allowed = np.frombuffer(self._matcher.compute_logit_bias(), np.uint8) > 0
        self._check()
        if is_looping(self._since_quote) and (quotes := allowed & self._vocabulary.has_quote).any():
            allowed = quotes
        candidates = np.flatnonzero(allowed)
        scores = logits[candidates]
        if temperature := self._request.temperature:
            # The largest score after adding Gumbel noise is a sample from the softmax.
            scores = scores / temperature + self._random.gumbel(size=len(logits))[candidates]
        before = len(self.tokens)
        self._take([int(candidates[scores.argmax()])])
        self._take_forced()
        return self.tokens[before:]

    def _take_forced(self) -> None:
        self._take(self._matcher.compute_ff_tokens()[: self._request.max_tokens - len(self.tokens)])

    def _take(self, tokens: list[int]) -> None:
        for token in tokens:
            self._matcher.consume_token(token)
            self._since_quote.append(token)
            if self._vocabulary.has_quote[token]:
                self._since_quote.clear()
        self.tokens += tokens
        self._check()

    def _check(self) -> None:
        if self._matcher.is_error():
            cause = self._matcher.get_error().partition("\n")[0]
            raise RequestError(f"Cannot enforce the reply's schema: {cause}")


def is_looping(tokens: list[int]) -> bool:
    """Whether they end in one block said twice or more in a row, for `_LOOP_TOKENS` at least."""
    for period in range(1, len(tokens) // 2 + 1):
        if tokens[-1] == tokens[-1 - period]:
            length = max(2 * period, _LOOP_TOKENS)
            if length <= len(tokens) and tokens[-length:-period] == tokens[period - length :]:
                return True
    return False
