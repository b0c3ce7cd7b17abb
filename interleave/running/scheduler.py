"""Makes many chains at once, and settles them in source order, so that timing decides nothing."""

import asyncio
from collections import Counter, deque
from collections.abc import Collection
from dataclasses import dataclass, field

from interleave.concurrency import task_group
from interleave.running.quotas import Quotas
from interleave.running.screening import Screen
from interleave.running.spool import Spool
from interleave.running.stages import Stages
from interleave.storage.corpus import Corpus
from interleave.terminal.progress import RunProgress
from schemas.outcome import Outcome
from schemas.tagged import text_hash

# Documents that may wait for the gates, beyond those that keep the model busy.
_BACKLOG = 256


@dataclass
class Conveyor:
    documents: Spool
    screen: Screen
    stages: Stages
    quotas: Quotas
    corpus: Corpus
    rejected_texts: Collection[str]
    progress: RunProgress
    _done: Counter[str] = field(default_factory=Counter)
    _unsettled: deque[int] = field(default_factory=deque)
    _made: dict[int, bool] = field(default_factory=dict)
    """Whether each finished but unsettled document has a chain. The chain waits on the disk."""

    async def run(self) -> None:
        async with task_group() as group:
            await self._feed(group)

    async def _feed(self, group: asyncio.TaskGroup) -> None:
        room = asyncio.Semaphore(2 * self.stages.maker.chat.concurrency + _BACKLOG)
        place = 0
        async for item in self.documents:
            if await self.quotas.needs_more(item.source):
                outcome = self.screen.before_model(item)
                if outcome.status == "accepted":
                    await room.acquire()
                    self.quotas.start(item.source)
                    self._unsettled.append(place)
                    making = group.create_task(self._make(place, outcome))
                    making.add_done_callback(lambda _: room.release())
                else:
                    self._record(place, outcome)
                place += 1
            await asyncio.sleep(0)  # Lets replies and Ctrl-C in.

    async def _make(self, place: int, screened: Outcome) -> None:
        self._record(place, made := await self.stages.make(screened))
        self._made[place] = made.status == "accepted"
        if not self._made[place]:
            # One that waits for a batch or for money keeps its room in the quota.
            self.quotas.end(made.source, counts=made.is_waiting)
        while self._unsettled and self._unsettled[0] in self._made:
            if self._made.pop(first := self._unsettled.popleft()):
                self._settle(first, made if first == place else self.corpus.at(first))

    def _settle(self, place: int, made: Outcome) -> None:
        assert made.chain, "an accepted outcome has a chain"
        if (settled := self.screen.after_model(made)).status != "accepted":
            self.corpus.put(place, settled)
        spurned = self.rejected_texts and text_hash(made.chain.steps) in self.rejected_texts
        self.quotas.end(made.source, counts=settled.status == "accepted" and not spurned)

    def _record(self, place: int, outcome: Outcome) -> None:
        self.corpus.put(place, outcome)
        self._done[outcome.source] += 1
        total = None
        if self.documents.is_complete:
            read = self.documents.counts.items()
            total = sum(self.quotas.expected(name, count, self._done[name]) for name, count in read)
        self.progress.advance(outcome, total)
