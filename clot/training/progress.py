"""Progress on standard error, and the loss plot."""

from datetime import timedelta
from math import isfinite
from pathlib import Path
from time import monotonic
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from rich.console import Console
from rich.progress import Progress
from transformers import TrainerCallback

from clot.training.record import PLOT_FILE
from schemas.errors import InterleaveError

_LOG_SECONDS = 30


class Watch(TrainerCallback):
    """A bar on a terminal; elsewhere a line now and then. It stops a run that has diverged."""

    def __init__(self, console: Console, out: Path) -> None:
        self.bar = Progress(console=console, transient=True, disable=not console.is_terminal)
        self._task = self.bar.add_task("Training")
        self._out = out
        self._logged = self._began = 0.0
        self._first = 0

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._logged = self._began = monotonic()
        self._first = state.global_step

    def on_log(self, args: Any, state: Any, control: Any, **more: Any) -> None:
        logs, step = more["logs"], state.global_step
        if "eval_loss" in logs:
            self.bar.console.out(f"Step {step}: validation loss {logs['eval_loss']:.4f}")
        if "loss" not in logs:
            return
        if not isfinite(logs["loss"] + logs["grad_norm"]):
            raise InterleaveError(f"training diverged at step {step}: lower learning_rate")
        line = f"Step {step}/{state.max_steps}: loss {logs['loss']:.4f}"
        self.bar.update(self._task, description=line, completed=step, total=state.max_steps)
        if self.bar.disable and monotonic() - self._logged > _LOG_SECONDS:
            self._logged = monotonic()
            left = (self._logged - self._began) / (step - self._first) * (state.max_steps - step)
            self.bar.console.out(f"{line}, {timedelta(seconds=round(left))} left")

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.is_world_process_zero:
            _plot(state.log_history, self._out / PLOT_FILE)

    on_train_end = on_save


def _plot(history: list[dict[str, float]], file: Path) -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for key, label, style in ("loss", "training", ".-"), ("eval_loss", "validation", "o-"):
        if points := [(row["step"], row[key]) for row in history if key in row]:
            axes.plot(*zip(*points, strict=True), style, label=label, linewidth=1, markersize=4)
    axes.set(xlabel="step", ylabel="loss (nats a token)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    figure.savefig(file, dpi=150)
