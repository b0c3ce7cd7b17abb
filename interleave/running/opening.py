"""Opens the models, ledger and cache that a recipe's stages need."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, closing
from pathlib import Path
from uuid import uuid4

from interleave.calls import Calls
from interleave.calls.draining import DrainingChat, drained
from interleave.humour.safety import Safety
from interleave.models.settings import ServerSettings
from interleave.models.tokens import token_counter
from interleave.recipes.recipe import Recipe
from interleave.running.printer import Printer
from interleave.running.stages import Stages, models_of
from interleave.storage.ledger import LEDGER_FILE, Ledger
from interleave.storage.outcome_cache import OutcomeCache
from interleave.storage.stamps import code_stamp, path_stamp, stamp_of
from interleave.terminal.progress import RunProgress
from interleave.writing.asking import Prompts
from schemas.errors import InterleaveError


@asynccontextmanager
async def open_stages(recipe: Recipe, folder: Path, progress: RunProgress) -> AsyncIterator[Stages]:
    """Whatever can be found wrong without a paid request raises here."""
    prompts, count_tokens = Prompts(recipe.writer.prompts), token_counter(recipe.shards.tokenizer)
    models = models_of(recipe)
    for name, is_set in (
        ("[critic]", recipe.critic),
        ("gates.direct_test", recipe.gates.direct_test),
        ("variants.per_chain", recipe.variants.per_chain),
        ("writer.reword_tasks", recipe.writer.reword_tasks),
    ):
        if is_set and not models:
            raise InterleaveError(f"{name} takes a model under [model], and none is named")
    async with AsyncExitStack() as stack:
        ledger = stack.enter_context(closing(Ledger(folder / LEDGER_FILE)))
        calls = await stack.enter_async_context(aclosing(Calls(ledger, recipe.budget, folder)))
        opened = {each: DrainingChat(calls.chat(each)) for each in models.values()}
        chats = {job: opened[each] for job, each in models.items()}
        printer = Printer(recipe, ledger, calls, stack)
        settings = _judging_stamp(recipe, [chat.identity for chat in opened.values()])
        cache = stack.enter_context(closing(OutcomeCache(folder, settings)))
        safety = Safety(recipe.safety, calls, folder, recipe.model, recipe.vision)
        room = asyncio.Semaphore(2 * sum(each.concurrency for each in {recipe.model, *opened}))
        async with drained([*opened.values()], progress):
            yield Stages(
                recipe, calls, chats, prompts, printer, safety, ledger, cache, count_tokens, room
            )


def _judging_stamp(recipe: Recipe, models: list[str]) -> str:
    """How a server is reached changes no outcome."""
    reaching = set(ServerSettings.model_fields)
    served = (each for each in (recipe.model, recipe.critic, recipe.vision, recipe.scorer) if each)
    files = recipe.writer.prompts, recipe.gates.calibration
    return stamp_of(
        code_stamp(),
        models,
        [each.model_dump(exclude=reaching) for each in served],
        recipe.model_dump(include={"writer", "exercises", "gates"}),
        [path_stamp(each) for each in files if each],
        recipe.shards.tokenizer_stamp(),
        recipe.gates.checks and uuid4(),  # A gate of the user's may read anything.
    )
