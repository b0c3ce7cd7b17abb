"""Files to start from: recipes, and the samples."""

from pathlib import Path
from typing import Annotated

import typer

import interleave

app = typer.Typer()


@app.command()
def samples(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("samples")) -> None:
    """Copy out a small source of each kind, with recipes."""
    typer.echo(f"The samples are in {interleave.samples(folder)}")


@app.command()
def init(
    path: Annotated[Path, typer.Argument(metavar="[FILE.toml | DIR]")] = Path("recipe.toml"),
    openstax: Annotated[bool, typer.Option(help="Use OpenStax's books, on its terms.")] = True,
) -> None:
    """Write commented recipes for a production run."""
    first, full = interleave.init(path, openstax=openstax)
    typer.echo(f"Wrote {first} (5,000 examples) and {full} (115,000 samples).")
    typer.echo(f"Name your model and its prices under [model], then: interleave estimate {first}")
