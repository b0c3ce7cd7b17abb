"""Writing a run in the formats of trainers."""

from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

import interleave
from interleave.commands.options import Json
from interleave.exports import CONTROLS, FORMATS
from schemas.counting import counted

app = typer.Typer()

_FORMATS = (
    f"One of: {', '.join(FORMATS)}. For SFT with LoRA start with trl, and for mid-training with "
    "parquet. chains is the full record. Your own is a module:name."
)


@app.command()
def export(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="The runs' folders.")],
    format: Annotated[str, typer.Option(metavar="NAME", help=_FORMATS)],
    out: Annotated[str, typer.Option(metavar="DIR", help="A folder, or a URL such as s3://b/x.")],
    descriptions_only: Annotated[
        bool,
        typer.Option("--descriptions-only", help="Words in place of pictures; needs no render."),
    ] = False,
    shares: Annotated[
        list[str] | None,
        typer.Option(
            "--share",
            metavar="SOURCE=SHARE",
            help="A source's share of the tokens, as in decisions=0.1. Repeatable.",
        ),
    ] = None,
    max_tokens: Annotated[int | None, typer.Option(help="Export at most this many tokens.")] = None,
    seed: Annotated[int, typer.Option(help="Picks the mixture's rows, and their order.")] = 0,
    licences: Annotated[
        list[str] | None,
        typer.Option("--licence", metavar="CLASS", help="Only this licence class. Repeatable."),
    ] = None,
    tokenizer: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="For megatron and nanotron: your model's, if it is not the run's."
        ),
    ] = None,
    eos_token: Annotated[
        str | None, typer.Option(help="Ends each document, in place of the tokenizer's own.")
    ] = None,
    row_per_reply: Annotated[
        bool,
        typer.Option(
            "--row-per-reply",
            help="For trl, llamafactory and swift, where the chat template rewrites earlier "
            "replies, as Qwen3.5's does.",
        ),
    ] = False,
    style: Annotated[
        str | None,
        typer.Option(
            help="How a reply asks for a picture: inline (the default of trl and hf), tool (that "
            "of llamafactory and swift), openai (TRL's tool calls) or prose."
        ),
    ] = None,
    control: Annotated[
        str | None, typer.Option(help=f"A control to compare with: {', '.join(CONTROLS)}.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write the accepted chains for a trainer.

    A config that starts the training, and a dataset card, come with them.
    """
    from schemas.mixture import parse_shares

    done = interleave.export(
        folders,
        format,
        out,
        descriptions_only=descriptions_only,
        shares=parse_shares(shares or ()),
        max_tokens=max_tokens,
        seed=seed,
        licences=licences or (),
        tokenizer=tokenizer,
        eos_token=eos_token,
        row_per_reply=row_per_reply,
        style=style,
        control=control,
        progress=True,
    )
    if as_json:
        typer.echo(done.model_dump_json(indent=2))
        return
    images = f", {counted(done.images, 'image')}" if done.images else ""
    typer.echo(
        f"Wrote {counted(done.rows, 'row')} ({done.tokens:,} tokens by {done.tokenizer}{images})"
    )
    for each in done.sources:
        typer.echo(each.line())
    for note in done.notes:
        typer.echo(f"note: {note}", err=True)
    for licence, command in done.commands.items():
        typer.echo(
            f"To train on the licence class {licence}, run this in {out}:\n{indent(command, '  ')}"
        )
