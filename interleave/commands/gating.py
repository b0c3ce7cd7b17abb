"""The gates on their own."""

from pathlib import Path
from typing import Annotated

import typer

import interleave
from interleave.commands.options import BaseUrl, KeyVariable, Model
from schemas.errors import InterleaveError, PostponedError

app = typer.Typer()


@app.command()
def check(
    chains: Annotated[Path, typer.Argument(help='JSON Lines of {"id", "text"}, with tagged text.')],
    out: Annotated[Path, typer.Option(help="The JSON Lines file to write.")],
    recipe: Annotated[
        Path | None, typer.Option(help="A run's recipe, for its models, threshold and budget.")
    ] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    api_key_env: KeyVariable = None,
) -> None:
    """Accept or reject chains that were made elsewhere.

    With a model, a critic judges them. Without one, a score catches only crude fakes.
    """
    from interleave.commands.printing_gates import print_check

    try:
        rows, accepted, errors = interleave.check(
            chains,
            out,
            recipe=recipe,
            model=model,
            base_url=base_url,
            api_key_env=api_key_env,
            progress=True,
        )
    except PostponedError as error:
        typer.echo(f"Unfinished: {error}", err=True)
        raise typer.Exit(3) from None
    print_check(rows, accepted, errors, out)
    if len(errors) == rows:
        raise InterleaveError(f"{chains} holds no chain that could be checked")


@app.command()
def calibrate(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="DIR | RECIPE.toml | SOURCE", help="Where the images come from."),
    ],
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("calibration"),
    scorer: Annotated[str | None, typer.Option(help="The scorer's Hub name or folder.")] = None,
    images: Annotated[int, typer.Option(help="Real images to use. Each gets 8 fakes.")] = 100,
    false_accept_rate: Annotated[
        float | None,
        typer.Option(
            help="The share of fakes let through. Unset: 0.05; with --verdicts, the best cut."
        ),
    ] = None,
    verdicts: Annotated[
        bool, typer.Option("--verdicts", help="Fit to reviewers' verdicts on images, not to fakes.")
    ] = False,
) -> None:
    """Pick the image score's threshold for your corpus. Only work with no model uses it."""
    from interleave.commands.printing_gates import print_calibration, print_fit

    result = interleave.calibrate(
        inputs,
        out,
        scorer=scorer,
        images=images,
        false_accept_rate=false_accept_rate,
        verdicts=verdicts,
        progress=True,
    )
    (print_fit if verdicts else print_calibration)(result, out)
    if result.warning:
        typer.echo(result.warning)
