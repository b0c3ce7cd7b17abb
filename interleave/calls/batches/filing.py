"""Takes a batch's results into the ledger. Stopping at any point loses and repeats nothing."""

from pathlib import Path
from typing import NamedTuple

from interleave.calls.account import Account, Tariff
from interleave.calls.batches.queue import Batch, Queue, Queued, Setback
from interleave.calls.batches.results import read_results
from interleave.calls.keys import EMPTY, Keys, is_empty
from interleave.models.server.endpoint import Endpoint, one_line
from interleave.models.server.faults import (
    ABOUT_THE_REQUEST,
    Fault,
    Response,
    classify,
    detail,
    may_be_billed,
)
from interleave.models.server.replies import read_reply
from interleave.models.server.wire import FILTERED, Wire, cut_prompt, looser
from interleave.models.settings import ModelSettings
from schemas.models import Reply

FINAL = 1 << 30
"""As a count of tries: the request is not sent again in this run."""
_LINES_IN_A_TRANSACTION = 500


class Filed(NamedTuple):
    known: int
    unreadable: int


class Filer:
    def __init__(
        self,
        settings: ModelSettings,
        wire: Wire,
        tariff: Tariff,
        account: Account,
        queue: Queue,
        endpoint: Endpoint | None,
    ) -> None:
        self._wire, self._tariff, self._account, self._queue = wire, tariff, account, queue
        self._settings, self._endpoint = settings, endpoint
        self.has_loosened = False
        """In this round, whose lines all asked for their schemas in the same way."""
        self.quota: str | None = None
        """What the server said, if a request found the credit used up."""

    def file(self, batch: Batch, path: Path, is_last_try: bool) -> Filed:
        """Replies first: where files were joined, a request may have failed and then succeeded."""
        known = unreadable = 0
        for replies in (True, False):
            uncommitted: set[Keys] = set()
            for result in read_results(path):
                unreadable += replies and not result
                if not result or (result.response.status == 200) != replies:
                    continue
                keys = Keys.named(result.custom_id)
                item = keys and self._queue.find(batch, keys, self._tariff)
                if item and item.keys not in uncommitted:
                    if not batch.file_id:
                        self._queue.record(batch := batch._replace(file_id=path.name))
                    self._take(batch, item, result.response, is_last_try)
                    known += 1
                    uncommitted.add(item.keys)
                if len(uncommitted) == _LINES_IN_A_TRANSACTION:
                    self._account.journal.commit()
                    uncommitted.clear()
            self._account.journal.commit()
        return Filed(known, unreadable)

    def close(self, batch: Batch, billed: bool, tries: int, reason: str) -> None:
        """Deals with the requests that got no result."""
        for item in self._queue.remaining(batch, self._tariff):
            self._fail(item, billed, tries, reason)
        self._queue.close(batch)

    def _take(self, batch: Batch, item: Queued, response: Response, is_last_try: bool) -> None:
        reply = read_reply(response.text, item.fewest) if response.status in (200, 400) else None
        fault = None if reply else classify(response)
        if fault is None or fault is Fault.FILTERED:
            self._store(item, reply or FILTERED)
            return
        reason = f"in batch {batch.name}, the server {fault.value}: {detail(response)}"
        final = fault in ABOUT_THE_REQUEST or fault is Fault.MODEL or is_last_try
        tries = 1 if self._adapt(fault) or not final else FINAL
        self._fail(item, may_be_billed(response), tries, reason, fault is Fault.TOO_LONG)
        if fault is Fault.QUOTA:
            self.quota = self._printable(reason)

    def _store(self, item: Queued, reply: Reply) -> None:
        reply = reply.model_copy(update={"batched": True})
        self._account.settle(item.held, reply)
        watch, key = self._account.watches[self._tariff.id], item.keys.finished
        watch.unread.add(key)
        if is_empty(reply):
            watch.read(key)
            self._account.stopped = self._account.stopped or watch.useless(key, EMPTY, keep=False)
            self._fail(item, True, FINAL, EMPTY)
            return
        self._account.journal.add(
            item.keys.entry_for_cut_prompt(reply, self._settings.context_tokens)
            if cut_prompt(reply, item.fewest)
            else item.keys.entry(reply)
        )
        self._queue.remove(item)

    def _adapt(self, fault: Fault) -> bool:
        if fault is not Fault.SCHEMA:
            return self._wire.adapt(fault)
        if not self.has_loosened and (way := looser(self._wire.dialect.format)):
            self._wire.loosen(way)
            self.has_loosened = True
        return self.has_loosened

    def _fail(
        self, item: Queued, billed: bool, tries: int, reason: str, too_long: bool = False
    ) -> None:
        if not billed:
            self._account.refund(item.held)
        self._queue.remove(item)
        self._queue.set_back(item.keys, Setback(tries, too_long, self._printable(reason)))

    def _printable(self, reason: str) -> str:
        return one_line(self._endpoint.redact(reason) if self._endpoint else reason)
