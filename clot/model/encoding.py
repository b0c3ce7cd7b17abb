"""Conversations and documents to tokens. A special token that the data quotes stays text."""

import re
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import numpy as np
from jinja2 import TemplateError
from tokenizers import AddedToken, Tokenizer

from clot.example import Conversation, Shown, Turn
from clot.model.pictures import Pictures
from clot.model.sample import Sample, Tokens, UnusableError
from schemas.errors import InterleaveError
from schemas.pretrained import control_tokens

# No data holds these. The first splits a quoted token; the second brackets each reply.
_BREAK, _EDGE = (f"\ue000{uuid4().hex}\ue001" for _ in range(2))


class Encoder:
    def __init__(self, processor: Any, pictures: Pictures | None) -> None:
        """For a text model, `processor` is the tokenizer."""
        self._processor, self._pictures = processor, pictures
        self.tokenizer = getattr(processor, "tokenizer", processor)
        self._backend = Tokenizer.from_str(self.tokenizer.backend_tokenizer.to_str())
        self._backend.no_padding()
        self._backend.no_truncation()
        self._backend.add_special_tokens([AddedToken(_BREAK, normalized=False)])
        self._break = self._backend.token_to_id(_BREAK)
        controls = control_tokens(self.tokenizer)
        self._controls = frozenset(controls)
        starts = "|".join(map(re.escape, controls.values())) or _BREAK
        self._quoted = re.compile(f"(?={starts}).")

    def conversation(self, turns: Conversation, ended: bool = True) -> Sample:
        """Scores the assistant's text and, if `ended`, the token that ends each reply.

        After a user's turn comes the opening of a reply.
        """
        pieces = self._render(turns).split(_EDGE)
        # LLaVA's template neither ends a reply nor opens with the tokenizer's first token.
        if turns[-1].role == "assistant" and not self._quoted.search(pieces[-1]):
            pieces[-1] = self.tokenizer.eos_token
        text = _valid("".join(pieces))
        opens = bool(self._pictures) and not text.startswith(self.tokenizer.bos_token or "")
        encoding = self._backend.encode(text, add_special_tokens=opens)
        tokens = np.array(encoding.ids, np.int32)
        starts, ends = np.array(encoding.offsets).T
        control = np.array([token in self._controls for token in encoding.ids])
        scored = np.zeros(len(tokens), bool)
        edges = np.cumsum([len(piece) for piece in pieces[:-1]], dtype=int)
        for opening, closing in edges.reshape(-1, 2):
            # A tokenizer may trim the offsets of a space to nothing.
            inside = (np.maximum(ends, starts + 1) > opening) & (starts < closing)
            scored |= inside & ~control
            for end in np.flatnonzero(control & (starts >= closing))[:1]:
                scored[end] = ended and not text[closing : starts[end]].strip()
        kept = tokens != self._break
        return self._with_pictures(Sample(tokens[kept], scored[kept]), turns)

    def documents(self, texts: Sequence[str]) -> list[Tokens]:
        """Each between the tokens that open and end a document."""
        end = self.tokenizer.eos_token_id
        opening = end if self.tokenizer.bos_token_id is None else self.tokenizer.bos_token_id
        escaped = [self._escape(text) for text in texts]
        encodings = self._backend.encode_batch_fast(escaped, add_special_tokens=False)
        arrays = (np.array([opening, *encoding.ids, end], np.int32) for encoding in encodings)
        return [tokens[tokens != self._break] for tokens in arrays]

    def _escape(self, text: str) -> str:
        return self._quoted.sub(rf"\g<0>{_BREAK}", text)

    def _render(self, turns: Conversation) -> str:
        if not self._processor.chat_template:
            raise InterleaveError(
                f"{self.tokenizer.name_or_path} has no chat template: start from an instruct model"
            )
        try:
            text: str = self._processor.apply_chat_template(
                [{"role": turn.role, "content": self._content(turn)} for turn in turns],
                add_generation_prompt=turns[-1].role != "assistant",
                enable_thinking=False,
                tokenize=False,
            )
        except TemplateError as error:
            raise UnusableError("refused by the chat template", str(error)) from error
        return text

    def _content(self, turn: Turn) -> str | list[dict[str, str]]:
        parts: list[str | Shown] = []
        for part in turn.parts:
            if isinstance(part, Shown) and not self._pictures:
                raise UnusableError("picture for a text model", part.picture)
            # Joined first, or two parts could spell a special token between them.
            joins = isinstance(part, str) and parts and isinstance(parts[-1], str)
            parts.append(f"{parts.pop()}{part}" if joins else part)
        parts = [self._escape(part) if isinstance(part, str) else part for part in parts]
        if turn.role == "assistant":
            # Some templates drop a reply's pictures, and some move them to its start.
            reply = "".join(part if isinstance(part, str) else self._inline() for part in parts)
            parts = [f"{_EDGE}{reply.strip()}{_EDGE}"]
        if not self._pictures:
            return "".join(map(str, parts))
        return [
            {"type": "text", "text": part} if isinstance(part, str) else {"type": "image"}
            for part in parts
        ]

    def _inline(self) -> str:
        start, end = "<|vision_start|>", "<|vision_end|>"
        token: str = self._processor.image_token
        return start + token + end if self._backend.token_to_id(start) is not None else token

    def _with_pictures(self, sample: Sample, turns: Conversation) -> Sample:
        shown = [part for turn in turns for part in turn.parts if isinstance(part, Shown)]
        if not (shown and self._pictures):
            return sample
        token = self._backend.token_to_id(self._processor.image_token)
        places = np.flatnonzero(sample.tokens == token)
        if len(places) != len(shown):
            raise UnusableError("refused by the chat template", "it drops a picture")
        tokens, scored = sample
        for place, part in zip(places[::-1], shown[::-1], strict=True):
            block = self._pictures.find(part.picture).tokens
            tokens = np.concatenate([tokens[:place], block, tokens[place + 1 :]])
            scored = np.insert(scored, place, np.zeros(len(block) - 1, bool))
        return Sample(tokens, scored)


def _valid(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise UnusableError("broken Unicode", ascii(text[error.start : error.end])) from error
    return text
