"""Auditing a run."""

import typer

app = typer.Typer()
