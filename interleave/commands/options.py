"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="RECIPE.toml | SOURCE...", help="A source is KIND:LOCATION, as in openstax:physics."
    ),
]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")]
Model = Annotated[
    str | None, typer.Option(help="The name on the server; without one, a Hub name or a folder.")
]
BaseUrl = Annotated[
    str | None,
    typer.Option(help="An OpenAI-compatible server, as in http://localhost:8000/v1."),
]
KeyVariable = Annotated[
    str | None, typer.Option(help="The environment variable that holds the server's key.")
]
Limit = Annotated[
    int | None, typer.Option(help="Take a repeatable spread of N documents, examples first.")
]
Books = Annotated[list[str] | None, typer.Option("--book", help="Only this book. Repeatable.")]
Chapters = Annotated[
    list[str] | None, typer.Option("--chapter", help="Only this chapter. Repeatable.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Replace = Annotated[
    bool,
    typer.Option(
        "--replace",
        help="Go on although accepted chains would leave the shards. They move to replaced/.",
    ),
]
