"""Auditing a run."""

import signal
from pathlib import Path
from typing import Annotated

import typer

import interleave
from interleave.commands.options import Folder, Json
from schemas.counting import counted
from schemas.errors import InterleaveError

app = typer.Typer()

Size = Annotated[
    int | None, typer.Option(help="Chains in the batch, in place of the recipe's. Remembered.")
]
Seed = Annotated[int | None, typer.Option(help="Draw another batch. Remembered.")]
Rejected = Annotated[
    bool, typer.Option("--rejected", help="The batch of chains that the gates rejected.")
]
Held = Annotated[bool, typer.Option("--held", help="The rewrites and variants of rejected chains.")]
Plots = Annotated[Path | None, typer.Option(help="Also write an HTML file with the plots.")]


@app.command()
def review(
    folder: Folder,
    port: Annotated[int, typer.Option(help="0 takes a free one.")] = 8765,
    host: Annotated[
        str, typer.Option(help="Beyond loopback, the printed address carries a token.")
    ] = "127.0.0.1",
    reviewer: Annotated[str | None, typer.Option(help="Unset: your login name.")] = None,
    size: Size = None,
    seed: Seed = None,
    rejected: Rejected = False,
    held: Held = False,
    ballot: Annotated[
        str | None, typer.Option(help="Serve a ballot, such as safety or vote, not the chains.")
    ] = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Open a browser.")] = False,
) -> None:
    """Judge a sample of the chains on a local page."""
    from interleave.audit import terminal

    # However it is stopped, the shards lose the rejected chains first.
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        if name != "SIGHUP" or signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:
            signal.signal(signal.Signals[name], signal.default_int_handler)
    interleave.review(
        folder,
        port=port,
        host=host,
        reviewer=reviewer,
        size=size,
        seed=seed,
        rejected=rejected,
        held=held,
        ballot=ballot,
        open_browser=open_browser,
        progress=True,
    )
    typer.echo()
    if ballot:
        terminal.print_tally(interleave.review_tally(folder, ballot))
    else:
        terminal.print_summary(summary := interleave.review_summary(folder))
        terminal.print_bar(summary)


@app.command()
def review_summary(folder: Folder, out: Plots = None, as_json: Json = False) -> None:
    """Sum up the verdicts. Fails under the quality bar."""
    from interleave.audit import phrases, terminal

    summary = interleave.review_summary(folder, out=out, progress=True)
    typer.echo(summary.model_dump_json(indent=2)) if as_json else terminal.print_summary(summary)
    if summary.shard_error or summary.bar != "met":
        raise InterleaveError(summary.shard_error or phrases.bar(summary))
    if not as_json:
        terminal.print_bar(summary)


@app.command()
def review_compare(
    before: Annotated[Path, typer.Argument(help="The earlier run's folder.")],
    after: Annotated[Path, typer.Argument(help="The later run's folder.")],
    out: Plots = None,
    as_json: Json = False,
) -> None:
    """Compare the verdicts on two runs."""
    from interleave.audit.terminal import print_comparison

    comparison = interleave.review_compare(before, after, out=out)
    typer.echo(comparison.model_dump_json(indent=2)) if as_json else print_comparison(comparison)


@app.command()
def review_export(
    folder: Folder,
    out: Annotated[Path, typer.Option(help="A new .html, .xlsx or .csv file.")],
    reviewer: Annotated[str | None, typer.Option(help="Whom it is for.")] = None,
    size: Size = None,
    seed: Seed = None,
    rejected: Rejected = False,
    held: Held = False,
) -> None:
    """Write the batch as one HTML file or a spreadsheet."""
    count = interleave.review_export(
        folder,
        out,
        reviewer=reviewer,
        size=size,
        seed=seed,
        rejected=rejected,
        held=held,
        progress=True,
    )
    typer.echo(
        f"Wrote {counted(count, 'chain')} to {out}. `interleave review-import` reads the verdicts."
    )
    if size is not None or seed is not None:
        typer.echo("From now on `review` and `review-summary` use this size and seed too.")


@app.command()
def review_import(
    folder: Folder,
    files: Annotated[list[Path], typer.Argument(help="Sheets, or another run's folder.")],
    reviewer: Annotated[str | None, typer.Option(help="Who filled the sheet in.")] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Of a CSV file that is not Unicode, such as cp1252 or gbk.")
    ] = None,
    withdraw: Annotated[
        bool, typer.Option("--withdraw", help="Let rows take back their reviewer's rejections.")
    ] = False,
) -> None:
    """Read verdicts from spreadsheets or another run."""
    from interleave.audit.terminal import print_import

    imported = interleave.review_import(
        folder, files, reviewer=reviewer, encoding=encoding, withdraw=withdraw, progress=True
    )
    print_import(imported)
    if imported.shard_error:
        raise InterleaveError(imported.shard_error)
    if imported.problems:
        raise InterleaveError("some rows were left out; mend them and import again")


@app.command()
def review_tally(
    folder: Folder,
    ballot: Annotated[str, typer.Option(help="Its name, such as safety or vote.")],
    as_json: Json = False,
) -> None:
    """Count the votes on a ballot."""
    from interleave.audit.terminal import print_tally

    tally = interleave.review_tally(folder, ballot)
    typer.echo(tally.model_dump_json(indent=2)) if as_json else print_tally(tally)
