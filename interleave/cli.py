"""The command line."""

import sqlite3
import sys
from pathlib import Path
from typing import Annotated

import typer

import interleave
from schemas.errors import InterleaveError

app = typer.Typer(
    help="Turns textbooks into gated reasoning chains that alternate text, images and decisions.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="RECIPE.toml | SOURCE...", help="A source is KIND:LOCATION, as in openstax:physics."
    ),
]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")]
Limit = Annotated[
    int | None, typer.Option(help="Take a repeatable spread of N documents, examples first.")
]
Books = Annotated[list[str] | None, typer.Option("--book", help="Only this book. Repeatable.")]
Chapters = Annotated[
    list[str] | None, typer.Option("--chapter", help="Only this chapter. Repeatable.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command()
def run(
    inputs: Inputs,
    out: Annotated[Path, typer.Option(help="The run's folder.")],
    model: Annotated[
        str | None, typer.Option(help="A Hub name or folder, or the name on the server.")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(help="An OpenAI-compatible server. Unset: the embedded model.")
    ] = None,
    api_key_env: Annotated[
        str | None, typer.Option(help="The environment variable that holds the server's key.")
    ] = None,
    limit: Limit = None,
    books: Books = None,
    chapters: Chapters = None,
) -> None:
    """Make shards. Run it again to resume."""
    from interleave.display import print_report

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
            progress=True,
        )
    except KeyboardInterrupt:
        typer.echo("Stopped. Every reply so far is saved: run the same command to go on.", err=True)
        raise typer.Exit(130) from None
    print_report(result, out)
    if result.failures and not result.accepted + result.rejected:
        raise InterleaveError(f"no document got through: {result.failures[0].reason}")


@app.command()
def init(path: Annotated[Path, typer.Argument()] = Path("recipe.toml")) -> None:
    """Write a commented recipe."""
    typer.echo(f"Wrote {interleave.init(path)}")


@app.command()
def extract(
    inputs: Inputs,
    out: Annotated[Path, typer.Option(help="The JSON Lines file to write.")],
    limit: Limit = None,
    books: Books = None,
    chapters: Chapters = None,
) -> None:
    """Write the sources' documents, with no model."""
    from interleave.display import print_extraction

    count, unreadable = interleave.extract(
        inputs, out, limit=limit, books=books or (), chapters=chapters or (), progress=True
    )
    print_extraction(count, unreadable, out)
    if unreadable and not count:
        raise InterleaveError("no document could be read")


@app.command()
def check(
    chains: Annotated[Path, typer.Argument(help='JSON Lines of {"id", "text"}, with tagged text.')],
    out: Annotated[Path, typer.Option(help="The JSON Lines file to write.")],
    recipe: Annotated[
        Path | None, typer.Option(help="Take the scorer and gates from here.")
    ] = None,
) -> None:
    """Gate chains that were made elsewhere."""
    from interleave.display import print_check

    rows, accepted, errors = interleave.check(chains, out, recipe=recipe, progress=True)
    print_check(rows, accepted, errors, out)
    if len(errors) == rows:
        raise InterleaveError(f"{chains} holds no chain that could be checked")


@app.command()
def calibrate(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="DIR | RECIPE.toml | SOURCE...", help="Where the images come from."),
    ],
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("calibration"),
    scorer: Annotated[str | None, typer.Option(help="The scorer's Hub name or folder.")] = None,
    images: Annotated[int, typer.Option(help="Real images to use. Each gets 8 fakes.")] = 100,
    false_accept_rate: Annotated[
        float, typer.Option(help="The share of fakes let through.")
    ] = 0.05,
) -> None:
    """Measure the gain gate on your corpus, and pick its threshold."""
    from interleave.display import print_calibration

    result = interleave.calibrate(
        inputs,
        out,
        scorer=scorer,
        images=images,
        false_accept_rate=false_accept_rate,
        progress=True,
    )
    print_calibration(result, out)


@app.command()
def report(folder: Folder, as_json: Json = False) -> None:
    """Show where every document went."""
    from interleave.display import print_report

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
    from interleave.display import print_outcome

    outcome = interleave.show(folder, id)
    typer.echo(outcome.model_dump_json(indent=2)) if as_json else print_outcome(outcome)


@app.command()
def export(
    folder: Folder,
    format: Annotated[str, typer.Option(help="chains: the full JSON Lines.")],
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
) -> None:
    """Write the accepted chains in another format."""
    typer.echo(f"Wrote {interleave.export(folder, format, out):,} chains to {out}")


def main() -> None:
    try:
        app()
    except (InterleaveError, OSError, sqlite3.OperationalError) as error:
        sys.exit(f"error: {error}")
