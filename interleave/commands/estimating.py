"""What a run will cost."""

import typer

app = typer.Typer()
