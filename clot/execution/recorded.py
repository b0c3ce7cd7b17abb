"""A model whose every result is kept, and whose work is shared among the processes."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from hashlib import sha256
from typing import Any, NamedTuple

from clot.example import Question
from clot.execution.context import StageContext
from clot.execution.journal import extend_journal, read_journal
from clot.model import LeapModel, UnusableError, identity
from clot.model.start import resolve
from schemas.pictures import picture_bytes
from schemas.pretrained import load_tokenizer

# A kill costs at most this many jobs in each process.
_BATCH = 32
_TOP_P = 0.95


class Job(NamedTuple):
    """Prompts to reply to, or one prompt and then the replies to weigh."""

    picture: str | None
    texts: tuple[str, ...]


class RecordedModel:
    """A job that the model cannot take gives None, and is counted in `left_out`.

    The weights load only when a result is missing.
    """

    def __init__(self, start: str, context: StageContext, left_out: Counter[str]) -> None:
        self._start, self._context, self._left_out = start, context, left_out
        seen = context.runtime.model_dump_json(include={"dtype", "image_splitting", "picture_side"})
        name = sha256(f"{identity(start)} {seen}".encode()).hexdigest()[:16]
        self._journal = context.out and context.out / "calls" / f"{name}.jsonl"
        self._results = read_journal(self._journal) if self._journal else {}
        # Or a slow process could read what the first one is about to write.
        context.processes.gather([])

    def write(
        self, jobs: Sequence[Job], label: str, max_tokens: int, temperature: float, seed: int
    ) -> list[list[str] | None]:
        """A reply to each text. A text that is repeated gets a new sample each time."""

        def work(batch: list[Job]) -> list[Any]:
            asked = [Question(prompt=text, picture=j.picture) for j in batch for text in j.texts]
            replies = iter(
                self._model.generate_many(
                    asked, max_tokens=max_tokens, temperature=temperature, top_p=_TOP_P, seed=seed
                )
            )
            return [[next(replies) for _ in job.texts] for job in batch]

        return self._do(jobs, label, f"write {max_tokens} {temperature} {seed}", work)

    def weigh(self, jobs: Sequence[Job], label: str) -> list[list[float] | None]:
        """The log-likelihood of each later text as the start of a reply to the first."""

        def work(batch: list[Job]) -> list[Any]:
            asked = [(Question(prompt=j.texts[0], picture=j.picture), j.texts[1:]) for j in batch]
            found = self._model.log_likelihoods_many(asked)
            return [[each.log_probability for each in options] for options in found]

        return self._do(jobs, label, "weigh", work)

    def fills(self, reply: str, max_tokens: int) -> bool:
        """Whether it ran into the limit. Without its leading space it may be one token shorter."""
        return len(self._tokenizer.encode(reply, add_special_tokens=False)) >= max_tokens - 1

    @cached_property
    def _tokenizer(self) -> Any:
        return load_tokenizer(resolve(self._start).base)

    @cached_property
    def _model(self) -> LeapModel:
        return LeapModel(self._start, self._context.runtime)

    def _do(
        self, jobs: Sequence[Job], label: str, how: str, work: Callable[[list[Job]], list[Any]]
    ) -> list[Any]:
        keys = list(map(partial(_key, how, cache(picture_digest)), jobs))
        missing = {k: job for k, job in zip(keys, jobs, strict=True) if k not in self._results}
        # Neighbours share their picture's tokens.
        waiting = sorted(missing, key=lambda key: missing[key].picture or "")
        processes = self._context.processes
        for batch in self._context.batches(waiting, _BATCH * processes.count, label):
            share = -(-len(batch) // processes.count)
            own = batch[processes.index * share :][:share]
            results = _guarded(work, [missing[key] for key in own])
            done = dict(processes.gather(list(zip(own, results, strict=True))))
            self._results |= done
            if self._journal and processes.first:
                extend_journal(self._journal, done)
        found = [self._results[key] for key in keys]
        self._left_out.update(f"{label.lower()}: {each}" for each in found if isinstance(each, str))
        return [None if isinstance(each, str) else each for each in found]


def _guarded(work: Callable[[list[Job]], list[Any]], batch: list[Job]) -> list[Any]:
    """A job that cannot be done gives the cause, and costs no other job."""
    try:
        return work(batch) if batch else []
    except UnusableError as error:
        if len(batch) == 1:
            return [error.cause]
        half = len(batch) // 2
        return _guarded(work, batch[:half]) + _guarded(work, batch[half:])


def _key(how: str, digest: Callable[[str], str], job: Job) -> str:
    asked = how, job.picture and digest(job.picture), job.texts
    return sha256(json.dumps(asked).encode()).hexdigest()[:32]


def picture_digest(picture: str) -> str:
    try:
        return sha256(picture_bytes(picture)).hexdigest()
    except OSError:
        return "missing"
