"""Makes many chains at once, and settles them in source order, so that timing decides nothing."""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import ceil

from interleave.concurrency import task_group
from interleave.publishing.rejections import Heirs
from interleave.running.planted_faults import PlantedFaults
from interleave.running.quotas import Quotas
from interleave.running.screening import Admitted, Screen
from interleave.running.spool import Spool
from interleave.running.stages import Stages
from interleave.storage.corpus import Corpus
from interleave.storage.source_images import keep_copies, shown_files
from interleave.terminal.progress import RunProgress
from interleave.writing import variants
from interleave.writing.triage import GROUP
from schemas.errors import PostponedError
from schemas.outcome import Outcome

# Documents that may wait, beyond those that keep the model busy.
_BACKLOG = 256
_CHAIN_TOKENS = 1000
_LONGEST_WINDOW = 500
# Under a quota, a batch triages this many documents for each chain wanted, or it takes many rounds.
_TRIAGED_AHEAD = 8


@dataclass
class Scheduler:
    documents: Spool
    screen: Screen
    stages: Stages
    quotas: Quotas
    corpus: Corpus
    heirs: Heirs
    planted: PlantedFaults
    progress: RunProgress
    _places: int = 0
    _has_waiting: bool = False
    _seeds: list[int] = field(default_factory=list)
    _done: Counter[str] = field(default_factory=Counter)
    _unsettled: deque[int] = field(default_factory=deque)
    _made: dict[int, bool] = field(default_factory=dict)
    """Whether each finished but unsettled document has, or waits for, a chain. It is on disk."""

    async def run(self) -> None:
        busy = sum(chat.concurrency for chat in self.stages.chats.values())
        self._room = asyncio.Semaphore(2 * busy + _BACKLOG)
        async with task_group() as self._group:
            await self._feed()
        # Under a quota, which seeds are needed is known only once no earlier one waits.
        if not (self._has_waiting and self.stages.recipe.quotas.caps(variants.SOURCE)):
            async with task_group() as self._group:
                await self._feed_variants(ahead=busy)

    async def _feed(self) -> None:
        """Documents start a window at a time, so that one request can triage them all."""
        window: list[Admitted | Outcome] = []
        source, unsorted = "", 0
        async for item in self.documents:
            if item.source != source:
                await self._start(window, source)
                window, source, unsorted = [], item.source, 0
            if window or await self.quotas.needs_more(source):
                window.append(screened := self.screen.before_model(item))
                unsorted += self._is_triaged(screened)
                if unsorted in (0, GROUP) or len(window) == _LONGEST_WINDOW:
                    await self._start(window, source)
                    window, unsorted = [], 0
            await asyncio.sleep(0)  # Lets replies and Ctrl-C in.
        await self._start(window, source)

    async def _feed_variants(self, ahead: int) -> None:
        seeds, posing = iter(self._seeds), deque[asyncio.Task[list[Admitted | Outcome]]]()
        quotas = self.stages.recipe.quotas
        in_tokens = ceil(quotas.tokens.get(variants.SOURCE, 0) / _CHAIN_TOKENS)
        if quota := quotas.of(variants.SOURCE) or in_tokens:  # What is posed ahead is paid.
            ahead = min(ahead, 1 + quota // (10 * max(1, self.stages.recipe.variants.per_chain)))
        while await self.quotas.needs_more(variants.SOURCE):
            for place in islice(seeds, ahead - len(posing)):
                posing.append(self._group.create_task(self.stages.pose(self.corpus.at(place))))
            if not posing:
                return
            await self._start(list(map(self._screened, await posing.popleft())), variants.SOURCE)

    def _screened(self, posed: Admitted | Outcome) -> Admitted | Outcome:
        if isinstance(posed, Outcome):
            return posed
        screened = self.screen.before_model(posed.document)
        return screened.charged(posed.replies) if isinstance(screened, Outcome) else posed

    def _is_triaged(self, screened: Admitted | Outcome) -> bool:
        return isinstance(screened, Admitted) and self.stages.is_triaged(screened.document)

    async def _start(self, window: Sequence[Admitted | Outcome], source: str) -> None:
        unsorted = [each.document for each in window if each.document and self._is_triaged(each)]
        triage = self._group.create_task(self.stages.triage(unsorted)) if unsorted else None
        turn = 0
        for screened in window:
            if not await self.quotas.needs_more(source):
                return
            place, self._places = self._places, self._places + 1
            if isinstance(screened, Outcome):
                self._record(place, screened)
                if screened.is_waiting:  # A variant that is not posed yet keeps its room.
                    self.quotas.start(source)
                    self.quotas.end(source, counts=True)
                continue
            await self._room.acquire()
            self.quotas.start(source)
            self._unsettled.append(place)
            sorting = triage if self._is_triaged(screened) else None
            making = self._group.create_task(self._make(place, screened, sorting, turn))
            making.add_done_callback(lambda _: self._room.release())
            turn += bool(sorting)

    async def _make(
        self,
        place: int,
        admitted: Admitted,
        triage: Awaitable[list[Admitted | Outcome]] | None,
        turn: int,
    ) -> None:
        sent = (await triage)[turn] if triage else admitted
        made = await self.stages.make(sent) if isinstance(sent, Admitted) else sent
        if made.status == "accepted" and shown_files(made):
            await asyncio.to_thread(keep_copies, self.stages.ledger.path.parent, made)
        self._record(place, made)
        self._made[place] = made.status == "accepted" or made.is_waiting
        if made.status != "accepted":
            # One that waits for a batch or for money keeps its room in the quota.
            keeps_room = isinstance(sent, Admitted) or not turn % _TRIAGED_AHEAD
            self.quotas.end(made.source, counts=made.is_waiting and keeps_room)
        while self._unsettled and self._unsettled[0] in self._made:
            if self._made.pop(first := self._unsettled.popleft()):
                self._settle(first, made if first == place else self.corpus.at(first))

    def _settle(self, place: int, made: Outcome) -> None:
        if made.is_waiting:
            self._has_waiting = True
            self.planted.chooses(made)  # It keeps its turn, so that a later round tests no others.
            return
        if (settled := self.screen.after_model(made)) is not made:
            self.corpus.put(place, settled)
        is_kept = settled.status == "accepted"
        is_judged = is_kept and made.judged_by == "critic"
        if is_judged and self.stages.recipe.variants.per_chain and variants.is_seed(settled):
            self._seeds.append(place)
        if is_judged and self.planted.chooses(made):
            self._group.create_task(self._test_critic(place, settled))
        counts = is_kept and not self.heirs.is_spurned(settled)
        self.quotas.end(made.source, counts, settled.tokens)

    async def _test_critic(self, place: int, made: Outcome) -> None:
        try:
            tested = await self.stages.test_critic(made)
        except PostponedError as error:
            self.planted.waiting.append(str(error))
        else:
            self.corpus.put(place, tested)
            self.planted.record(tested)

    def _record(self, place: int, outcome: Outcome) -> None:
        self.corpus.put(place, outcome)
        self._done[outcome.source] += 1
        total = None
        if self.documents.is_complete:
            read = self.documents.counts.items()
            total = sum(self.quotas.expected(name, count, self._done[name]) for name, count in read)
            total += len(self._seeds) * self.stages.recipe.variants.per_chain
        self.progress.advance(outcome, total)
