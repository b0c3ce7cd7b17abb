"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="RECIPE.toml | SOURCE",
        help="A source is KIND:LOCATION, such as tasks:all, table:problems.csv, openstax:physics, "
        "pretext:FOLDER, pdf:notes.pdf, arxiv:2312.02439, design:FOLDER or oogiri:FOLDER.",
    ),
]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")]
Model = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Its name at --base-url. Without a server, a Hub name or a folder, which runs here.",
    ),
]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL", help="An OpenAI-compatible server, as in http://localhost:8000/v1."
    ),
]
KeyVariable = Annotated[
    str | None,
    typer.Option(metavar="VARIABLE", help="The environment variable that holds the server's key."),
]
Limit = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="Take N documents, spread over the sources. Unset: all, or 1,000 generated tasks.",
    ),
]
Books = Annotated[
    list[str] | None,
    typer.Option("--book", metavar="SLUG", help="Only this OpenStax book. Repeatable."),
]
Chapters = Annotated[
    list[str] | None,
    typer.Option(
        "--chapter", metavar="N", help="Only this chapter, by number or title. Repeatable."
    ),
]
Language = Annotated[
    str | None,
    typer.Option(
        metavar="CODE",
        help="The chains' language, such as en. Unset: each source's own. Tasks come in en and zh.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Replace = Annotated[
    bool,
    typer.Option(
        "--replace",
        help="Go on although accepted chains would leave the shards. They move to replaced/.",
    ),
]
