"""Writes to the ledger in groups, and keeps room on the disk for the replies in flight."""

import asyncio
import sqlite3
from pathlib import Path

from interleave.storage.ledger import Change, Ledger
from schemas.errors import InterleaveError

RESERVE_FILE = ".ledger-reserve"
_RESERVE_BYTES = 8 << 20


class Journal:
    def __init__(self, ledger: Ledger, folder: Path) -> None:
        self.ledger = ledger
        self._reserve = folder / RESERVE_FILE
        self._has_reserve = False
        self._changes: list[Change] = []
        self._written: asyncio.Event | None = None
        self._fault: OSError | sqlite3.Error | None = None

    def add(self, *changes: Change) -> None:
        self._changes += changes

    async def save(self) -> None:
        """One transaction for all that this turn of the loop adds."""
        if self._written is None:
            self._written = asyncio.Event()
            asyncio.get_running_loop().call_soon(self.flush)
        await self._written.wait()

    def flush(self) -> None:
        """A fault is left for `check` to raise, and what was not written is tried again."""
        if self._changes and not self._write() and self._has_reserve:
            self._free_reserve()
            self._write()
        if self._written:
            self._written.set()
            self._written = None

    def commit(self) -> None:
        self.flush()
        if self._changes:
            raise self._error()

    def check(self) -> None:
        """Raises unless it is safe to pay for a reply."""
        if not (self._has_reserve or self._fault):
            self._has_reserve = True
            try:
                self._reserve.write_bytes(bytes(_RESERVE_BYTES))
            except OSError as error:
                self._fault = error
                self._free_reserve()
        if self._fault:
            raise self._error()

    def close(self) -> None:
        self._free_reserve()
        self.commit()

    def _write(self) -> bool:
        try:
            self.ledger.write(self._changes)
        except sqlite3.Error as error:
            self._fault = error
            return False
        self._changes = []
        return True

    def _free_reserve(self) -> None:
        self._has_reserve = False
        self._reserve.unlink(missing_ok=True)

    def _error(self) -> InterleaveError:
        return InterleaveError(
            f"Replies cannot be stored: {self._fault}. Make room in {self.ledger.path.parent}, "
            "and run again to go on"
        )
