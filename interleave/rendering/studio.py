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
from interleave.rendering.faults import ImageError
from interleave.rendering.scenes import open_scenes
from interleave.storage.ledger import LEDGER_FILE, Ledger
from interleave.storage.stamps import code_stamp, stamp_of
from interleave.terminal.progress import RunProgress
from interleave.workers import WorkError, Workers, open_workers
from schemas.errors import InterleaveError
from schemas.models import Chat
from schemas.outcome import WAITING

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


@dataclass(frozen=True)
class Studio:
    settings: RenderSettings
    calls: Calls
    prompts: Prompts
    writer: Chat
    vision: Chat | None
    scenes: Chat | None
    workers: Workers
    threads: Executor
    stamp: str
    """Changes with anything that could change a verdict."""

    @property
    def judge(self) -> Chat | None:
        return self.vision if self.settings.judge else None

    @property
    def width(self) -> int:
        """Chains in hand at once: enough that the models and the workers all have work."""
        chats = self.writer, self.vision, self.scenes
        return sum(chat.concurrency for chat in chats if chat) + 3 * self.workers.size

    async def work(self, job: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        def run() -> T:
            return self.workers.run(self.settings.seconds, job, *arguments)

        try:
            return await asyncio.get_running_loop().run_in_executor(self.threads, run)
        except WorkError as error:
            raise ImageError(f"{WAITING}worker", f"the image {error}") from None


@asynccontextmanager
async def open_studio(recipe: Recipe, folder: Path, progress: RunProgress) -> AsyncIterator[Studio]:
    settings = recipe.render
    if settings.judge and not recipe.vision:
        raise InterleaveError("render.judge needs a [vision] model in the recipe")
    workers = open_workers(recipe.workers)
    async with AsyncExitStack() as stack:
        threads = ThreadPoolExecutor(workers.size)
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        ledger = stack.enter_context(closing(Ledger(folder / LEDGER_FILE)))
        calls = await stack.enter_async_context(aclosing(Calls(ledger, recipe.budget, folder)))
        writer = DrainingChat(calls.chat(recipe.model))
        vision = DrainingChat(calls.chat(recipe.vision)) if recipe.vision else None
        scenes = DrainingChat(open_scenes(settings.scenes, calls)) if settings.scenes else None
        await stack.enter_async_context(
            drained([writer, *filter(None, (vision, scenes))], progress)
        )
        stamp = stamp_of(
            code_stamp(),
            settings.model_dump(exclude={"scenes", "seconds"}),
            [chat and chat.identity for chat in (writer, vision, scenes)],
            recipe.model.reasoning_tokens,
            recipe.vision and recipe.vision.reasoning_tokens,
        )
        prompts = Prompts(settings.max_tokens)
        yield Studio(settings, calls, prompts, writer, vision, scenes, workers, threads, stamp)
