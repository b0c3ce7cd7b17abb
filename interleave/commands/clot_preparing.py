"""Turning rated answers into screened contests."""

from pathlib import Path
from typing import Annotated

import typer

import interleave
from interleave.commands.options import BaseUrl, Inputs, Json, KeyVariable, Limit, Model
from schemas.errors import InterleaveError

app = typer.Typer()


@app.command()
def prepare(
    inputs: Inputs,
    out: Annotated[Path, typer.Option(help="The folder for contests.jsonl.")],
    model: Model = None,
    base_url: BaseUrl = None,
    api_key_env: KeyVariable = None,
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """Read, screen and split rated answers. Run it again to resume, or to count new votes.

    A model with --base-url judges their safety too, with one request for each answer.
    """
    from interleave.humour.report import summary

    result = interleave.prepare(
        inputs,
        out,
        model=model,
        base_url=base_url,
        api_key_env=api_key_env,
        limit=limit,
        progress=True,
    )
    typer.echo(result.model_dump_json(indent=2) if as_json else summary(result, out))
    if not result.kept:
        cause = result.omitted[0].reason if result.omitted else "check its languages and tasks"
        raise InterleaveError(f"no contest is left: {cause!r}")
