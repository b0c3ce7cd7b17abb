"""Generating and scoring with a text or vision-language model."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from clot.example import Question
from clot.model.settings import LeapSettings
from clot.model.start import resolve
from clot.model.thread import Thread, UnusableError
from clot.model.tree import divide
from schemas.extras import require
from schemas.models import Likelihood

_REMEDY = "lower pass_tokens, or use a smaller model"
# Each reply's query reads the whole batch's memory, so a larger batch gains nothing.
_MOST_REPLIES = 64


class LeapModel:
    """A question that cannot be asked raises `UnusableError`; `check` finds it beforehand."""

    def __init__(self, start: str, settings: LeapSettings | None = None) -> None:
        require("train", "peft", "accelerate")
        from clot.model.lora import load_adapter, quicken
        from clot.model.network import Network

        base, adapter = resolve(start)
        self._network = Network(base, settings or LeapSettings())
        if adapter:
            quicken(load_adapter(self._network.model, adapter))
        self.sees = self._network.pictures is not None

    def check(self, question: Question, max_tokens: int = 1) -> None:
        self._thread(question, room=max_tokens)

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
        from clot.model.memory import fitting

        network = self._network
        prompts = [self._thread(question, room=max_tokens).tokens for question in questions]
        asked = Counter[Question]()
        choosers = []
        for question in questions:
            asked[question] += 1
            picture = question.picture and network.pictures
            shown = picture.find(question.picture).key if picture and question.picture else ""
            key = f"{seed} {asked[question]} {shown} {question.prompt}"
            choosers.append(Sampling(temperature, top_p).chooser(sha256(key.encode()).digest()))
        replies: dict[int, list[int]] = {}
        with fitting(_REMEDY):
            if not network.packs:
                for index, prompt in enumerate(prompts):
                    replies[index] = reply_alone(network, prompt, choosers[index], max_tokens)
            elif prompts:
                for group in divide(prompts, 2 * network.settings.pass_tokens):
                    for first in range(0, len(group), _MOST_REPLIES):
                        batch = group[first : first + _MOST_REPLIES]
                        each = [prompts[i] for i in batch], [choosers[i] for i in batch]
                        written = reply_together(network, *each, max_tokens)
                        replies.update(zip(batch, written, strict=True))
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
        threads = [
            self._thread(question, option, ended)
            for question, options in questions
            for option in options
        ]
        scores = iter(self._score(threads))
        return [[next(scores) for _ in options] for _, options in questions]

    def _score(self, threads: Sequence[Thread]) -> list[Likelihood]:
        from clot.model.memory import fitting
        from clot.model.scoring import score

        with fitting(_REMEDY):
            return [
                Likelihood(log_probability=float(each.sum()), tokens=len(each))
                for each in score(self._network, threads)
            ]

    def _thread(
        self, question: Question, reply: str | None = None, ended: bool = False, room: int = 0
    ) -> Thread:
        thread = self._network.encoder.conversation(question.conversation(reply), ended)
        if (length := len(thread.tokens) + room) > self._network.context:
            raise UnusableError("too long", f"{length} tokens, over {self._network.context}")
        if reply is not None and not thread.scored.any():
            raise UnusableError("empty option", question.prompt[:60])
        return thread
