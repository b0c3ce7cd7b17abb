"""The paid part of one document's way: its pictures, a plan, the gates, and the direct test."""

import asyncio
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

from gates.completeness import legibility
from gates.judge import Judge, rejection
from gates.pruning import prune
from interleave.gating.direct_test import direct_test, why_words_suffice
from interleave.models.tokens import CountTokens
from interleave.restructure.labels import label_figures
from interleave.restructure.planner import NoPlanError, Planner
from interleave.vision import hashed, look, verified
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document
from schemas.errors import PromptTooLongError, RequestError
from schemas.models import Ask, Chat, ChatRequest, Reply
from schemas.outcome import Outcome
from schemas.tagged import to_tagged


@dataclass(frozen=True)
class ChainMaker:
    chat: Chat
    planner: Planner
    judge: Judge
    direct_samples: int
    count_tokens: CountTokens
    gate_threads: Executor
    vision: Chat | None = None

    async def make(self, screened: Outcome) -> Outcome:
        assert screened.document, "screening keeps the document"
        replies: list[Reply] = []

        async def ask(chat: Chat, request: ChatRequest) -> Reply:
            replies.append(reply := await chat.complete(request))
            return reply

        try:
            needs_pixels = screened.document.is_narrative or self.vision
            check_figures = verified if needs_pixels else hashed
            document = await asyncio.to_thread(check_figures, screened.document)
            if self.vision:
                document = await look(document, partial(ask, self.vision))
            screened = screened.model_copy(update={"document": document})
            outcome = await self._make(screened, document, partial(ask, self.chat))
        except NoPlanError as error:
            outcome = screened.failed_by(f"model/{error.code}", str(error))
        except PromptTooLongError as error:
            outcome = screened.failed_by("model/too-long", str(error))
        except RequestError as error:
            outcome = screened.failed_by("model/request", str(error))
        return outcome.charged(replies)

    async def _make(self, screened: Outcome, document: Document, ask: Ask) -> Outcome:
        if not (readable := legibility(document)).passed:
            return screened.ended_by(readable)
        chain, verdicts = await self._judged(await self.planner.plan(document, ask), document)
        if self.direct_samples and not rejection(verdicts):
            tested = await direct_test(chain, document, ask, self.direct_samples)
            verdicts += tested
            if idle := [each.step for each in tested if not each.passed]:
                chain, again = await self._judged(await _in_words(chain, idle, ask), document)
                verdicts = [each for each in verdicts if each.step is not None]
                verdicts += [each for each in again if each not in verdicts]
        chain = label_figures(chain, document)
        outcome = screened.model_copy(update={"chain": chain, "verdicts": tuple(verdicts)})
        if failed := rejection(verdicts):
            return outcome.ended_by(failed)
        return outcome.model_copy(update={"tokens": self.count_tokens(to_tagged(chain.steps))})

    async def _judged(self, draft: Chain, document: Document) -> tuple[Chain, list[Verdict]]:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self.gate_threads, self.judge, draft, document)


async def _in_words(chain: Chain, idle: list[int | None], ask: Ask) -> Chain:
    """Each image that added nothing gives its place, and its id, to a decision not to draw."""
    steps: list[Step] = []
    for step in prune(chain, {step.id for step in chain.steps if step.needs in idle}).steps:
        if step.id in idle:
            reason = await why_words_suffice(steps, ask)
            step = Step(id=step.id, tag="DECISION", text=reason, author="model")
        steps.append(step)
    return chain.with_steps(steps)
