"""What a run will cost."""

from pathlib import Path
from typing import Annotated

import typer

import interleave
from interleave.commands.options import (
    BaseUrl,
    Books,
    Chapters,
    Inputs,
    Json,
    KeyVariable,
    Language,
    Limit,
    Model,
)

app = typer.Typer()


@app.command()
def estimate(
    inputs: Inputs,
    pilot: Annotated[
        int, typer.Option(help="Pay for N of the run's documents now, and measure them.")
    ] = 0,
    out: Annotated[
        Path | None, typer.Option(help="The run's folder, which keeps the pilot's replies.")
    ] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    api_key_env: KeyVariable = None,
    limit: Limit = None,
    books: Books = None,
    chapters: Chapters = None,
    language: Language = None,
    as_json: Json = False,
) -> None:
    """Predict a run's documents, tokens, cost and time. It is free without --pilot."""
    from interleave.estimating.printing import print_estimate

    result = interleave.estimate(
        inputs,
        out,
        pilot=pilot,
        model=model,
        base_url=base_url,
        api_key_env=api_key_env,
        limit=limit,
        books=books or (),
        chapters=chapters or (),
        language=language,
        progress=True,
    )
    if as_json:
        typer.echo(result.model_dump_json(indent=2))
    else:
        print_estimate(result)
