"""Running a model with its pencil, scoring it, and comparing what it is trained on."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from clot import training
from interleave.api.inputs import Inputs, unchanged_recipe
from interleave.api.training import FileOrKeys, keys_of, training_settings
from interleave.api.waiting import finish
from interleave.config.toml_files import given, validated
from interleave.evaluating import comparison, evaluation
from interleave.evaluating.page import is_ours, write_solution
from interleave.evaluating.problems import Problem, of_run, of_sources, trained_sections
from interleave.evaluating.scores import Ablation
from interleave.exports import CONTROLS
from interleave.solving.loop import Attempt, attempt
from interleave.solving.pencil import read_picture
from interleave.solving.settings import IN_WORDS, SolveSettings
from interleave.solving.solver import open_solver
from interleave.terminal.progress import run_progress
from schemas.errors import InterleaveError
from schemas.files import one_or_many, user_path
from sources import is_source

ABLATIONS: tuple[Ablation, ...] = get_args(Ablation)


def solve(
    question: str,
    model: str | Path,
    *,
    pictures: Sequence[str | Path] = (),
    base_url: str | None = None,
    api_key_env: str | None = None,
    style: str | None = None,
    rounds: int | None = None,
    settings: FileOrKeys = None,
    out: str | Path | None = None,
    progress: bool = False,
) -> Attempt:
    """With `out`, it also writes `index.html` and the pictures there."""
    chosen = _settings(settings, model, base_url, api_key_env, style=style, rounds=rounds)
    if not question.strip():
        raise InterleaveError("the question is empty")
    shown = [*map(read_picture, one_or_many(pictures))]

    async def solved(folder: Path) -> Attempt:
        async with open_solver(chosen, folder) as solver:
            if shown and solver.settings.style in IN_WORDS:
                raise InterleaveError(f"{model} is asked in words, so it cannot be shown pictures")
            opening = "[TEXT] " * (solver.settings.style == "document")
            return await attempt(solver, [opening + question + "\n" * bool(shown), *shown])

    if out:
        _refuse_foreign_page(user_path(out))
    with TemporaryDirectory() as scratch, run_progress(progress) as display:
        display.stage("Solving")
        made = finish(solved(Path(scratch)))
    if made.ending == "failed":
        raise InterleaveError(str(made.of("error")[-1]))
    if out:
        folder = user_path(out)
        write_solution(folder / "index.html", "Solution", [evaluation.transcript(made, folder)])
    return made


def evaluate(
    problems: Inputs,
    model: str | Path,
    *,
    base_url: str | None = None,
    api_key_env: str | None = None,
    limit: int | None = None,
    ablations: Sequence[str] = ABLATIONS,
    style: str | None = None,
    samples: int | None = None,
    settings: FileOrKeys = None,
    out: str | Path | None = None,
    progress: bool = False,
) -> evaluation.Evaluation:
    """`problems` is a run's folder, or sources or a recipe. Call it again to resume."""
    chosen = _settings(settings, model, base_url, api_key_env, style=style, samples=samples)
    wanted, left_out = _among(ablations, ABLATIONS, "ablation"), Counter[str]()
    found = _problems(problems, limit, left_out)
    name = re.sub(r"[^\w-]+", "-", "-".join(Path(model).parts[-2:])).strip("-")
    folder = user_path(out) if out else (_run(problems) or Path()) / "evaluations" / name
    _refuse_foreign_page(folder)
    with run_progress(progress) as display:
        return finish(evaluation.evaluate(found, left_out, chosen, wanted, folder, display))


def compare(
    run: str | Path,
    model: str | Path,
    out: str | Path,
    *,
    problems: Inputs | None = None,
    limit: int | None = None,
    controls: Sequence[str] = CONTROLS,
    ablations: Sequence[str] = ABLATIONS,
    seeds: Sequence[int] = (0,),
    midtrain: bool = False,
    max_tokens: int | None = None,
    same_problems: bool = False,
    settings: FileOrKeys = None,
    solving: FileOrKeys = None,
    progress: bool = False,
) -> comparison.Comparison:
    """`settings` are the training's, and `solving` the evaluation's. Call it again to resume."""
    if same_problems and max_tokens:
        raise InterleaveError("a token budget gives each arm other problems: choose one of the two")
    shape = training.MidtrainSettings if midtrain else training.SftSettings
    trained: Any = training_settings(shape, settings, (), {})
    if trained.max_steps or (midtrain and trained.mixture.max_tokens):
        raise InterleaveError("to shorten the arms alike, give --max-tokens")
    trial = comparison.Trial(
        run=user_path(run),
        model=str(model),
        settings=trained,
        controls=_among(controls, CONTROLS, "control"),
        seeds=[validated({"seed": it}, shape, "options").seed for it in dict.fromkeys(seeds)],
        max_tokens=max_tokens,
        same_problems=same_problems,
        out=user_path(out),
        progress=progress,
    )
    asking, wanted = _settings(solving, model, None, None), _among(ablations, ABLATIONS, "ablation")
    left_out = Counter[str]()
    found = _problems(problems or run, limit, left_out, trained_sections(trial.run))

    def scored(tuned: Path, folder: Path, is_ablated: bool) -> evaluation.Evaluation:
        own = asking.model_copy(
            update={"model": asking.model.model_copy(update={"name": str(tuned)})}
        )
        with run_progress(progress) as display:
            job = evaluation.evaluate(found, left_out, own, wanted * is_ablated, folder, display)
            return finish(job)

    return comparison.compare(trial, scored)


def _refuse_foreign_page(folder: Path) -> None:
    if (page := folder / "index.html").exists() and not is_ours(page):
        raise InterleaveError(f"{page} exists, and is not one of ours: choose another --out")


def _run(problems: Inputs) -> Path | None:
    only = problems[0] if isinstance(problems, list | tuple) and not problems[1:] else problems
    if not isinstance(only, str | Path) or is_source(str(only)) or ".toml" in str(only).lower():
        return None
    return user_path(only)


def _problems(
    problems: Inputs, limit: int | None, left_out: Counter[str], seen: frozenset[str] = frozenset()
) -> list[Problem]:
    if limit is not None and limit < 1:
        raise InterleaveError(f"limit must be at least 1, not {limit}")
    if run := _run(problems):
        found = of_run(run, limit, left_out, seen)
    else:
        recipe = unchanged_recipe(problems)
        found = of_sources(recipe, limit or recipe.limit, left_out, seen)
    if not found:
        causes = "; ".join(f"{count} {cause}" for cause, count in left_out.items())
        empty = (
            "the validation split is empty, as it often is in a small run. Score fresh tasks with "
            "`evaluate tasks:all`, or `compare --on tasks:all`"
            if run
            else "the sources hold none"
        )
        raise InterleaveError(f"there is no problem to score: {causes or empty}")
    return found


def _among(names: Sequence[str], known: Sequence[Any], what: str) -> list[Any]:
    chosen = [names] if isinstance(names, str) else list(dict.fromkeys(names))
    if unknown := [name for name in chosen if name not in known]:
        raise InterleaveError(f"unknown {what} {unknown[0]}; they are: {', '.join(known)}")
    return chosen


def _settings(
    settings: FileOrKeys, model: str | Path, base_url: str | None, key: str | None, **options: Any
) -> SolveSettings:
    keys = keys_of(settings, SolveSettings) | given(**options)
    served = given(name=str(model), base_url=base_url, api_key_env=key)
    return validated(
        keys | {"model": {**keys.get("model", {}), **served}}, SolveSettings, "settings"
    )
