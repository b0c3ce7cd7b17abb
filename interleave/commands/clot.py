"""Creative Leap-of-Thought data, inference and evaluation."""

from collections.abc import Iterable
from pathlib import Path
from subprocess import list2cmdline
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import clot
import interleave
from clot.libraries import require_training
from clot.stages import summaries
from interleave.commands import options
from interleave.commands.clot_training import Epochs, LearningRate, MaxSteps, Model, Out, echo_once
from interleave.commands.options import Json, Replace
from schemas.counting import counted
from schemas.errors import InterleaveError

if TYPE_CHECKING:
    from pydantic import BaseModel

app = typer.Typer()

Contests = Annotated[Path, typer.Argument(metavar="CONTESTS", help="What `clot prepare` wrote.")]
Models = Annotated[
    list[str], typer.Option("--model", metavar="[NAME=]MODEL", help="Repeatable; the base first.")
]
RecipeFile = Annotated[
    Path | None, typer.Option(metavar="FILE.toml", help="Any setting of docs/clot-recipe.md.")
]


@app.command()
def run(
    recipe: Annotated[Path, typer.Argument(metavar="RECIPE.toml")],
    out: Out,
    replace: Replace = False,
    as_json: Json = False,
) -> None:
    """Run every stage of CLoT from one recipe."""
    report = interleave.clot_run(recipe, out, replace=replace, progress=True)
    _show(summaries.whole(report), report if as_json else None)


@app.command()
def prepare(
    inputs: options.Inputs,
    out: Annotated[Path, typer.Option(help="The folder for contests.jsonl.")],
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    api_key_env: options.KeyVariable = None,
    limit: options.Limit = None,
    as_json: Json = False,
) -> None:
    """Read, screen and split rated answers. Run it again to resume, or to count new votes.

    With --model, that model judges their safety too, with one request for each answer.
    """
    from interleave.humour.report import summary

    result = interleave.prepare(
        inputs,
        out,
        model=model,
        base_url=base_url,
        api_key_env=api_key_env,
        limit=limit,
        progress=True,
    )
    typer.echo(result.model_dump_json(indent=2) if as_json else summary(result, out))
    if not result.kept:
        cause = result.omitted[0].reason if result.omitted else "check its languages and tasks"
        raise InterleaveError(f"no contest is left: {cause!r}")


@app.command()
def instructions(
    contests: Contests, model: Model, out: Out, recipe: RecipeFile = None, as_json: Json = False
) -> None:
    """Make associable instruction data. The model writes the distractors."""
    made = clot.instructions(contests, model, out, recipe=_load(recipe), progress=True)
    _show(summaries.data(made), made if as_json else None)


@app.command()
def tune(
    examples: Annotated[
        list[Path],
        typer.Argument(metavar="FILE.jsonl", help="Rows of prompt, response and picture."),
    ],
    model: Model,
    out: Out,
    recipe: RecipeFile = None,
    preset: Annotated[
        Literal["qwen-vl", "cogvlm"] | None,
        typer.Option(
            help="The paper's settings. Those of the recipe and the options override them."
        ),
    ] = None,
    epochs: Epochs = None,
    max_steps: MaxSteps = None,
    learning_rate: LearningRate = None,
) -> None:
    """Train a LoRA adapter on instruction data."""
    given = {"preset": preset, "epochs": epochs, "max_steps": max_steps}
    chosen = _load(recipe, tune=given | {"learning_rate": learning_rate})
    _show(summaries.tuning(clot.tune(examples, model, out, recipe=chosen, progress=True)))


