"""Turning rated answers into screened contests."""

from pathlib import Path
from typing import Annotated

import typer

import interleave
from interleave.commands.options import Inputs, Json, Limit
from schemas.errors import InterleaveError

app = typer.Typer()


@app.command()
def prepare(
    inputs: Inputs,
    out: Annotated[Path, typer.Option(help="The folder for contests.jsonl.")],
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """Read, screen and split rated answers. Run it again to resume, or to count new votes."""
    from interleave.humour.report import summary

    result = interleave.prepare(inputs, out, limit=limit, progress=True)
    typer.echo(result.model_dump_json(indent=2) if as_json else summary(result, out))
    if not result.kept:
        cause = result.omitted[0].reason if result.omitted else "check its languages and tasks"
        raise InterleaveError(f"no contest is left: {cause!r}")
