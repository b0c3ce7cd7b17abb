"""Generating and scoring with a text or vision-language model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256

from numpy.random import Generator, default_rng

from clot.example import Question
from clot.libraries import require_training
from clot.model.sample import Sample, Tokens, UnusableError
from clot.model.settings import RuntimeSettings
from clot.model.start import resolve
from clot.model.tree import divide
from schemas.models import Likelihood
from schemas.pretrained import naming_out_of_memory

_REMEDY = "lower pass_tokens, or use a smaller model"
# Each reply's query reads the whole batch's memory, so a larger batch gains nothing.
_MOST_REPLIES = 64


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
        from clot.model.generating import Sampling, reply_alone, reply_together

        network, sampling = self._network, Sampling(temperature, top_p)
        prompts = [network.encoder.prompt(question.conversation()) for question in questions]
        self._check_length(max(map(len, prompts), default=0) + max_tokens)
        randoms = list(self._randoms(questions, seed))
        replies: dict[int, list[int]] = {}
        with naming_out_of_memory(_REMEDY):
            if network.packs:
                for batch in self._batches(prompts):
                    asked, own = [prompts[i] for i in batch], [randoms[i] for i in batch]
                    written = reply_together(network, asked, sampling, own, max_tokens)
                    replies.update(zip(batch, written, strict=True))
            else:
                for at, prompt in enumerate(prompts):
                    replies[at] = reply_alone(network, prompt, sampling, randoms[at], max_tokens)
        decode = network.encoder.tokenizer.decode
        return [decode(replies[i], skip_special_tokens=True).strip() for i in range(len(prompts))]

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

    def _batches(self, prompts: Sequence[Tokens]) -> Iterator[list[int]]:
        for group in divide(prompts, 2 * self._network.pass_tokens) if prompts else ():
            for first in range(0, len(group), _MOST_REPLIES):
                yield group[first : first + _MOST_REPLIES]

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
