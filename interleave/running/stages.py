"""Opens the models and gates of a recipe, and takes one screened document through them."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path

from gates.gain.gate import InformationGain
from gates.judge import Judge
from interleave.calls import Calls
from interleave.calls.draining import DrainingChat, drained
from interleave.humour.safety import Safety
from interleave.models.server.scorer import ServerScorer
from interleave.models.settings import ServerSettings
from interleave.models.tokens import token_counter
from interleave.recipes.recipe import Recipe
from interleave.restructure.planner import Planner
from interleave.running.chain_maker import ChainMaker
from interleave.storage.ledger import LEDGER_FILE, Ledger, RecordedScorer
from interleave.storage.outcome_cache import OutcomeCache
from interleave.storage.stamps import code_stamp, path_stamp, stamp_of
from interleave.terminal.progress import RunProgress
from interleave.workers import open_workers
from schemas.errors import PostponedError, RequestError
from schemas.outcome import WAITING, Outcome


@dataclass(frozen=True)
class Stages:
    calls: Calls
    safety: Safety
    maker: ChainMaker
    cache: OutcomeCache

    async def make(self, screened: Outcome) -> Outcome:
        try:
            if (screened := await self.safety.screen(screened)).status != "accepted":
                return screened
            key = self.cache.key(screened)
            if not (made := self.cache.get(key, screened)):
                self.cache.put(key, screened, made := await self.maker.make(screened))
            return await self.safety.screen_chain(made)
        except RequestError as error:
            return screened.failed_by("model/request", str(error))
        except PostponedError as error:
            waiting = {"status": "skipped", "cause": WAITING + error.code, "reason": str(error)}
            return screened.model_copy(update=waiting)


@asynccontextmanager
async def open_stages(recipe: Recipe, folder: Path, progress: RunProgress) -> AsyncIterator[Stages]:
    """Whatever can be found wrong without a paid request raises here."""
    planner = Planner(recipe.plan, recipe.model.base_url)
    count_tokens = token_counter(recipe.shards.tokenizer)
    scorer, thread_count = open_workers(recipe.workers).scorer(recipe.scorer)
    threshold = recipe.gates.threshold(scorer.identity)
    await asyncio.to_thread(scorer.check)
    async with AsyncExitStack() as stack:
        ledger = stack.enter_context(closing(Ledger(folder / LEDGER_FILE)))
        calls = await stack.enter_async_context(aclosing(Calls(ledger, recipe.budget, folder)))
        chats = [DrainingChat(calls.chat(each)) for each in (recipe.model, recipe.vision) if each]
        settings = _judging_stamp(recipe, threshold, [chat.identity for chat in chats])
        cache = stack.enter_context(closing(OutcomeCache(folder, settings)))
        stack.callback((threads := ThreadPoolExecutor(thread_count)).shutdown, cancel_futures=True)
        if isinstance(scorer, ServerScorer):  # Else those threads would wait out an outage.
            stack.callback(scorer.give_up)
        gain = InformationGain(RecordedScorer(scorer, ledger), threshold)
        judge = Judge(gain, planner.examples, recipe.exercises.keep_unverified)
        chat, *vision = chats
        direct = recipe.gates.direct_test
        maker = ChainMaker(chat, planner, judge, direct, count_tokens, threads, *vision)
        async with drained(chats, progress):
            yield Stages(calls, Safety(recipe.safety, calls, folder), maker, cache)


def _judging_stamp(recipe: Recipe, threshold: float, models: list[str]) -> str:
    """How a server is reached changes no outcome."""
    reaching = set(ServerSettings.model_fields)
    served = (each for each in (recipe.model, recipe.vision, recipe.scorer) if each)
    return stamp_of(
        code_stamp(),
        models,
        [each.model_dump(exclude=reaching) for each in served],
        recipe.model_dump(include={"plan", "exercises", "gates"}),
        recipe.plan.prompts and path_stamp(recipe.plan.prompts),
        threshold,
        recipe.shards.tokenizer,
    )
