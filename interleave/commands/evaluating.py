"""Running a model with its pencil, scoring it, and comparing what it is trained on."""

from pathlib import Path
from typing import Annotated, Any

import typer

import interleave
from interleave.commands.options import BaseUrl, Folder, Json, KeyVariable
from interleave.exports import CONTROLS
from interleave.terminal.display import print_table, say
from schemas.counting import counted

app = typer.Typer()

_Model = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="Its name at --base-url. Without a server, a Hub name, or the folder of a model, "
        "an adapter or a training.",
    ),
]
_Style = Annotated[
    str | None,
    typer.Option(
        help="How it draws: inline, tool, openai, descriptions or document. "
        "Unset: as it was trained, or openai on a server."
    ),
]
_Settings = Annotated[
    Path | None,
    typer.Option(metavar="FILE.toml", help="Settings such as max_tokens and temperature."),
]
_Limit = Annotated[int | None, typer.Option(help="Score this many problems. Fresh tasks: 200.")]
_Ablations = Annotated[
    list[str] | None,
    typer.Option(
        "--ablation",
        metavar="NAME",
        help="Score again with its drawings forbidden, blanked or swapped, or none. "
        "Repeatable. Unset: all three.",
    ),
]
_ENDINGS = {
    "length": "the reply reached max_tokens",
    "rounds": "the model used up its rounds of drawing",
    "errors": "the model's calls to draw kept failing",
    "refusal": "the model refused",
    "failed": "a request failed",
}


@app.command()
def solve(
    question: str,
    model: _Model,
    pictures: Annotated[
        list[Path] | None,
        typer.Option("--picture", metavar="FILE", help="The problem's picture. Repeatable."),
    ] = None,
    base_url: BaseUrl = None,
    api_key_env: KeyVariable = None,
    style: _Style = None,
    rounds: Annotated[int | None, typer.Option(help="The most calls to draw. Unset: 20.")] = None,
    settings: _Settings = None,
    out: Annotated[Path, typer.Option(help="For the pictures and a page.")] = Path("solution"),
    as_json: Json = False,
) -> None:
    """Let a model solve one problem, and draw what it asks for."""
    import json

    from interleave.evaluating.evaluation import transcript

    made = interleave.solve(
        question,
        model,
        pictures=pictures or (),
        base_url=base_url,
        api_key_env=api_key_env,
        style=style,
        rounds=rounds,
        settings=settings,
        out=out,
        progress=True,
    )
    told = transcript(made, out)
    if as_json:
        typer.echo(json.dumps(told, indent=2))
        return
    for event in told["events"]:
        if event["kind"] == "call":
            say(f"[IMAGE] {event['text']}", "cyan")
        elif "picture" in event or event["kind"] in ("text", "error"):
            say(event.get("text") or f"  {out / event['picture']}")
    if made.ending != "answer":
        say(f"No answer, as {_ENDINGS[made.ending]}.", stderr=True)
    say(f"With its pictures: {out / 'index.html'}", stderr=True)


@app.command()
def evaluate(
    problems: Annotated[
        list[str],
        typer.Argument(
            metavar="DIR | SOURCE | RECIPE.toml",
            help="A run, for its validation split; or tasks:all, table:FILE or another source.",
        ),
    ],
    model: _Model,
    base_url: BaseUrl = None,
    api_key_env: KeyVariable = None,
    limit: _Limit = None,
    ablations: _Ablations = None,
    style: _Style = None,
    samples: Annotated[int | None, typer.Option(help="Replies that vote on each answer.")] = None,
    settings: _Settings = None,
    out: Annotated[Path | None, typer.Option(help="Unset: evaluations/MODEL.")] = None,
    as_json: Json = False,
) -> None:
    """Score a model, with its drawings and without them."""
    from interleave.evaluating.scores import table

    done = interleave.evaluate(
        problems,
        model,
        base_url=base_url,
        api_key_env=api_key_env,
        limit=limit,
        **_chosen(ablations),
        style=style,
        samples=samples,
        settings=settings,
        out=out,
        progress=True,
    )
    if as_json:
        typer.echo(done.model_dump_json(indent=2))
        return
    whole = done.scores[0].family
    say(f"{done.model}: {done.accuracy:.1%} right of {counted(done.problems, 'problem')}", "bold")
    _print(table([it for it in done.scores if it.family == whole or not it.difficulty]))
    notes = {f"left out {cause}": count for cause, count in done.left_out.items()}
    notes |= {f"no answer, as {why}": done.endings.get(code, 0) for code, why in _ENDINGS.items()}
    notes["answers that could not be compared, and count as wrong"] = done.unverified
    for note in filter(notes.get, notes):
        say(f"note: {note}: {notes[note]:,}", stderr=True)
    say(f"Asked with --style {done.style}. Plots and transcripts: {done.page}")


@app.command()
def compare(
    folder: Folder,
    model: Annotated[str, typer.Option(help="The model to train: a Hub name or a folder.")],
    out: Annotated[Path, typer.Option(help="For each arm's data, training and evaluation.")],
    problems: Annotated[
        list[str] | None,
        typer.Option(
            "--on",
            metavar="SOURCE",
            help="Score on this, as evaluate does. Unset: the validation split.",
        ),
    ] = None,
    limit: _Limit = None,
    controls: Annotated[
        list[str] | None,
        typer.Option(
            "--control",
            metavar="NAME",
            help=f"What to compare with: {', '.join(CONTROLS)}. Repeatable. Unset: all.",
        ),
    ] = None,
    ablations: _Ablations = None,
    seeds: Annotated[
        list[int] | None,
        typer.Option("--seed", metavar="N", help="Train every arm once with each. Repeatable."),
    ] = None,
    midtrain: Annotated[
        bool, typer.Option("--midtrain", help="Mid-train on descriptions, in place of SFT.")
    ] = False,
    max_tokens: Annotated[int | None, typer.Option(help="Each arm's tokens in an epoch.")] = None,
    same_problems: Annotated[
        bool,
        typer.Option("--same-problems", help="Equal problems and steps, and not equal tokens."),
    ] = False,
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="As for clot sft or clot midtrain.")
    ] = None,
    solving: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="The settings of evaluate.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Test whether training on the pictures helps a model.

    It trains one adapter on the run and one on each control, such as the same problems solved in
    text only, and scores them all. Run it again to resume.
    """
    done = interleave.compare(
        folder,
        model,
        out,
        problems=problems,
        limit=limit,
        controls=controls or CONTROLS,
        **_chosen(ablations),
        seeds=seeds or (0,),
        midtrain=midtrain,
        max_tokens=max_tokens,
        same_problems=same_problems,
        settings=settings,
        solving=solving,
        progress=True,
    )
    if as_json:
        typer.echo(done.model_dump_json(indent=2))
        return
    _print(done.table())
    say(f"Ablations and transcripts: {done.arms[0].evaluation.page}")


def _chosen(ablations: list[str] | None) -> dict[str, Any]:
    return {"ablations": [it for it in ablations if it != "none"]} if ablations else {}


def _print(rows: list[list[str]]) -> None:
    print_table(rows[0], rows[1:])
    say("In percent, with 95% intervals. Differences are paired.")
