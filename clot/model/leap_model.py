"""Generating and scoring with a text or vision-language model."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from hashlib import sha256
from typing import NamedTuple

from numpy.random import Generator, default_rng

from clot.example import Conversation, Question, Turn
from clot.libraries import require_training
from clot.model.sample import Sample, Tokens, UnusableError
from clot.model.settings import RuntimeSettings
from clot.model.start import resolve
from schemas.models import Likelihood
from schemas.pretrained import naming_out_of_memory

_REMEDY = "lower pass_tokens, or use a smaller model"


class Written(NamedTuple):
    number: int
    """Of its prompt."""
    text: str
    tokens: int
    is_cut: bool


class LeapModel:
    """A question that cannot be asked raises `UnusableError`."""

    def __init__(self, start: str, settings: RuntimeSettings | None = None) -> None:
        require_training()
        from clot.model.lora import load_adapter, use_lean_forward
        from clot.model.network import Network

        base, adapter = resolve(start)
        self._network = Network(base, settings or RuntimeSettings())
        if adapter:
            use_lean_forward(load_adapter(self._network.model, adapter))

    def generate(
        self,
        prompts: Sequence[str],
        picture: str | None = None,
        *,
        max_tokens: int = 48,
        temperature: float = 0,
        top_p: float = 1,
        seed: int = 0,
    ) -> list[str]:
        questions = [Question(prompt=prompt, picture=picture) for prompt in prompts]
        return self.generate_many(
            questions, max_tokens=max_tokens, temperature=temperature, top_p=top_p, seed=seed
        )

    def generate_many(
        self,
        questions: Sequence[Question],
        *,
        max_tokens: int = 48,
        temperature: float = 0,
        top_p: float = 1,
        seed: int = 0,
    ) -> list[str]:
        """Greedy at temperature 0. A question that is repeated gets a new sample each time."""
        prompts = [self.prompt(question.conversation()) for question in questions]
        self._check_length(max(map(len, prompts), default=0) + max_tokens)
        randoms = list(self._randoms(questions, seed))
        written = self.continuations(prompts, randoms, max_tokens, temperature, top_p)
        return [each.text.strip() for each in sorted(written)]

    def prompt(self, turns: Conversation, begun: str = "") -> Tokens:
        """Without turns, `begun` opens a document, as in mid-training. Else it opens the reply."""
        encoder = self._network.encoder
        if not turns:
            tokens = encoder.documents([begun])[0][:-1]
        elif begun:
            reply = Turn(role="assistant", parts=(begun,))
            tokens = encoder.last_reply((*turns, reply), ended=False).tokens
        else:
            tokens = encoder.prompt(turns)
        self._check_length(len(tokens) + 1)
        return tokens

    def continuations(
        self,
        prompts: Sequence[Tokens],
        randoms: Sequence[Generator],
        max_tokens: int,
        temperature: float = 0,
        top_p: float = 1,
        until: re.Pattern[str] | None = None,
    ) -> Iterator[Written]:
        """As each batch ends. A text also ends with the first line by which `until` is found."""
        from clot.model.generating import Sampling, reply_alone, reply_together

        network, sampling = self._network, Sampling(temperature, top_p)
        decode = partial(network.encoder.tokenizer.decode, skip_special_tokens=True)
        ends_line = cache(lambda token: "\n" in decode([token]))

        def is_whole(tokens: list[int]) -> bool:
            return bool(until and ends_line(tokens[-1]) and until.search(decode(tokens)))

        with naming_out_of_memory(_REMEDY):
            for batch in self._batches(prompts, max_tokens):
                asked, own = [prompts[at] for at in batch], [randoms[at] for at in batch]
                limit = min(max_tokens, network.context - max(map(len, asked)))
                if network.packs:
                    written = reply_together(network, asked, sampling, own, limit, is_whole)
                else:
                    written = [reply_alone(network, asked[0], sampling, own[0], limit, is_whole)]
                for at, tokens in zip(batch, written, strict=True):
                    yield Written(at, decode(tokens), len(tokens), len(tokens) == limit)

    def log_likelihoods(
        self, prompt: str, picture: str | None, options: Sequence[str], *, ended: bool = False
    ) -> list[Likelihood]:
        """Of each option as the reply's start or, if `ended`, as the whole reply."""
        question = Question(prompt=prompt, picture=picture)
        return self.log_likelihoods_many([(question, options)], ended=ended)[0]

    def log_likelihoods_many(
        self, questions: Sequence[tuple[Question, Sequence[str]]], *, ended: bool = False
    ) -> list[list[Likelihood]]:
        samples = [
            self._sample(question, option, ended)
            for question, options in questions
            for option in options
        ]
        scores = iter(self._score(samples))
        return [[next(scores) for _ in options] for _, options in questions]

    def _randoms(self, questions: Sequence[Question], seed: int) -> Iterator[Generator]:
        """Seeded by what is asked, and by how often it has been asked."""
        asked, pictures = Counter[Question](), self._network.pictures
        for question in questions:
            asked[question] += 1
            shown = pictures.find(question.picture).key if pictures and question.picture else ""
            key = f"{seed} {asked[question]} {shown} {question.prompt}"
            yield default_rng(list(sha256(key.encode()).digest()))

    def _batches(self, prompts: Sequence[Tokens], max_tokens: int) -> Iterator[list[int]]:
        """Prompts that start alike stand together."""
        from clot.model.memory import fitting_replies

        network, longest = self._network, max(map(len, prompts), default=0) + max_tokens
        most = fitting_replies(network.model, min(longest, network.context)) if network.packs else 1
        order = sorted(range(len(prompts)), key=lambda at: prompts[at].tobytes())
        for first in range(0, len(order), most):
            yield order[first : first + most]

    def _score(self, samples: Sequence[Sample]) -> list[Likelihood]:
        from clot.model.scoring import score

        with naming_out_of_memory(_REMEDY):
            return [
                Likelihood(log_probability=float(each.sum()), tokens=len(each))
                for each in score(self._network, samples)
            ]

    def _sample(self, question: Question, reply: str, ended: bool) -> Sample:
        if not (ended or reply.strip()):
            raise UnusableError("empty option", question.prompt[:60])
        sample = self._network.encoder.last_reply(question.conversation(reply), ended)
        self._check_length(len(sample.tokens))
        return sample

    def _check_length(self, length: int) -> None:
        if length > self._network.context:
            raise UnusableError("too long", f"{length} tokens, over {self._network.context}")
