"""Reading a finished run."""

from typing import Annotated

import typer

import interleave
from interleave.commands.options import Folder, Json

app = typer.Typer()


@app.command()
def report(folder: Folder, as_json: Json = False) -> None:
    """Show where every document went."""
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
    """Show one chain with its verdicts."""
    from interleave.commands.printing import print_outcome

    outcome = interleave.show(folder, id)
    typer.echo(outcome.model_dump_json(indent=2)) if as_json else print_outcome(outcome)