@app.command()
def refine(
    contests: Contests,
    examples: Annotated[Path, typer.Argument(metavar="FILE.jsonl", help="The instruction data.")],
    model: Model,
    out: Out,
    recipe: RecipeFile = None,
    rounds: Annotated[int | None, typer.Option(help="Rounds of exploring. [default: 1]")] = None,
    conditions: Annotated[
        Literal["weak", "strong"] | None,
        typer.Option(help="Nouns of any answer, or of the prompt. [default: weak]"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Train a model on its answers that beat people's."""
    chosen = _load(recipe, refine={"rounds": rounds}, leap={"conditions": conditions})
    made = clot.refine(contests, examples, model, out, recipe=chosen, progress=True)
    _show(summaries.refinement(made), made if as_json else None)


@app.command()
def infer(
    model: Model,
    picture: Annotated[Path | None, typer.Option(help="The picture to answer.")] = None,
    question: Annotated[str, typer.Option(help="The question, alone or with the picture.")] = "",
    blank: Annotated[bool, typer.Option("--blank", help="The picture has one to fill.")] = False,
    language: Annotated[Literal["en", "zh", "ja"], typer.Option(help="Of the answer.")] = "en",
    nouns: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Weak conditions: a run's nouns folder.")
    ] = None,
    recipe: RecipeFile = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Another gives other answers.")] = None,
    as_json: Json = False,
) -> None:
    """Write five answers, and print the best."""
    chosen = _load(recipe)
    leap = clot.infer(
        model,
        picture=picture,
        question=question,
        blank=blank,
        language=language,
        nouns=nouns,
        recipe=chosen if seed is None else chosen.model_copy(update={"seed": seed}),
        progress=True,
    )
    _show([leap.answer], leap if as_json else None)


@app.command()
def evaluate(
    models: Models,
    out: Out,
    contests: Annotated[
        Path | None, typer.Argument(metavar="CONTESTS", help="Leave it out to play games only.")
    ] = None,
    recipe: RecipeFile = None,
    baselines: Annotated[
        list[str] | None,
        typer.Option(
            "--baseline",
            metavar="cot|cot-sc|plot",
            help="Also prompt the first model so. Repeatable.",
        ),
    ] = None,
    scoring: Annotated[
        Literal["likelihood", "replies"] | None,
        typer.Option(help="Weigh each letter, or read the reply. [default: likelihood]"),
    ] = None,
    shuffled_pictures: Annotated[
        bool, typer.Option("--shuffled-pictures", help="Also ask with the wrong pictures.")
    ] = False,
    clouds: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Play the Cloud Guessing Game.")
    ] = None,
    divergence: Annotated[
        int | None, typer.Option(metavar="N", help="Questions of the Divergent Association Task.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Compare models on the test prompts and two games."""
    if "direct" in (baselines or ()):
        raise InterleaveError(
            "for the direct baseline, tune on direct.jsonl and give it as --model"
        )
    given = {"baselines": baselines, "scoring": scoring, "clouds": clouds, "divergence": divergence}
    chosen = _load(recipe, evaluate=given | {"shuffled_pictures": shuffled_pictures or None})
    made = clot.evaluate(contests, _named(models), out, recipe=chosen, progress=True)
    _show(summaries.evaluation(made), made if as_json else None)


@app.command()
def vote(
    contests: Contests,
    models: Models,
    out: Out,
    prompts: Annotated[int, typer.Option(help="How many test prompts.")] = 18,
    recipe: RecipeFile = None,
) -> None:
    """Write blind ballots of several models' answers."""
    chosen = _load(recipe)
    poll = clot.vote(contests, _named(models), out, prompts=prompts, recipe=chosen, progress=True)
    serving = f"Vote with: interleave review {list2cmdline([out])} --ballot vote"
    written = f"{counted(poll.ballots, 'ballot')} in {poll.file}"
    _show([written, *summaries.left_out(poll.left_out), serving])


@app.command()
def clouds(
    masks: Annotated[Path, typer.Argument(metavar="MASKS", help="A folder of SHAPE.png files.")],
    out: Out,
    recipe: RecipeFile = None,
    pictures: Annotated[int | None, typer.Option(help="For each mask. [default: 30]")] = None,
    strength: Annotated[float | None, typer.Option(help="Higher is easier. [default: 1]")] = None,
) -> None:
    """Paint pictures for the Cloud Guessing Game."""
    chosen = _load(recipe, clouds={"pictures": pictures, "strength": strength})
    files = clot.clouds(masks, out, recipe=chosen, progress=True)
    _show([f"{counted(len(files), 'picture')} in {out}. Delete those whose shape is unclear."])


def _load(file: Path | None, **tables: dict[str, Any]) -> "clot.Recipe":
    require_training()
    return interleave.load_clot_recipe(file, **tables)


def _named(models: list[str]) -> dict[str, str]:
    named = {}
    for given in models:
        name, _, model = given.partition("=")
        if not model or Path(given).exists():
            name = model = given
        if name in named:
            raise InterleaveError(f"two models are named {name}: write --model NAME=MODEL")
        named[name] = model
    return named


def _show(lines: Iterable[str], record: "BaseModel | None" = None) -> None:
    echo_once([record.model_dump_json(indent=2)] if record else lines)
