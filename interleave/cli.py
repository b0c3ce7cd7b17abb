"""The command line."""

import sqlite3
import sys
from io import TextIOWrapper
from typing import Annotated

import typer

import interleave
from interleave.commands import (
    clot,
    clot_training,
    estimating,
    evaluating,
    exporting,
    gating,
    making,
    reading,
    rendering,
    reviewing,
    starting,
)
from schemas.errors import InterleaveError, printable

app = typer.Typer(
    help=interleave.__doc__,
    epilog="""\b
To try it with no model:
  interleave run tasks:all --out runs/tasks --limit 40
  interleave render runs/tasks
  interleave review runs/tasks
  interleave export runs/tasks --format trl --out sft""",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for commands in (
    *(starting, estimating, making, reading, rendering, reviewing),
    *(exporting, evaluating, gating),
):
    app.add_typer(commands.app)

training = typer.Typer(help="Train a model: mid-training, SFT or CLoT.", no_args_is_help=True)
for commands in (clot_training, clot):
    training.add_typer(commands.app)
app.add_typer(training, name="clot")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"interleave {version('interleave')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, TextIOWrapper):  # Windows gives a pipe a code page with no Greek.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except (InterleaveError, OSError, sqlite3.OperationalError) as error:
        sys.exit(f"error: {printable(str(error))}")
