"""Turning rated answers into screened contests."""

import typer

app = typer.Typer()
