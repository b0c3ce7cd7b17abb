"""Creative Leap-of-Thought data, inference and evaluation."""

import typer

app = typer.Typer()
