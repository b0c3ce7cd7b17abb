"""A batch of replies through transformers' `generate`, from a text or a vision model."""

import hashlib
import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import cached_property
from io import BytesIO
from typing import Any

import llguidance.hf
import torch
import transformers
from jinja2 import TemplateError
from llguidance import LLMatcher, LLTokenizer
from PIL import Image
from torch import Tensor

from interleave.models.embedded.loading import load_model
from interleave.models.embedded.worker import resolve
from interleave.models.reading import without_reasoning
from interleave.models.settings import ModelSettings
from schemas.errors import InterleaveError, PromptTooLongError, RequestError, first_line
from schemas.models import ChatRequest, Message, Reply
from schemas.pretrained import control_tokens, load_processor, load_tokenizer, naming_out_of_memory
from schemas.tagged import defused

# Without \t, \f, \b and \r, LaTeX such as \theta cannot turn into a control character.
_JSON_STYLE: Any = {"whitespace_flexible": False, "json_allowed_escapes": '\\"n'}


class _Row:
    """One request of a batch, with its own schema, temperature, seed and limit."""

    def __init__(
        self, request: ChatRequest, reply: Future[Reply], size: int, schema: LLMatcher | None
    ) -> None:
        self.request, self.reply, self._size, self._schema = request, reply, size, schema
        self._tokens: list[int] = []
        seed = hashlib.sha256(request.model_dump_json(exclude={"max_tokens"}).encode()).digest()
        self._random = torch.Generator().manual_seed(int.from_bytes(seed[:7]))

    def steer(self, scores: Tensor) -> None:
        """Changes the scores so that the highest is the token to take."""
        if temperature := self.request.temperature:
            # The largest score after adding Gumbel noise is a sample from the softmax.
            noise = torch.empty(len(scores)).exponential_(generator=self._random).log()
            scores.div_(temperature).sub_(noise.to(scores))
        if self._schema:
            bias = torch.frombuffer(bytearray(self._schema.compute_logit_bias()), dtype=torch.uint8)
            scores.masked_fill_(bias.to(scores.device) == 0, -torch.inf)

    def take(self, token: int, ends: set[int], decode: Callable[[list[int]], str]) -> None:
        self._tokens.append(token)
        if self._schema and not self._schema.consume_token(token):
            resolve(self.reply, _unenforced(self._schema))
        is_whole = self._schema.is_accepting() if self._schema else token in ends
        if is_whole or len(self._tokens) >= self.request.max_tokens:
            reply = Reply(
                text=without_reasoning(decode([e for e in self._tokens if e not in ends])),
                finish="stop" if is_whole else "length",
                prompt_tokens=self._size,
                completion_tokens=len(self._tokens),
            )
            resolve(self.reply, reply)


