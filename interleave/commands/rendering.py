"""Giving a run its pictures."""

from pathlib import Path
from typing import Annotated

import typer

import interleave
from interleave.commands.options import BaseUrl, Folder, KeyVariable, Model
from schemas.counting import counted
from schemas.errors import InterleaveError

app = typer.Typer()


@app.command()
def render(
    folder: Folder,
    recipe: Annotated[
        Path | None, typer.Option(help="A recipe, or some of its tables, in place of the run's.")
    ] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    api_key_env: KeyVariable = None,
    limit: Annotated[
        int | None, typer.Option(help="Try it on the first N chains that `review` shows.")
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Delete the pictures that no accepted chain shows.")
    ] = False,
) -> None:
    """Draw the accepted chains' pictures.

    The run's model writes the specs, unless options name another. Run it again to resume.
    """
    from interleave.rendering.display import print_render

    try:
        summary = interleave.render(
            folder,
            recipe=recipe,
            model=model,
            base_url=base_url,
            api_key_env=api_key_env,
            limit=limit,
            prune=prune,
            progress=True,
        )
    except KeyboardInterrupt:
        typer.echo("Stopped. Images and replies are saved: run it again to go on.", err=True)
        raise typer.Exit(130) from None
    print_render(summary, folder)
    if summary.waiting:
        typer.echo(
            f"Unfinished: {counted(summary.waiting, 'chain')} waiting for another run.",
            err=True,
        )
        raise typer.Exit(3)
    if summary.failed and not summary.complete:
        raise InterleaveError(f"no chain got its images: {summary.causes[0].example}")
