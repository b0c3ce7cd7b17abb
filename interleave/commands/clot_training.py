"""Training and merging adapters."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from schemas.counting import counted

app = typer.Typer()

Model = Annotated[
    str, typer.Option(metavar="NAME", help="A Hub name, or a model's or a training's folder.")
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Run again with the same one to resume.")]
Settings = Annotated[
    Path | None,
    typer.Option(metavar="FILE.toml", help="Keys of [midtrain] or [tune] in docs/clot-recipe.md."),
]
Licences = Annotated[
    list[str] | None,
    typer.Option(
        "--licence", metavar="CLASS", help="A class to train on. Repeatable. [default: open]"
    ),
]
Epochs = Annotated[float | None, typer.Option(help="Passes over the data. [default: 1]")]
MaxSteps = Annotated[int | None, typer.Option(help="Train at most this many steps.")]
LearningRate = Annotated[float | None, typer.Option(help="The peak rate. [default: 2e-4]")]


@app.command()
def midtrain(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="Runs' folders.")],
    model: Model,
    out: Out,
    settings: Settings = None,
    full: Annotated[bool, typer.Option("--full", help="Full weights, in place of LoRA.")] = False,
    licences: Licences = None,
    shares: Annotated[
        list[str] | None,
        typer.Option("--share", metavar="SOURCE=SHARE", help="As in decisions=0.1. Repeatable."),
    ] = None,
    max_tokens: Annotated[int | None, typer.Option(help="The token budget of an epoch.")] = None,
    epochs: Epochs = None,
    max_steps: MaxSteps = None,
    learning_rate: LearningRate = None,
) -> None:
    """Mid-train on the chains and decision samples of runs."""
    from interleave.api import training
    from schemas.mixture import parse_shares

    result = training.midtrain(
        runs,
        model,
        out,
        settings=settings,
        full=full or None,
        licences=licences or (),
        shares=parse_shares(shares or ()),
        max_tokens=max_tokens,
        epochs=epochs,
        max_steps=max_steps,
        learning_rate=learning_rate,
        progress=True,
    )
    echo_once(_summary(result))


@app.command()
def sft(
    export: Annotated[Path, typer.Argument(metavar="EXPORT", help="A trl export's folder.")],
    model: Model,
    out: Out,
    settings: Settings = None,
    licences: Licences = None,
    epochs: Epochs = None,
    max_steps: MaxSteps = None,
    learning_rate: LearningRate = None,
) -> None:
    """Train a LoRA adapter on chains with their real pictures."""
    from interleave.api import training

    result = training.sft(
        export,
        model,
        out,
        settings=settings,
        licences=licences or (),
        epochs=epochs,
        max_steps=max_steps,
        learning_rate=learning_rate,
        progress=True,
    )
    echo_once(_summary(result))


@app.command()
def merge(
    adapter: Annotated[
        Path, typer.Argument(metavar="ADAPTER", help="A training's or an adapter's folder.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    dtype: Annotated[
        Literal["float32", "bfloat16"],
        typer.Option(help="bfloat16 is half the size, but rounds small updates away."),
    ] = "float32",
) -> None:
    """Write an adapter and its base as one model."""
    from interleave.api import training

    typer.echo(f"The merged model is in {training.merge(adapter, out, dtype=dtype)}")


def echo_once(lines: Iterable[str]) -> None:
    """Of the processes that torchrun or accelerate starts, only the first one prints."""
    if os.environ.get("RANK", "0") == "0":
        typer.echo("\n".join(lines))


def _summary(result: Path) -> Iterator[str]:
    from clot.training import read_record

    record = read_record(result.parent)
    assert record, "a finished training has its record"
    yield (
        f"Trained on {counted(record.examples, 'row')}: {counted(len(record.losses), 'step')}, "
        f"loss on {record.tokens:,} tokens"
    )
    for each in record.sources:
        yield each.line()
    if left_out := sum(each.count for each in record.left_out.values()):
        yield f"Left out {counted(left_out, 'row')}: {', '.join(record.left_out)}"
    for name, losses in ("Training", record.losses), ("Validation", record.validation_losses):
        if losses:
            yield f"{name} loss: {losses[min(losses)]:.3f} to {losses[max(losses)]:.3f}"
    yield f"The {result.name} is in {result}, and the loss plot beside it"
