"""Training and merging adapters."""

import typer

app = typer.Typer()
