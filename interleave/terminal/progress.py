"""The progress display on standard error. Without a terminal, it prints a line now and then."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Event, Thread

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from schemas.outcome import Outcome

_LOG_SECONDS = 30


class RunProgress:
    def __init__(self, bar: Progress) -> None:
        self._bar = bar
        self._task = bar.add_task("Starting", total=None, counts="")
        self._counts = Counter[str]()

    def stage(self, name: str, total: int | None = None, restart: bool = False) -> None:
        if restart:
            self._counts.clear()
        self._bar.remove_task(self._task)
        self._task = self._bar.add_task(name, total=total, counts=self._summary())

    def say(self, message: str) -> None:
        self._bar.console.out(message, highlight=False)

    def reach(self, done: int, total: int) -> None:
        self._bar.update(self._task, completed=done - 1)
        self.advance(total=total)

    def advance(self, outcome: Outcome | None = None, total: int | None = None) -> None:
        if outcome:
            tokens = outcome.prompt_tokens + outcome.completion_tokens
            self._counts.update({outcome.status: 1, "tokens": tokens})
        self._bar.update(self._task, advance=1, total=total, counts=self._summary())

    def log(self, ended: Event) -> None:
        """By the clock, so that a slow model does not look like a hung command."""
        while not ended.wait(_LOG_SECONDS):
            for task in self._bar.tasks:
                done = f" {task.completed:,.0f}" if task.completed or task.total else ""
                total = f" of {task.total:,.0f}" if task.total else ""
                seconds = task.time_remaining
                left = f"{timedelta(seconds=seconds)} left" if seconds else ""
                parts = f"{task.description}{done}{total}", task.fields["counts"], left
                self.say(", ".join(filter(None, parts)))

    def _summary(self) -> str:
        names = "accepted", "rejected", "failed", "tokens"
        return ", ".join(f"{self._counts[name]:,} {name}" for name in names if self._counts)


@contextmanager
def run_progress(shown: bool) -> Iterator[RunProgress]:
    console = Console(stderr=True, quiet=not shown)
    with Progress(
        TextColumn("{task.description}"),
        BarColumn(bar_width=12),
        MofNCompleteColumn(),
        TextColumn("{task.fields[counts]}"),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not (shown and console.is_terminal),
        speed_estimate_period=600,
    ) as bar:
        progress, ended = RunProgress(bar), Event()
        if shown and not console.is_terminal:
            Thread(target=progress.log, args=[ended], daemon=True).start()
        try:
            yield progress
        finally:
            ended.set()
