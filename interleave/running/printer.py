"""A run with no model: each document as printed, through the exact checks and the score."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AsyncExitStack

from gates.completeness import legibility
from gates.gain.gate import InformationGain
from gates.judge import exact_checks, faults
from gates.quoting import real_figures
from gates.structure import interleaved
from gates.verdicts import Gate
from interleave.calls import Calls
from interleave.models.server.scorer import ServerScorer
from interleave.recipes.recipe import Recipe
from interleave.storage.ledger import Ledger, RecordedScorer
from interleave.vision import hashed, look, verified
from interleave.workers import open_workers
from interleave.writing.asking import noted
from interleave.writing.chains import Attempts
from interleave.writing.printed import printed_chain
from schemas.document import Document
from schemas.models import Reply
from schemas.outcome import Outcome


class Printer:
    """Opens the scorer when the first chain needs it, so that no other run loads one."""

    def __init__(self, recipe: Recipe, ledger: Ledger, calls: Calls, stack: AsyncExitStack) -> None:
        self._recipe, self._ledger, self._calls, self._stack = recipe, ledger, calls, stack
        self._opening = asyncio.Lock()
        self._scoring: tuple[InformationGain, Executor] | None = None

    async def judged(
        self, document: Document, own_gates: Sequence[Gate]
    ) -> tuple[Outcome, Attempts]:
        vision = self._recipe.vision
        replies: list[Reply] = []
        needs_pixels = document.is_narrative or vision
        document = await asyncio.to_thread(verified if needs_pixels else hashed, document)
        if vision:
            document = await look(
                document, noted(self._calls.chat(vision).complete, replies), describes=True
            )
        outcome = Outcome.of(document).charged(replies)
        if not (legible := legibility(document, sees=False)).passed:
            return outcome, Attempts(verdicts=(legible,))
        chain = printed_chain(document)
        verdicts = exact_checks(chain, document, (real_figures, interleaved, *own_gates))
        if not faults(verdicts):
            gain, threads = await self._gain()
            loop = asyncio.get_running_loop()
            verdicts += await loop.run_in_executor(threads, lambda: [*gain(chain, document)])
        return outcome, Attempts(chain, tuple(verdicts))

    async def _gain(self) -> tuple[InformationGain, Executor]:
        async with self._opening:
            if not self._scoring:
                scorer, count = open_workers(self._recipe.workers).scorer(self._recipe.scorer)
                threshold = self._recipe.gates.threshold(scorer.identity)
                await asyncio.to_thread(scorer.check)
                threads = ThreadPoolExecutor(count)
                self._stack.callback(threads.shutdown, cancel_futures=True)
                if isinstance(scorer, ServerScorer):  # Else those threads would wait out an outage.
                    self._stack.callback(scorer.give_up)
                gain = InformationGain(RecordedScorer(scorer, self._ledger), threshold)
                self._scoring = gain, threads
        return self._scoring
