"""The server `Scorer`. Any number of threads share one client, which lives on its own loop."""

import asyncio
import threading
import weakref
from collections.abc import Sequence
from concurrent.futures import wait
from contextlib import suppress
from functools import cached_property

from interleave.concurrency import task_group
from interleave.models.encoding import Encoder, Pair
from interleave.models.server.client import Client, Failure
from interleave.models.server.faults import Fault, detail
from interleave.models.server.scoring import QUERIES, Prompt
from interleave.models.settings import ScorerSettings
from schemas.errors import InterleaveError, RequestError
from schemas.models import Continuation, Likelihood

_PROBE = Continuation(context="One, two,", target=" three, four.")
# Before the first score, these mean that the server does not know the request.
_CANNOT_SCORE = {Fault.ROUTE, Fault.INVALID, Fault.SETTING, Fault.MAX_TOKENS, Fault.RUBBISH}
# A request costs more of our CPU than a prompt does. An image takes about five prompts.
_PROMPTS_IN_A_REQUEST = 16
_CLOSING_SECONDS = 5
# On Windows, Ctrl-C does not end a wait for another thread, so waits are short.
_WAIT_SECONDS = 0.2


class ServerScorer:
    def __init__(self, settings: ScorerSettings, base_url: str) -> None:
        self._settings = settings
        self._model = settings.served_name or settings.name
        self._client = Client(settings, base_url, self._model)
        self.identity = settings.name
        self._loop = asyncio.new_event_loop()
        thread = threading.Thread(target=_serve, args=(self._loop,), name="scorer", daemon=True)
        thread.start()
        self._given_up = threading.Event()
        weakref.finalize(self, _close, self._client, self._loop, thread)

    def give_up(self) -> None:
        """Cancels every call of `score`, since one may be waiting for a server that is away."""
        self._given_up.set()

    def check(self) -> None:
        """Scores a few tokens."""
        try:
            self.score([_PROBE])
        except RequestError as error:
            raise InterleaveError(str(error)) from error

    def score(self, continuations: Sequence[Continuation]) -> list[Likelihood]:
        if not continuations:
            return []
        pairs = self._encoder.encode(continuations)
        job = asyncio.run_coroutine_threadsafe(self._sums(pairs), self._loop)
        try:
            while not (job.done() or self._given_up.is_set()):
                wait([job], _WAIT_SECONDS)
        finally:
            job.cancel()
        return [
            Likelihood(log_probability=total, tokens=len(pair.target))
            for pair, total in zip(pairs, job.result(), strict=True)
        ]

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._settings.name)

    async def _sums(self, pairs: list[Pair]) -> list[float]:
        sums, groups = [0.0] * len(pairs), _nested(pairs)

        async def add_up(groups: list[list[int]]) -> None:
            prompts = [_covering([pairs[place] for place in group]) for group in groups]
            for group, prompt, values in zip(
                groups, prompts, await self._ask(prompts), strict=True
            ):
                for place in group:
                    first = len(pairs[place].context) - prompt.start
                    sums[place] = sum(values[first : first + len(pairs[place].target)])

        async with task_group() as tasks:
            for first in range(0, len(groups), _PROMPTS_IN_A_REQUEST):
                tasks.create_task(add_up(groups[first : first + _PROMPTS_IN_A_REQUEST]))
        return sums

    async def _ask(self, prompts: list[Prompt]) -> list[list[float]]:
        client, server = self._client, self._settings.server
        query = QUERIES[server](self._model, prompts)
        tokens = sum(len(prompt.tokens) for prompt in prompts)

        def read(text: str) -> list[list[float]] | None:
            with suppress(ValueError):
                return query.read(text)
            return None

        async with client.slot():
            reply = await client.ask(query.path, query.body, read, client.has_replied, tokens)
            if not isinstance(reply, Failure):
                return reply
            if client.has_replied or reply.fault not in _CANNOT_SCORE:
                raise client.error(reply)
            silent = reply.fault is Fault.RUBBISH
            cause = "it sent no prompt log-probabilities" if silent else detail(reply.response)
            raise InterleaveError(
                reply.endpoint.about(
                    f'cannot score prompts as server = "{server}" expects. Only vLLM and SGLang '
                    f"can; without base_url the scorer runs embedded. Cause: {cause}"
                )
            )


def _nested(pairs: list[Pair]) -> list[list[int]]:
    """Groups whose first member starts with all the others, so that one prompt scores them."""
    groups: list[list[int]] = []
    previous: list[int] = []
    for place in sorted(range(len(pairs)), key=lambda place: pairs[place].tokens, reverse=True):
        if pairs[place].target:
            tokens = pairs[place].tokens
            if previous[: len(tokens)] != tokens:
                groups.append([])
            groups[-1].append(place)
            previous = tokens
    return groups


def _covering(group: list[Pair]) -> Prompt:
    return Prompt(group[0].tokens, start=min(len(pair.context) for pair in group))


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    # The runner cancels what is left, so that no thread waits for ever on a stopped loop.
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()


def _close(client: Client, loop: asyncio.AbstractEventLoop, thread: threading.Thread) -> None:
    closing = asyncio.run_coroutine_threadsafe(client.aclose(), loop)
    closing.add_done_callback(lambda _: loop.call_soon_threadsafe(loop.stop))
    if thread is not threading.current_thread():
        thread.join(_CLOSING_SECONDS)
