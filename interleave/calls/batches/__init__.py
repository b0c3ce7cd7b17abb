"""One model's batches: queued by `complete`, then sent and collected by `Calls.next_round`."""

import asyncio
import logging
from collections.abc import Callable
from math import inf

from interleave.calls.account import Account
from interleave.calls.batches.drafts import Drafts
from interleave.calls.batches.filing import FINAL, Filer
from interleave.calls.batches.queue import Batch, Queue, Queued
from interleave.calls.batches.remote import GoneError, Job, Remote
from interleave.calls.keys import Keys
from interleave.calls.prices import Usage
from interleave.models.server.client import backoff
from interleave.models.server.sizes import fewest_prompt_tokens
from interleave.models.server.wire import Wire
from interleave.models.settings import ModelSettings
from schemas.errors import InterleaveError, PostponedError, PromptTooLongError, RequestError
from schemas.models import ChatRequest

Show = Callable[[int, int], None]

_log = logging.getLogger(__name__)


class Batches:
    def __init__(self, settings: ModelSettings, wire: Wire, account: Account, queue: Queue) -> None:
        self._settings, self._account, self._queue = settings, account, queue
        self.wire = wire
        self.tariff = account.tariff(self.wire.identity, settings)
        self._remote = Remote(settings, settings.base_url) if settings.base_url else None
        endpoint = self._remote.endpoint if self._remote else None
        self._filer = Filer(settings, wire, self.tariff, account, queue, endpoint)
        self._drafts = Drafts(queue, self.wire.identity)
        account.open_batches.update(batch.name for batch in queue.sent(self.wire.identity))
        self._in_round = 0
        self._most_in_round = inf

    async def intercept(self, request: ChatRequest, keys: Keys, worst: Callable[[], Usage]) -> None:
        """Raises, unless the request is to be sent by itself."""
        if self._account.open_batches and (batch := self._queue.batch_of(keys)):
            raise self._postponed(batch)
        if self._settings.batch == "off":
            return
        setback = self._queue.setback(keys)
        if setback and setback.tries > self._settings.retries:
            raise (PromptTooLongError if setback.too_long else RequestError)(setback.reason)
        self.wire.check_fit(request, fewest := fewest_prompt_tokens(request))
        if self._in_round >= self._most_in_round:
            raise PostponedError("batch", "the server's queue of batches is full")
        held = await self._account.hold(self.tariff, worst()._replace(batched=True))
        try:
            batch = self._drafts.add(Queued(keys, fewest, held), self.wire.body(request))
        except BaseException:
            self._account.refund(held)
            raise
        self._in_round += 1
        await self._account.journal.save()
        raise self._postponed(batch)

    async def send(self) -> None:
        for draft in self._drafts.take():
            batch = draft._replace(route=self._settings.batch)
            file = self._queue.requests_file(draft).replace(self._queue.requests_file(batch))
            if batch.route == "api" and self._remote:
                # Recorded first, so that after a kill the batch can be found by its file.
                self._queue.record(batch := batch._replace(file_id=await self._remote.upload(file)))
                batch = batch._replace(batch_id=await self._remote.create(batch))
            self._queue.record(batch)

    async def collect(self, show: Show) -> bool:
        """True if a batch has ended, so that its requests have replies or can be queued again."""
        written = self._sent("files")
        waiting = [batch for batch in written if not self._collect_file(batch)]
        news = len(waiting) < len(written)
        if self._remote and (jobs := self._sent("api")):
            await self._await_jobs(self._remote, jobs, show)
            news = True
        self._in_round, self._filer.has_loosened = 0, False
        if self._filer.quota:
            raise InterleaveError(self._filer.quota)
        if not news:
            for batch in waiting:
                _log.warning("%s", self._instructions(batch))
        return news

    async def aclose(self) -> None:
        self._drafts.take()
        if self._remote:
            await self._remote.endpoint.aclose()

    def _sent(self, route: str) -> list[Batch]:
        return [batch for batch in self._queue.sent(self.wire.identity) if batch.route == route]

    def _collect_file(self, batch: Batch) -> bool:
        results = self._queue.results_file(batch)
        if results.exists():
            size = self._queue.size(batch)
            # Each round of files is a new process, whose count of tries would start anew.
            filed = self._filer.file(batch, results, is_last_try=True)
            if size and not filed.known and not batch.file_id:
                raise InterleaveError(
                    f"{results} holds no result for {self._queue.requests_file(batch).name}: "
                    "each line must be a JSON object with a custom_id of that file and a "
                    "response whose status_code is an integer. Replace it or delete it"
                )
            if missing := size - filed.known:
                _log.warning(
                    f"{results} lacks {missing:,} of {size:,} results, which are asked for again; "
                    f"{filed.unreadable:,} of its lines cannot be read"
                )
            self._filer.close(batch, billed=True, tries=0, reason="")
        elif not self._queue.requests_file(batch).exists():
            self._filer.close(batch, billed=False, tries=0, reason="")
        else:
            return False
        return True

    async def _await_jobs(self, remote: Remote, batches: list[Batch], show: Show) -> None:
        sizes = {batch.name: self._queue.size(batch) for batch in batches}
        done, total, polls = dict.fromkeys(sizes, 0), sum(sizes.values()), 0
        while True:
            for batch in batches:
                job = await self._poll(remote, batch, total)
                done[batch.name] = job.done if job else sizes[batch.name]
                show(sum(done.values()), total)
            if not (batches := self._sent("api")):
                return
            await asyncio.sleep(backoff(polls))
            polls += 1

    async def _poll(self, remote: Remote, batch: Batch, in_round: int) -> Job | None:
        """The job, while it runs."""
        if not batch.batch_id:
            batch = batch._replace(batch_id=await remote.find(batch))
            self._queue.record(batch)
        if not batch.batch_id:
            self._filer.close(batch, billed=False, tries=0, reason="")
            return None
        scratch = self._queue.folder / f"{batch.name}.download.partial"
        try:
            if not (job := await remote.job(batch.batch_id)).has_ended:
                return job
            for file_id in filter(None, (job.output_file_id, job.error_file_id)):
                await remote.download(file_id, scratch)
                self._filer.file(batch, scratch, is_last_try=job.status == "cancelled")
        except GoneError as error:
            if (file := self._queue.requests_file(batch)).exists():
                raise InterleaveError(
                    f"{error}. Use the server and key that {batch.batch_id} was submitted with, "
                    f"or delete {file} to give it up"
                ) from None
            self._filer.close(batch, billed=True, tries=0, reason="")
            return None
        finally:
            scratch.unlink(missing_ok=True)
        self._end(remote, batch, job, in_round)
        return None

    def _end(self, remote: Remote, batch: Batch, job: Job, in_round: int) -> None:
        if job.status != "failed":
            # Someone chose to cancel it, so only another run sends its requests again.
            tries = FINAL if job.status == "cancelled" else 1
            reason = f"batch {job.id} ended as {job.status} without its result"
            self._filer.close(batch, job.status == "completed", tries, reason)
            return
        self._filer.close(batch, billed=False, tries=0, reason="")
        if job.problem.code != "token_limit_exceeded" or in_round == 1:
            why = job.problem.message or "it gave no reason"
            raise InterleaveError(remote.endpoint.about(f"refused batch {job.id}: {why}"))
        self._most_in_round = in_round // 2

    def _postponed(self, batch: Batch) -> PostponedError:
        if "files" in (batch.route, self._settings.batch) and batch.route != "api":
            return PostponedError("batch", self._instructions(batch._replace(route="files")))
        return PostponedError("batch", f"it waits in batch {batch.batch_id or batch.name}")

    def _instructions(self, batch: Batch) -> str:
        requests, results = self._queue.requests_file(batch), self._queue.results_file(batch)
        return (
            f"Requests wait in {requests}. Give that file to an engine (vllm run-batch -i REQUESTS "
            f"-o RESULTS --model {self._settings.name}), save the results as {results}, "
            "and run this command again"
        )