class Generator:
    def __init__(self, settings: ModelSettings, sees: bool) -> None:
        self._name, self._sees = settings.name, sees
        self._processor = (load_processor if sees else load_tokenizer)(settings.name)
        self._tokenizer = self._processor.tokenizer if sees else self._processor
        if not self._processor.chat_template:
            raise InterleaveError(f"{settings.name!r} has no chat template: use an instruct model")
        self._tokenizer.padding_side = "left"
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        # SmolVLM would read 17 tiles of each picture, at 17 times the cost.
        if sees and hasattr(self._processor.image_processor, "do_image_splitting"):
            self._processor.image_processor.do_image_splitting = False
        controls = "|".join(map(re.escape, control_tokens(self._tokenizer).values())) or "$"
        self._control_starts = re.compile(f"(?={controls}).")
        kinds = transformers.AutoModelForCausalLM, transformers.AutoModelForImageTextToText
        self._model = load_model(settings, kind=kinds[sees])
        self._config = self._model.config.get_text_config()
        limits = settings.context_tokens, getattr(self._config, "max_position_embeddings", None)
        self._context: int | None = min(filter(None, limits), default=None)
        ends = self._model.generation_config.eos_token_id
        self._ends = {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id}

    def answer(self, batch: Sequence[tuple[ChatRequest, Future[Reply]]]) -> None:
        """Each reply is handed over as soon as it ends, and a cancelled one ends at once."""
        # Some processors refuse a batch in which only some prompts have pictures.
        groups: dict[bool, list[_Row]] = {}
        for request, reply in batch:
            try:
                row = _Row(request, reply, self._measured(request), self._matcher(request))
            except RequestError as error:
                resolve(reply, error)
            else:
                groups.setdefault(any(e.pictures for e in request.messages), []).append(row)
        try:
            with naming_out_of_memory("lower its concurrency, use a smaller one, or serve it"):
                for rows in groups.values():
                    self._generate(rows)
        except (RuntimeError, ValueError) as error:
            raise InterleaveError(f"{self._name} failed: {first_line(error)}") from error

    def _generate(self, rows: list[_Row]) -> None:
        def steer(tokens: Tensor, scores: Tensor) -> Tensor:
            for row, own in zip(rows, scores, strict=True):
                if not row.reply.done():
                    row.steer(own)
            return scores

        def have_ended(tokens: Tensor, scores: Tensor, **_: object) -> Tensor:
            for row, token in zip(rows, tokens[:, -1].tolist(), strict=True):
                if not row.reply.done():
                    row.take(token, self._ends, self._decode)
            return torch.tensor([row.reply.done() for row in rows], device=tokens.device)

        inputs = self._encode([row.request for row in rows]).to(self._model.device)
        self._model.generate(
            **(inputs.to(self._model.dtype) if self._sees else inputs),
            max_new_tokens=max(row.request.max_tokens for row in rows),
            do_sample=False,
            num_beams=1,
            pad_token_id=self._tokenizer.pad_token_id,
            logits_processor=[steer],
            stopping_criteria=[have_ended],
        )
        for row in rows:
            resolve(row.reply, RequestError(f"{self._name} stopped inside its reply's schema"))

    def _measured(self, request: ChatRequest) -> int:
        size: int = self._encode([request])["input_ids"].shape[1]
        if self._context and size + request.max_tokens > self._context:
            raise PromptTooLongError(
                f"A prompt of {size} tokens and a reply of up to {request.max_tokens} "
                f"do not fit the model's context of {self._context}"
            )
        return size

    def _encode(self, requests: list[ChatRequest]) -> Any:
        padded = {"processor_kwargs": {"padding": True}} if self._sees else {"padding": True}
        try:
            return self._processor.apply_chat_template(
                [[*map(self._turn, request.messages)] for request in requests],
                add_generation_prompt=True,
                # The reply's limit and its schema leave no room for thinking.
                enable_thinking=False,
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
                **padded,
            )
        except TemplateError as error:
            raise InterleaveError(
                f"The model's chat template rejects the prompt: {error}"
            ) from error
        except ValueError as error:  # Qwen's processors refuse a picture that is a thin strip.
            raise RequestError(f"{self._name} cannot read the prompt: {error}") from error

    def _turn(self, message: Message) -> dict[str, Any]:
        # This tokenizer may have control tokens that `defused` does not know.
        text = self._control_starts.sub(r"\g<0> ", defused(message.content))
        if not self._sees:
            if message.pictures:
                raise InterleaveError(f"{self._name} takes no pictures")
            return {"role": message.role, "content": text}
        parts = [{"type": "image", "image": Image.open(BytesIO(e.png))} for e in message.pictures]
        return {"role": message.role, "content": [*parts, {"type": "text", "text": text}]}

    def _decode(self, tokens: list[int]) -> str:
        text: str = self._tokenizer.decode(tokens, skip_special_tokens=True)
        return text

    def _matcher(self, request: ChatRequest) -> LLMatcher | None:
        if not request.json_schema:
            return None
        grammar = LLMatcher.grammar_from_json_schema(request.json_schema, overrides=_JSON_STYLE)
        if (matcher := LLMatcher(self._vocabulary, grammar, log_level=0)).is_error():
            raise _unenforced(matcher)
        return matcher

    @cached_property
    def _vocabulary(self) -> LLTokenizer:
        return llguidance.hf.from_tokenizer(self._tokenizer, n_vocab=self._config.vocab_size)


def _unenforced(matcher: LLMatcher) -> RequestError:
    cause = matcher.get_error().partition("\n")[0]
    return RequestError(f"Cannot enforce the reply's schema: {cause}")
