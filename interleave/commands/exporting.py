"""Writing a run in the formats of trainers."""

from pathlib import Path
from typing import Annotated

import typer

import interleave
from interleave.commands.options import Folder

app = typer.Typer()


@app.command()
def export(
    folder: Folder,
    format: Annotated[str, typer.Option(help="chains: the full JSON Lines.")],
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
) -> None:
    """Write the accepted chains in another format."""
    typer.echo(f"Wrote {interleave.export(folder, format, out):,} chains to {out}")
