"""Making a run, or only its documents."""

import os
from pathlib import Path
from typing import Annotated

import typer

import interleave
from interleave.commands.options import (
    BaseUrl,
    Books,
    Chapters,
    Inputs,
    KeyVariable,
    Language,
    Limit,
    Model,
    Replace,
)
from schemas.counting import counted
from schemas.errors import InterleaveError

app = typer.Typer()


@app.command()
def run(
    inputs: Inputs,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder.")],
    model: Model = None,
    base_url: BaseUrl = None,
    api_key_env: KeyVariable = None,
    limit: Limit = None,
    books: Books = None,
    chapters: Chapters = None,
    language: Language = None,
    replace: Replace = False,
) -> None:
    """Make chains from sources, and write them as shards.

    Run it again to resume. Generated tasks need no model. With none named, books, papers and
    designs come out as printed.
    """
    from interleave.commands.printing import print_report
    from schemas.outcome import WAITING

    try:
        result = interleave.run(
            inputs,
            out,
            model=model,
            base_url=base_url,
            api_key_env=api_key_env,
            limit=limit,
            books=books or (),
            chapters=chapters or (),
            language=language,
            replace=replace,
            progress=True,
        )
    except KeyboardInterrupt:
        typer.echo("Stopped. Every reply so far is saved: run the same command to go on.", err=True)
        os._exit(130)  # Python would wait for a thread that is parsing or scoring.
    print_report(result, out)
    count = sum(each.documents for each in result.causes if each.cause.startswith(WAITING))
    if count := count + len(result.planted.waiting):
        typer.echo(
            f"Unfinished: {counted(count, 'document')} waiting; the report above says for what.",
            err=True,
        )
        raise typer.Exit(3)
    if result.failures and not result.accepted + result.rejected:
        raise InterleaveError(f"no document got through: {result.failures[0].reason}")


@app.command()
def extract(
    inputs: Inputs,
    out: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="The JSON Lines file to write.")],
    limit: Limit = None,
    books: Books = None,
    chapters: Chapters = None,
) -> None:
    """Write the sources' documents, with no model."""
    from interleave.commands.printing import print_extraction

    count, unreadable = interleave.extract(
        inputs, out, limit=limit, books=books or (), chapters=chapters or (), progress=True
    )
    print_extraction(count, unreadable, out)
    if unreadable and not count:
        raise InterleaveError("no document could be read")
