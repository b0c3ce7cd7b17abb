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

# No data holds these. The first keeps two tokens apart; the second brackets a reply.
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
        controls = "|".join(map(re.escape, control_tokens(self.tokenizer).values())) or _BREAK
        self._quoted = re.compile(f"(?={controls}).")
        self._end = re.compile(rf"\s*(?:{controls})")
        inline = self._inline() if pictures else ""
        self._picture_marks = self._backend.encode(inline, add_special_tokens=False).ids

    def prompt(self, turns: Conversation) -> Tokens:
        """What the model reads at inference, up to where it starts its reply."""
        return self._with_pictures(self._unscored(self._render(turns)), turns).tokens

    def last_reply(self, turns: Conversation, ended: bool = True) -> Sample:
        """The `prompt` of the earlier turns, and then all that the model must write, scored.

        That is the reply's text and, if `ended`, the token that ends it.
        """
        asked, pieces = self._render(turns[:-1]), self._render(turns).split(_EDGE)
        if len(pieces) != 3:
            raise UnusableError("refused by the chat template", "it drops the response")
        before, reply, after = pieces
        # A template may leave some of a reply's opening to the model, such as a space or </think>.
        opening = before.removeprefix(asked) if before.startswith(asked) else ""
        written = opening + reply + (self._ending(after) if ended else "")
        known = self._unscored(asked).tokens
        tokens, scored = self._unscored(asked + written)
        if not np.array_equal(tokens[: len(known)], known):
            tokens, scored = self._unscored(asked + _BREAK + written)
        scored[len(known) :] = ~np.isin(tokens[len(known) :], self._picture_marks)
        return self._with_pictures(Sample(tokens, scored), turns)

    def replies(self, turns: Conversation) -> list[Sample]:
        """Each reply after its own `prompt`. They share a sample where one leads on to the next.

        Some templates, such as Qwen3.5's, write a reply differently once it is history.
        """
        samples: list[Sample] = []
        for count, turn in enumerate(turns, 1):
            if turn.role != "assistant" or count == 1:
                continue
            tokens, scored = self.last_reply(turns[:count])
            if samples and np.array_equal(tokens[: len(samples[-1].tokens)], samples[-1].tokens):
                earlier = samples.pop().scored
                scored[: len(earlier)] |= earlier
            samples.append(Sample(tokens, scored))
        return samples

    def documents(self, texts: Sequence[str]) -> list[Tokens]:
        """Each between the tokens that open and end a document."""
        end = self.tokenizer.eos_token_id
        opening = end if self.tokenizer.bos_token_id is None else self.tokenizer.bos_token_id
        escaped = [self._escape(text) for text in texts]
        encodings = self._backend.encode_batch_fast(escaped, add_special_tokens=False)
        arrays = (np.array([opening, *encoding.ids, end], np.int32) for encoding in encodings)
        return [tokens[tokens != self._break] for tokens in arrays]

    def _unscored(self, text: str) -> Sample:
        # LLaVA's template does not open with the tokenizer's first token.
        opens = bool(self._pictures) and not text.startswith(self.tokenizer.bos_token or "")
        ids = np.array(self._backend.encode(_valid(text), add_special_tokens=opens).ids, np.int32)
        tokens = ids[ids != self._break]
        return Sample(tokens, np.zeros(len(tokens), bool))

    def _ending(self, after: str) -> str:
        """Of what a template puts after a reply. LLaVA's and GLM's put no token there."""
        found = self._end.match(after)
        return found[0] if found else self.tokenizer.eos_token

    def _escape(self, text: str) -> str:
        return self._quoted.sub(rf"\g<0>{_BREAK}", text)

    def _render(self, turns: Conversation) -> str:
        if not self._processor.chat_template:
            raise InterleaveError(
                f"{self.tokenizer.name_or_path} has no chat template: start from an instruct model"
            )
        messages = [
            {"role": turn.role, "content": self._content(turn, _EDGE * (count == len(turns)))}
            for count, turn in enumerate(turns, 1)
        ]
        try:
            text: str = self._processor.apply_chat_template(
                messages,
                add_generation_prompt=turns[-1].role != "assistant",
                enable_thinking=False,
                tokenize=False,
            )
        except TemplateError as error:
            raise UnusableError("refused by the chat template", str(error)) from error
        return text

    def _content(self, turn: Turn, edge: str) -> str | list[dict[str, str]]:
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
            parts = [f"{edge}{reply.strip()}{edge}"]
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
