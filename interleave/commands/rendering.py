"""Giving a run its pictures."""

import typer

app = typer.Typer()
