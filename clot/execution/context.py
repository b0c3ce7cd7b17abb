"""What every stage works with: its folder, its processes, and its progress on standard error."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from time import monotonic
from typing import TypeVar

from pydantic import BaseModel
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from clot.execution.processes import Processes
from clot.model import RuntimeSettings

_LOG_SECONDS = 30

Item = TypeVar("Item")


class StageContext:
    def __init__(self, out: Path | None, runtime: RuntimeSettings, progress: bool) -> None:
        """Without `out`, nothing is kept."""
        self.out, self.runtime, self.progress = out, runtime, progress
        self.processes = Processes(runtime.device)
        quiet = not (progress and self.processes.first)
        self._console = Console(stderr=True, quiet=quiet, highlight=False)

    def say(self, line: str) -> None:
        self._console.out(line)

    def write_rows(self, file: Path, rows: Iterable[BaseModel]) -> None:
        self.processes.write(file, (row.model_dump_json() for row in rows))

    def batches(self, items: Sequence[Item], size: int, label: str) -> Iterator[Sequence[Item]]:
        """Shows a bar on a terminal; elsewhere a line now and then."""
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        hidden = not (items and self._console.is_terminal)
        began = logged = monotonic()
        with Progress(*columns, console=self._console, transient=True, disable=hidden) as bar:
            task = bar.add_task(label, total=len(items))
            for start in range(0, len(items), size):
                yield items[start : start + size]
                done = min(start + size, len(items))
                bar.update(task, completed=done)
                if hidden and monotonic() - logged > _LOG_SECONDS:
                    logged = monotonic()
                    left = timedelta(seconds=round((logged - began) / done * (len(items) - done)))
                    self.say(f"{label} {done:,}/{len(items):,}, {left} left")
