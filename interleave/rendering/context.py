"""The models and the workers that a render has at hand."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from interleave.calls import Calls
from interleave.calls.draining import DrainingChat, drained
from interleave.recipes.recipe import Recipe
from interleave.recipes.render import RenderSettings
from interleave.rendering.asking import Prompts
from interleave.rendering.faults import ImageError, asked
from interleave.rendering.scenes import open_scenes
from interleave.storage.ledger import LEDGER_FILE, Ledger
from interleave.storage.stamps import code_stamp, stamp_of
from interleave.terminal.progress import RunProgress
from interleave.workers import WorkError, Workers, open_workers
from schemas.errors import InterleaveError
from schemas.models import Chat, ChatRequest
from schemas.outcome import WAITING

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


@dataclass(frozen=True)
class RenderContext:
    recipe: Recipe
    calls: Calls
    prompts: Prompts
    model: Chat | None
    vision: Chat | None
    scenes: Chat | None
    workers: Workers
    threads: Executor
    stamp: str
    """Changes with anything that could change a verdict."""

    @property
    def settings(self) -> RenderSettings:
        return self.recipe.render

    def writer(self) -> Chat:
        if not self.model:
            reason = "it takes a model to draw, and none is named: render again with --model"
            raise ImageError(f"{WAITING}model", reason)
        return self.model

    async def viewer(self) -> Chat | None:
        """A model that can be shown a picture."""
        with asked():
            return self.vision or (self.model if await self.calls.sees(self.recipe.model) else None)

    def useless(self, chat: Chat, request: ChatRequest, why: str, keep: bool) -> None:
        settings = self.recipe.vision if chat is self.vision else None
        self.calls.useless(settings or self.recipe.model, request, why, keep)

    @property
    def judge(self) -> Chat | None:
        return (self.vision or self.model) if self.settings.judge else None

    @property
    def width(self) -> int:
        """Chains in hand at once: enough that the models and the workers all have work."""
        chats = self.model, self.vision, self.scenes
        return sum(chat.concurrency for chat in chats if chat) + 3 * self.workers.size

    async def work(self, job: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        def run() -> T:
            return self.workers.run(self.settings.seconds, job, *arguments)

        try:
            return await asyncio.get_running_loop().run_in_executor(self.threads, run)
        except WorkError as error:
            raise ImageError(f"{WAITING}worker", f"the image {error}") from None


@asynccontextmanager
async def open_context(
    recipe: Recipe, folder: Path, progress: RunProgress
) -> AsyncIterator[RenderContext]:
    settings = recipe.render
    if settings.judge and not (recipe.vision or recipe.model.is_named):
        raise InterleaveError("render.judge needs a [vision] model, or a [model] that sees")
    workers = open_workers(recipe.workers)
    async with AsyncExitStack() as stack:
        threads = ThreadPoolExecutor(workers.size)
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        ledger = stack.enter_context(closing(Ledger(folder / LEDGER_FILE)))
        calls = await stack.enter_async_context(aclosing(Calls(ledger, recipe.budget, folder)))
        writer = DrainingChat(calls.chat(recipe.model)) if recipe.model.is_named else None
        vision = DrainingChat(calls.chat(recipe.vision)) if recipe.vision else None
        scenes = DrainingChat(open_scenes(settings.scenes, calls)) if settings.scenes else None
        await stack.enter_async_context(
            drained([*filter(None, (writer, vision, scenes))], progress)
        )
        stamp = stamp_of(
            code_stamp(),
            settings.model_dump(exclude={"scenes", "seconds"}),
            [chat and chat.identity for chat in (writer, vision, scenes)],
            recipe.model.reasoning_tokens,
            recipe.model.sees,
            recipe.vision and recipe.vision.reasoning_tokens,
        )
        prompts = Prompts(settings.max_tokens)
        yield RenderContext(recipe, calls, prompts, writer, vision, scenes, workers, threads, stamp)
