"""Continuous batching: each step reads some prompt tokens and extends every running reply."""

from collections import deque
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass

from clot.model.architectures import packing_obstacle
from interleave.models.embedded import attention, pool
from interleave.models.embedded.decoding import Decoder, Vocabulary
from interleave.models.embedded.linear import prepack
from interleave.models.embedded.loading import load_model
from interleave.models.embedded.prompts import Prompt, encode_prompt
from interleave.models.embedded.spans import Memory, Span
from interleave.models.settings import ModelSettings
from schemas.errors import InterleaveError, PromptTooLongError, RequestError, first_line
from schemas.models import ChatRequest, Reply
from schemas.pretrained import choose_device, load_config, load_tokenizer

# Prompts are read in slices, which bounds the memory of a step and the wait for a cancellation.
_CPU_STEP_TOKENS = 256
_GPU_STEP_TOKENS = 4096
_KEPT_PREFIXES = 4
_SHORTEST_PREFIX = 32


@dataclass(eq=False)
class _Prefix:
    tokens: list[int]
    memory: Memory

    @property
    def unread(self) -> list[int]:
        return self.tokens[self.memory.length :]


@dataclass(eq=False)
class _Row:
    reply: Future[Reply]
    decoder: Decoder
    prompt_tokens: int
    prefix: _Prefix | None
    memory: Memory
    unread: list[int]


class Engine:
    def __init__(self, settings: ModelSettings) -> None:
        config = load_config(settings.name)
        if cause := packing_obstacle(config):
            raise InterleaveError(
                f"Cannot run {settings.name!r} embedded: {cause}. Serve it and set base_url."
            )
        self._tokenizer = load_tokenizer(settings.name)
        if not self._tokenizer.chat_template:
            raise InterleaveError(f"{settings.name!r} has no chat template: use an instruct model")
        on_cpu = choose_device(settings.device).type == "cpu"
        self._model = load_model(settings, attention.NAME if on_cpu else pool.NAME)
        self._forward = attention.forward if on_cpu else pool.Pool().forward
        prepack(self._model)
        self._vocabulary = Vocabulary(self._tokenizer, config.vocab_size)
        limit = config.max_position_embeddings
        self._context = min(settings.context_tokens or limit, limit)
        self._concurrency = settings.concurrency
        self._step_tokens = _CPU_STEP_TOKENS if on_cpu else _GPU_STEP_TOKENS
        self._prefixes: deque[_Prefix] = deque(maxlen=_KEPT_PREFIXES)
        self._rows: list[_Row] = []

    def add(self, request: ChatRequest, reply: Future[Reply]) -> None:
        prompt = encode_prompt(self._tokenizer, request.messages)
        size = len(prompt.tokens)
        if size + request.max_tokens > self._context:
            raise PromptTooLongError(
                f"A prompt of {size} tokens and a reply of up to {request.max_tokens} "
                f"do not fit the model's context of {self._context}"
            )
        decoder = Decoder(self._vocabulary, request)
        prefix = self._prefix_for(prompt)
        own = prompt.tokens[len(prefix.tokens) if prefix else 0 :] + decoder.tokens
        row = _Row(reply, decoder, size, prefix, Memory(prefix.memory if prefix else None), own)
        self._rows.append(row)
        _answer_if_finished(row)

    def step(self) -> bool:
        """Returns whether there was work. A reply that is cancelled or answered leaves."""
        self._rows = [row for row in self._rows if not row.reply.done()]
        running = self._rows[: self._concurrency]
        try:
            if running:
                self._advance(running)
        except Exception as error:
            cause = first_line(error) or type(error).__name__
            for row in self._rows:
                _fail(row, InterleaveError(f"The embedded model failed: {cause}"))
        return bool(running)

    def _prefix_for(self, prompt: Prompt) -> _Prefix | None:
        known = [p for p in self._prefixes if p.tokens == prompt.tokens[:-1][: len(p.tokens)]]
        if known:
            return max(known, key=lambda prefix: len(prefix.tokens))
        if prompt.preamble < _SHORTEST_PREFIX:
            return None
        self._prefixes.append(_Prefix(prompt.tokens[: prompt.preamble], Memory()))
        return self._prefixes[-1]

    def _advance(self, running: list[_Row]) -> None:
        spans = self._schedule(running)
        logits = self._forward(self._model, list(spans.values())).numpy()
        for (reader, span), scores in zip(spans.items(), logits, strict=True):
            if isinstance(reader, _Prefix):
                continue
            del reader.unread[: len(span.tokens)]
            if not reader.unread:
                try:
                    reader.unread = reader.decoder.advance(scores)
                    _answer_if_finished(reader)
                except RequestError as error:
                    _fail(reader, error)

    def _schedule(self, running: list[_Row]) -> dict[_Row | _Prefix, Span]:
        """Oldest first, so replies under way are served before new prompts use up the step."""
        groups: dict[_Prefix | None, dict[_Row | _Prefix, Span]] = {}
        budget = self._step_tokens
        for row in running:
            reader = row.prefix if row.prefix and row.prefix.unread else row
            group = groups.setdefault(row.prefix, {})
            if budget and reader not in group:
                group[reader] = Span(reader.memory, reader.unread[:budget])
                budget -= len(group[reader].tokens)
        return {reader: span for group in groups.values() for reader, span in group.items()}


def _answer_if_finished(row: _Row) -> None:
    if row.decoder.finished:
        reply = Reply(
            text=row.decoder.text,
            finish="stop" if row.decoder.complete else "length",
            prompt_tokens=row.prompt_tokens,
            completion_tokens=len(row.decoder.tokens),
        )
        # The caller may cancel at any moment.
        with suppress(InvalidStateError):
            row.reply.set_result(reply)


def _fail(row: _Row, error: Exception) -> None:
    with suppress(InvalidStateError):
        row.reply.set_exception(error)
