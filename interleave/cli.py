"""The command line."""

import sqlite3
import sys

import typer

from interleave.commands import (
    clot,
    clot_preparing,
    clot_training,
    estimating,
    exporting,
    gating,
    making,
    reading,
    rendering,
    reviewing,
)
from schemas.errors import InterleaveError

app = typer.Typer(
    help="Turns textbooks into gated reasoning chains that alternate text, images and decisions.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (making, estimating, reading, reviewing, rendering, exporting, gating):
    app.add_typer(commands.app)

training = typer.Typer(help="Train on a corpus, and evaluate.", no_args_is_help=True)
for commands in (clot_preparing, clot_training, clot):
    training.add_typer(commands.app)
app.add_typer(training, name="clot")


def main() -> None:
    try:
        app()
    except (InterleaveError, OSError, sqlite3.OperationalError) as error:
        sys.exit(f"error: {error}")
