"""Makes many chains at once, and settles them in source order, so that timing decides nothing."""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from math import ceil

from interleave.concurrency import task_group
from interleave.publishing.rejections import Heirs
from interleave.running.planted_faults import PlantedFaults
from interleave.running.quotas import Quotas
from interleave.running.rows import Rows, Work
from interleave.running.screening import Admitted, Screen, Settling, unread
from interleave.running.spool import Spool
from interleave.running.stages import SETBACKS, Setback, Stages, set_back
from interleave.storage.source_images import keep_copies, shown_files
from interleave.terminal.progress import RunProgress
from interleave.writing import variants
from interleave.writing.triage import GROUP
from schemas.errors import PostponedError
from schemas.models import Reply
from schemas.outcome import Outcome
from sources.pieces import Packed

# Documents that may wait, beyond those that keep the model busy.
_BACKLOG = 256
_CHAIN_TOKENS = 1000
_LONGEST_WINDOW = 500
# Under a quota, a batch triages this many documents for each chain wanted, or it takes many rounds.
_TRIAGED_AHEAD = 8
_ROWS_A_FORECAST = 50


@dataclass
class Scheduler:
    documents: Spool
    screen: Screen
    stages: Stages
    quotas: Quotas
    rows: Rows
    heirs: Heirs
    planted: PlantedFaults
    progress: RunProgress
    _places: int = 0
    _has_waiting: bool = False
    _has_forecast: bool = False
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
        window: list[Work | Outcome] = []
        source, unsorted = "", 0
        async for item in self.documents:
            if item.source != source:
                await self._start(window, source)
                window, source, unsorted = [], item.source, 0
            if window or await self.quotas.needs_more(source):
                if isinstance(item, Packed):
                    window.append(self.rows.work(item, self.screen))
                else:
                    window.append(unread(item))
                unsorted += _is_triaged(window[-1])
                if unsorted in (0, GROUP) or len(window) == _LONGEST_WINDOW:
                    await self._start(window, source)
                    window, unsorted = [], 0
        await self._start(window, source)

    async def _feed_variants(self, ahead: int) -> None:
        seeds, posing = iter(self._seeds), deque[asyncio.Task[list[Admitted | Outcome]]]()
        quotas = self.stages.recipe.quotas
        in_tokens = ceil(quotas.tokens.get(variants.SOURCE, 0) / _CHAIN_TOKENS)
        if quota := quotas.of(variants.SOURCE) or in_tokens:  # What is posed ahead is paid.
            ahead = min(ahead, 1 + quota // (10 * max(1, self.stages.recipe.variants.per_chain)))
        while await self.quotas.needs_more(variants.SOURCE):
            for place in islice(seeds, ahead - len(posing)):
                posing.append(self._group.create_task(self.stages.pose(self.rows.at(place))))
            if not posing:
                return
            await self._start(list(map(self._screened, await posing.popleft())), variants.SOURCE)

    def _screened(self, posed: Admitted | Outcome) -> Work | Outcome:
        if isinstance(posed, Outcome):
            return posed
        return self.rows.work(Packed.of(posed.document), self.screen, posed.replies)

    async def _start(self, window: Sequence[Work | Outcome], source: str) -> None:
        unsorted = [each for each in window if isinstance(each, Work) and _is_triaged(each)]
        # Triage gives some an ending, so who takes part is noted first.
        turns = {id(each): turn for turn, each in enumerate(unsorted)}
        triage = self._group.create_task(self._triage(unsorted)) if unsorted else None
        for work in window:
            if not await self.quotas.needs_more(source):
                return
            place, self._places = self._places, self._places + 1
            if isinstance(work, Outcome):
                self._put(place, work)
                if work.is_waiting:  # A variant that is not posed yet keeps its room.
                    self.quotas.start(source)
                    self.quotas.end(source, counts=True)
                continue
            if (turn := turns.get(id(work))) is None and work.ending:
                await self._row(place, work)
                continue
            self.quotas.start(source)
            self._unsettled.append(place)
            if turn is None and (reused := self._reuse(place, work)):
                self._finish(place, reused)
                continue
            await self._room.acquire()
            making = self._make(place, work, None if turn is None else triage, turn or 0)
            self._group.create_task(making).add_done_callback(lambda _: self._room.release())
            await asyncio.sleep(0)  # Lets replies in, and this request out.

    async def _triage(self, works: Sequence[Work]) -> Setback | None:
        new = [each.document for each in works if not each.share]
        try:
            sorted_now = iter(await self.stages.sort(new) if new else ())
        except SETBACKS as error:
            return error
        shares = [
            Reply.model_validate_json(x.share) if x.share else next(sorted_now) for x in works
        ]
        endings = self.stages.passed_over([each.packed.id for each in works], shares)
        for work, share, ending in zip(works, shares, endings, strict=True):
            work.replies, work.ending = (share,), ending
            # One that took nothing stands in for a failed request, which may pass next time.
            work.share = share.model_dump_json() if share.prompt_tokens else ""
        return None

    async def _make(
        self, place: int, work: Work, triage: Awaitable[Setback | None] | None, turn: int
    ) -> None:
        if triage and (error := await triage):
            made = self._put(place, set_back(Outcome.of(work.document), error), work)
            self._finish(place, made, keeps_room=not turn % _TRIAGED_AHEAD)
        else:
            self._finish(place, await self._row(place, work))

    async def _row(self, place: int, work: Work) -> Settling:
        if reused := self._reuse(place, work):
            return reused
        if work.ending:
            ended = Outcome.of(work.document).charged(work.replies).ended_by(*work.ending)
            return self._put(place, ended, work)
        made = await self.stages.make(Admitted(work.document, work.replies))
        work.has_paid = self.stages.has_paid(work.document)
        if made.status == "accepted" and shown_files(made):
            await asyncio.to_thread(keep_copies, self.stages.ledger.path.parent, made)
        return self._put(place, made, work)

    def _finish(self, place: int, made: Settling, keeps_room: bool = True) -> None:
        self._made[place] = made.status == "accepted" or made.is_waiting
        if made.status != "accepted":
            # One that waits for a batch or for money keeps its room in the quota.
            self.quotas.end(made.source, counts=made.is_waiting and keeps_room)
        while self._unsettled and self._unsettled[0] in self._made:
            if self._made.pop(first := self._unsettled.popleft()):
                self._settle(first, made if first == place else self.rows.settling(first))

    def _settle(self, place: int, made: Settling) -> None:
        if made.is_waiting:
            self._has_waiting = True
            # It keeps its turn, so that a later round tests no others.
            self.planted.chooses(made.id, made.source)
            return
        if ruling := self.screen.settle(made):
            made = self._amend(place, ruling.applied(self.rows.at(place)))
        is_kept, outcome = made.status == "accepted", partial(self.rows.at, place)
        if is_kept and made.is_judged:
            if made.is_seed and self.stages.recipe.variants.per_chain:
                self._seeds.append(place)
            if self.planted.chooses(made.id, made.source):
                self._group.create_task(self._test_critic(place, outcome()))
        counts = is_kept and not self.heirs.is_spurned(made.id, made.text_hash, outcome)
        self.quotas.end(made.source, counts, made.tokens)

    async def _test_critic(self, place: int, made: Outcome) -> None:
        try:
            tested = await self.stages.test_critic(made)
        except PostponedError as error:
            self.planted.waiting.append(str(error))
        else:
            self._amend(place, tested)
            self.planted.record(tested)

    def _put(self, place: int, made: Outcome, work: Work | None = None) -> Settling:
        self.rows.put(place, made, settling := self.screen.settling(made), work)
        self._show(settling)
        return settling

    def _reuse(self, place: int, work: Work) -> Settling | None:
        if settling := self.rows.reuse(place, work):
            self._show(settling)
        return settling

    def _amend(self, place: int, made: Outcome) -> Settling:
        self.rows.amend(place, made, settling := self.screen.settling(made))
        return settling

    def _show(self, made: Settling) -> None:
        self._done[made.source] += 1
        total = None
        is_due = not self._has_forecast or self._done[made.source] % _ROWS_A_FORECAST == 1
        if self.documents.is_counted and is_due:
            self._has_forecast = True
            total = self.quotas.expected({**self.documents.counts}, self._done)
            total += len(self._seeds) * self.stages.recipe.variants.per_chain
        shown = Outcome(id="", source="", status=made.status, prompt_tokens=made.paid_tokens)
        self.progress.advance(shown, total)


def _is_triaged(work: Work | Outcome) -> bool:
    return isinstance(work, Work) and work.screened.is_triaged and not work.ending
