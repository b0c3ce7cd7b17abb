"""What one document is expected to take, before any model has seen it."""

from functools import lru_cache
from typing import NamedTuple

from gates.completeness import has_working
from interleave.calls.prices import Usage, prices_of
from interleave.models.server.sizes import paced_tokens
from interleave.models.tokens import token_counter
from interleave.recipes.recipe import Recipe
from interleave.restructure.planner import Planner
from schemas.document import Document
from schemas.models import ChatRequest, Reply


class Figures(NamedTuple):
    """Of one document. For a guess, `accepted` is a chance."""

    requests: float
    prompt: float
    completion: float
    cost: float
    paced: float
    """The tokens that `tokens_per_minute` counts."""
    draws: float
    declines: float
    """Decisions to draw and not to draw, which could become samples."""
    accepted: float
    drawings: float = 0
    """New ones, in an accepted chain."""


class _Task(NamedTuple):
    reply: float
    reply_per_token: float
    accepted: float
    drawings: float


# The first three are fitted to the model-written replies in bench/data. The others are judgement.
_TASKS = {
    "pictured": _Task(63, 0.11, 0.57, 0.09),
    "worked": _Task(63, 0.11, 0.22, 0.19),
    "unsolved": _Task(159, 0.10, 0.45, 0.45),
    "narrative": _Task(100, 0.30, 0.50, 0.10),
    "joke": _Task(300, 0, 0.50, 0),
}
_DRAWS, _DECLINES = 0.36, 0.24
_TURN_TOKENS = 5
_ATTEMPTS = 1.1
_PICTURE = Usage(prompt=1200, completion=150)
_DIRECT_TEST = Usage(prompt=500, completion=200)
_IMAGES_TESTED = 0.3


class _AskedError(Exception):
    def __init__(self, request: ChatRequest) -> None:
        self.request = request


def task_of(document: Document) -> str:
    """Documents of one task take alike and yield alike, so a pilot measures each task apart."""
    if document.game:
        return "joke"
    if document.is_narrative:
        return "narrative"
    if not has_working(document):
        return "unsolved"
    pictured = any(block.figure and block.part == "solution" for block in document.blocks)
    return "pictured" if pictured else "worked"


class Guesser:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._planner = Planner(recipe.plan, recipe.model.base_url)
        self._count = lru_cache(maxsize=64)(token_counter(recipe.shards.tokenizer))

    async def guess(self, document: Document, task_name: str) -> Figures:
        recipe, task = self._recipe, _TASKS[task_name]
        request = await self._first_request(document)
        sizes = [self._count(message.content) + _TURN_TOKENS for message in request.messages]
        reply = min(task.reply + task.reply_per_token * sizes[-1], request.max_tokens)
        plans = min(_ATTEMPTS, recipe.plan.attempts)
        tests = 2 * recipe.gates.direct_test * _IMAGES_TESTED
        parts = [
            (plans, Usage(sum(sizes), round(reply)), recipe.model),
            (tests, _DIRECT_TEST, recipe.model),
        ]
        if recipe.vision:
            pictures = sum(bool(figure.files) for figure in document.figures)
            crops = sum(bool(block.crop) for block in document.blocks)
            parts.append((pictures + crops, _PICTURE, recipe.vision))
        requests = prompt = completion = cost = 0.0
        for times, shown, model in parts:
            written = shown.completion + model.reasoning_tokens // 2
            usage = Usage(shown.prompt, written, batched=model.batch != "off")
            requests += times
            prompt += times * usage.prompt
            completion += times * usage.completion
            cost += times * prices_of(model).cost(usage)
        paced = paced_tokens(request, recipe.model) * (plans + tests)
        return Figures(
            requests,
            prompt,
            completion,
            cost,
            paced,
            _DRAWS,
            _DECLINES,
            task.accepted,
            task.drawings,
        )

    async def _first_request(self, document: Document) -> ChatRequest:
        async def stop(request: ChatRequest) -> Reply:
            raise _AskedError(request)

        try:
            await self._planner.plan(document, stop)
        except _AskedError as asked:
            return asked.request
        raise AssertionError("a plan takes a request")
