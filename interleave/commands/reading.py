"""Reading a finished run."""

from typing import Annotated

import typer

import interleave
from interleave.commands.options import Folder, Json

app = typer.Typer()


@app.command()
def report(folder: Folder, as_json: Json = False) -> None:
    """Show what became of every document."""
    from interleave.commands.printing import print_report

    result = interleave.report(folder)
    typer.echo(result.model_dump_json(indent=2)) if as_json else print_report(result, folder)


@app.command()
def show(
    folder: Folder,
    id: Annotated[
        str | None, typer.Argument(help="An id or part of one. Unset: the first accepted chain.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show one chain, its verdicts and its pictures' files."""
    from interleave.commands.printing_chains import print_outcome
    from interleave.rendering.store import read_images
    from schemas.files import user_path

    outcome = interleave.show(folder, id)
    if as_json:
        typer.echo(outcome.model_dump_json(indent=2))
        return
    with read_images(user_path(folder)) as store:
        print_outcome(outcome, {step: image.path for step, image in store.of(outcome).items()})
