"""The gates on their own."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from gates.gain.thresholds import Calibration
from interleave.api.inputs import Inputs, unchanged_recipe
from interleave.api.reading import outcomes
from interleave.api.waiting import finish
from interleave.config.toml_files import given, validated
from interleave.models import ModelSettings, ScorerSettings, open_scorer
from interleave.recipes.recipe import Recipe
from interleave.running.selection import select
from interleave.storage.ledger import LEDGER_FILE, Ledger, RecordedScorer
from interleave.storage.reviews import Review, read_reviews
from interleave.terminal.progress import run_progress
from schemas.chain import Chain
from schemas.document import Document
from schemas.errors import InterleaveError
from schemas.files import one_or_many, rows_file, user_path
from schemas.outcome import Outcome


def check(
    chains: str | Path,
    out: str | Path,
    *,
    recipe: Recipe | str | Path | None = None,
    model: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    progress: bool = False,
) -> tuple[int, int, list[str]]:
    """Accepts or rejects `{"id", "text"}` rows: by a critic if a model is named, else by the score.

    Returns how many were read and accepted, and the errors. If some chains wait for a batch or for
    more budget, it writes every row and then raises `schemas.errors.PostponedError`.
    """
    from interleave.gating.checking import Checked
    from interleave.gating.jobs import check_by_critic, check_by_score

    if (source := user_path(chains)).resolve() == user_path(out).resolve():
        raise InterleaveError(f"{out} is the input; write the verdicts to another file")
    file = rows_file(out, Checked)
    if source.is_dir():
        raise InterleaveError(f"{chains} is a folder; name one JSON Lines file")
    if not source.exists():
        raise InterleaveError(f"{chains} does not exist")
    # The defaults of each table. `check` reads no sources.
    settings = (
        unchanged_recipe(recipe, bool(base_url)) if recipe else Recipe.model_construct(sources=())
    )
    options = given(name=model, base_url=base_url, api_key_env=api_key_env)
    named = (settings.critic or settings.model).model_dump(exclude_unset=True) | options
    critic = validated(named, ModelSettings, "options")
    if options and not critic.is_named:
        raise InterleaveError("name the critic's model with --model")
    with run_progress(progress) as display:
        if critic.is_named:
            return finish(check_by_critic(source, file, critic, settings, display))
        return finish(check_by_score(source, file, settings, display))


def calibrate(
    inputs: Inputs,
    out: str | Path,
    *,
    scorer: str | None = None,
    images: int = 100,
    false_accept_rate: float | None = None,
    verdicts: bool = False,
    progress: bool = False,
) -> Calibration:
    """Writes `calibration.json` and a plot. `inputs` may name a run's folder, a recipe, or both.

    With `verdicts`, it fits to the reviews of the runs' images, and makes no fakes.
    """
    from interleave.gating import calibration

    rate = calibration.USUAL_RATE if false_accept_rate is None else false_accept_rate
    if not (0 <= rate < 1 and images > 0):
        raise InterleaveError("the false-accept rate must be from 0 to under 1, and images over 0")
    runs, recipe = _runs_and_recipe(inputs)
    if verdicts:
        if scorer or recipe or not runs:
            raise InterleaveError(
                "--verdicts fits the scores that runs stored: name only their folders"
            )
        return _fit_to_verdicts(runs, user_path(out), false_accept_rate)
    settings = recipe.scorer if recipe else ScorerSettings()
    opened = open_scorer(settings.model_copy(update=given(name=scorer)))
    opened.check()
    with run_progress(progress) as display:
        display.stage("Reading images")
        cases = calibration.with_controls(calibration.real_images(_made(runs, recipe)), images)
        user_path(out).mkdir(parents=True, exist_ok=True)
        with closing(Ledger(user_path(out) / LEDGER_FILE)) as ledger:
            scores = calibration.score_cases(cases, RecordedScorer(opened, ledger), display)
    fakes = {name: each for name, each in scores.items() if name != calibration.REAL}
    result = calibration.calibrated(scores[calibration.REAL], fakes, opened.identity, rate)
    calibration.save(result, scores, user_path(out))
    return result


def _runs_and_recipe(inputs: Inputs) -> tuple[list[Path], Recipe | None]:
    if isinstance(inputs, Recipe):
        return [], inputs
    named = one_or_many(inputs)
    # `Path.is_dir` raises on a source that is a long list of ids.
    runs = [each for each in named if os.path.isdir(user_path(each))]  # noqa: PTH112
    rest = [each for each in named if each not in runs]
    return list(map(user_path, runs)), unchanged_recipe(rest) if rest else None


def _made(runs: list[Path], recipe: Recipe | None) -> Iterator[tuple[Document, Chain | None]]:
    """Beside a run, a recipe only names the scorer."""
    for folder in runs:
        yield from ((each.document, each.chain) for each in outcomes(folder) if each.document)
    if recipe and not runs:
        read = select(recipe.admitting(), recipe.limit)
        yield from ((each, None) for each in read if isinstance(each, Document))


def _fit_to_verdicts(folders: list[Path], out: Path, rate: float | None) -> Calibration:
    from interleave.audit.audited import AuditedRun
    from interleave.audit.images import judged_scores
    from interleave.gating import calibration

    runs = list(map(AuditedRun, folders))
    if len(scorers := {open_scorer(run.recipe.scorer).identity for run in runs}) > 1:
        raise InterleaveError(f"the runs have different scorers: {', '.join(sorted(scorers))}")
    # By text, as a chain that two runs share is one piece of evidence.
    reviewed: dict[str, tuple[Outcome, dict[str, Review]]] = {}
    for run in runs:
        for text, panel in read_reviews(run.folder).items():
            if text in run.by_text:
                reviewed.setdefault(text, (run.outcome(run.by_text[text]), {}))[1].update(panel)
    good, bad = judged_scores(reviewed.values())
    result = calibration.fitted(good, bad, scorers.pop(), rate)
    # Only the first weights gave a `usefulness`.
    if any("usefulness" in each.scores for made, _ in reviewed.values() for each in made.verdicts):
        stale = "An earlier release gave these scores. Run again, and then calibrate."
        result = result.model_copy(update={"weights": 1, "warning": stale})
    calibration.save(result, {"found good": good, calibration.BAD: bad}, out)
    return result
